"""Sets of numbers that share their parts, so that a huge set plus a little costs a little."""

from __future__ import annotations

from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job

EMPTY = 0
LEAF_BITS = 9
"""A leaf holds 2 to this power of numbers, as the bits of one integer."""

_UNIONS_REMEMBERED = 1 << 20
_PARTS_PER_STATE = 2
_PARTS_ANYWAY = 100_000


class SharedSets:
    """A set is a binary tree, known by a number. Equal sets have the same number."""

    def __init__(self, bound: int, job: Job) -> None:
        """The members are below `bound`."""
        self._job, self._depth = job, max(0, bound.bit_length() - LEAF_BITS)
        self._parts: list[int | tuple[int, int]] = [0]
        self._numbers: dict[bytes | tuple[int, int], int] = {}
        self._unions: dict[tuple[int, int], int] = {}

    def single(self, member: int) -> int:
        path, bit = divmod(member, 1 << LEAF_BITS)
        return self.tagged(self._number(1 << bit), path, self._depth)

    def tagged(self, members: int, tag: int, bits: int) -> int:
        """The pairs of `tag` and each member. Only sets with as many tag bits can be united."""
        for bit in range(bits):
            members = self._number((EMPTY, members) if tag >> bit & 1 else (members, EMPTY))
        return members

    def union(self, one: int, other: int) -> int:
        if one == other or not one or not other:
            return one or other
        key = (one, other) if one < other else (other, one)
        if (known := self._unions.get(key)) is None:
            mine, theirs = self._parts[one], self._parts[other]
            if isinstance(mine, tuple) and isinstance(theirs, tuple):
                halves = self.union(mine[0], theirs[0]), self.union(mine[1], theirs[1])
                known = self._number(halves)
            else:
                assert isinstance(mine, int) and isinstance(theirs, int)
                known = self._number(mine | theirs)
            if len(self._unions) > _UNIONS_REMEMBERED:
                self._unions.clear()
            self._unions[key] = known
        return known

    def _number(self, part: int | tuple[int, int]) -> int:
        # Python hashes an integer modulo 2**61 - 1, under which sparse leaves would collide.
        key = part if isinstance(part, tuple) else part.to_bytes(part.bit_length() // 8 + 1)
        number = self._numbers.setdefault(key, len(self._parts))
        if number == len(self._parts):
            self._parts.append(part)
            if not number % 4096:
                self._check_room()
        return number

    def _check_room(self) -> None:
        self._job.tick()
        if len(self._parts) > _PARTS_PER_STATE * self._job.max_states + _PARTS_ANYWAY:
            raise LimitError(
                "the weak moves take more room than the state limit allows; "
                "raise it with --max-states, or use --by branching"
            )
