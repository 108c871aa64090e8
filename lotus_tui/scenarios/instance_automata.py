"""What each lane can do next, whatever is in transit.

A lane is at a numbered place. A choice is made only when some lane must make it, and is
remembered, as a mask of the branches *ruled out*, only until every lane has passed it. So
n choices in a row cost about n places and not 2^n variants of the chart.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

from lotus_tui.scenarios.limits import Budget
from lotus_tui.scenarios.unrolling import Atom, Block, Node, atoms_of, lanes_of

END = 0


class _Do(NamedTuple):
    atom: Atom
    then: int


class _Choose(NamedTuple):
    bits: int
    """One for each branch; none if nobody else needs to know what was chosen."""
    branches: tuple[tuple[int, int], ...]
    """The bits of some branches, and the place where they lead."""


class _Fork(NamedTuple):
    places: tuple[int, ...]
    then: int


class _Branch(NamedTuple):
    """Where an event lies among the choices."""

    bit: int
    choice_bits: int
    outer: _Branch | None


Offer: TypeAlias = tuple[Atom, int, int]
"""An event, the place after it, and the branches ruled out by then."""


class Lanes:
    def __init__(self, root: Block) -> None:
        self._places: list[_Do | _Choose | _Fork | None] = [None]
        self.ahead = [0]
        """For each place, the bits of the choices and awaited events still to come."""
        self._forks: dict[_Fork, int] = {}
        self._options: dict[tuple[int, int], tuple[list[Offer], list[int]]] = {}
        self._bit_count = 0
        self._awaited = {earlier: 0 for atom in atoms_of(root) for earlier in atom.waits}
        self._branch_of: dict[Atom, _Branch | None] = {}
        starts = dict.fromkeys(sorted(root.lanes), END)
        self._prepend(root, starts, None)
        self.index = {lane: index for index, lane in enumerate(starts)}
        self.starts = tuple(starts.values())

    def _add(self, place: _Do | _Choose | _Fork, bits: int, *following: int) -> int:
        for other in following:
            bits = bits | self.ahead[other] if bits else self.ahead[other]
        self._places.append(place)
        self.ahead.append(bits)
        return len(self._places) - 1

    def _new_bits(self, count: int) -> list[int]:
        self._bit_count += count
        return [1 << bit for bit in range(self._bit_count - count, self._bit_count)]

    def _prepend(self, node: Node, places: dict[int, int], within: _Branch | None) -> None:
        """Move `places` back from just after `node` to just before it."""
        if isinstance(node, Atom):
            bit = 0
            if node in self._awaited:
                bit = self._awaited[node] = self._new_bits(1)[0]
                self._branch_of[node] = within
            places[node.lane] = self._add(_Do(node, places[node.lane]), bit, places[node.lane])
        elif node.operator == "seq":
            for child in reversed(node.children):
                self._prepend(child, places, within)
        elif node.operator == "par":
            self._prepend_par(node, places, within)
        elif node.operator == "alt":
            self._prepend_alt(node, places, within)
        else:
            self._prepend_rounds(node, places, within)

    def _prepend_par(self, block: Block, places: dict[int, int], within: _Branch | None) -> None:
        strands: dict[int, list[int]] = {lane: [] for lane in block.lanes}
        for child in block.children:
            own = dict.fromkeys(lanes_of(child), END)
            self._prepend(child, own, within)
            for lane, place in own.items():
                strands[lane].append(place)
        for lane, starts in strands.items():
            places[lane] = self._fork(tuple(starts), places[lane])

    def _prepend_alt(self, block: Block, places: dict[int, int], within: _Branch | None) -> None:
        bits = self._choice_bits(block, len(block.children))
        entries = []
        for bit, child in zip(bits, block.children, strict=True):
            entries.append({lane: places[lane] for lane in block.lanes})
            self._prepend(child, entries[-1], _Branch(bit, sum(bits), within))
        for lane in block.lanes:
            places[lane] = self._choice(bits, [entry[lane] for entry in entries])

    def _prepend_rounds(self, block: Block, places: dict[int, int], within: _Branch | None) -> None:
        exits = {lane: places[lane] for lane in block.lanes}
        rounds = []
        for child in block.children:
            bits = self._choice_bits(block, 2)
            within = _Branch(bits[0], sum(bits), within)
            rounds.append((child, bits, within))
        for child, bits, branch in reversed(rounds):
            self._prepend(child, places, branch)
            for lane, leave in exits.items():
                places[lane] = self._choice(bits, [places[lane], leave])

    def _choice_bits(self, block: Block, count: int) -> list[int]:
        return self._new_bits(count) if len(block.lanes) > 1 or self._awaited else [0] * count

    def _choice(self, bits: list[int], entries: list[int]) -> int:
        leading: dict[int, int] = {}
        for bit, entry in zip(bits, entries, strict=True):
            leading[entry] = leading.get(entry, 0) | bit
        branches = tuple((own, entry) for entry, own in leading.items())
        return self._add(_Choose(sum(bits), branches), sum(bits), *leading)

    def _fork(self, places: tuple[int, ...], then: int) -> int:
        fork = _Fork(tuple(place for place in places if place != END), then)
        if not fork.places:
            return then
        if len(fork.places) == 1 and then == END:
            return fork.places[0]
        if fork not in self._forks:
            self._forks[fork] = self._add(fork, 0, *fork.places, then)
        return self._forks[fork]

    def options(self, start: int, ruled_out: int, budget: Budget) -> tuple[list[Offer], list[int]]:
        """The offers at a place, and what must be ruled out for each way to end there."""
        key = (start, ruled_out & self.ahead[start])
        found = self._options.get(key)
        if found is None:
            found = self._options[key] = self._search(key, budget)
        return found

    def _search(self, first: tuple[int, int], budget: Budget) -> tuple[list[Offer], list[int]]:
        offers: list[Offer] = []
        endings: list[int] = []
        pending, seen = [first], set()
        while pending:
            at = pending.pop()
            if at in seen:
                continue
            seen.add(at)
            place, ruled_out = self._places[at[0]], at[1]
            if place is None:
                endings.append(ruled_out)
            elif isinstance(place, _Do):
                offers.append((place.atom, place.then, ruled_out))
            elif isinstance(place, _Choose):
                budget.spend(1)
                pending += reversed(_open_branches(place, ruled_out))
            else:
                offers += self._fork_offers(place, ruled_out, budget)
                pending += [
                    (place.then, way) for way in self.endings(place.places, ruled_out, budget)
                ]
        return offers, endings

    def _fork_offers(self, fork: _Fork, ruled_out: int, budget: Budget) -> Iterator[Offer]:
        budget.spend(len(fork.places) ** 2 // 16)
        for index, strand in enumerate(fork.places):
            for atom, then, own in self.options(strand, ruled_out, budget)[0]:
                places = (*fork.places[:index], then, *fork.places[index + 1 :])
                yield atom, self._fork(places, fork.then), ruled_out | own

    def endings(self, places: tuple[int, ...], ruled_out: int, budget: Budget) -> list[int]:
        """The ways for all of `places` to end with no further event, agreeing on every choice."""
        if not all(self.options(place, ruled_out, budget)[1] for place in places):
            return []
        ways = [ruled_out]
        for place in places:
            budget.spend(len(ways) - 1)
            ways = [way | own for way in ways for own in self.options(place, way, budget)[1]]
            ways = list(dict.fromkeys(ways))
        return ways

    def settled(self, places: tuple[int, ...], ruled_out: int) -> tuple[tuple[int, ...], int]:
        """Pass the choices already made, and forget those that every lane has passed."""
        passed, ahead = [], 0
        for number in places:
            while isinstance(place := self._places[number], _Choose) and place.bits & ruled_out:
                branches = _open_branches(place, ruled_out)
                if len(branches) != 1:
                    break
                number = branches[0][0]
            passed.append(number)
            ahead |= self.ahead[number]
        return tuple(passed), ruled_out & ahead

    def permissions(self, atom: Atom, places: tuple[int, ...], ruled_out: int) -> list[int]:
        """The ways for all that `atom` waits for to be done or ruled out, once at `places`."""
        ways = [ruled_out]
        for earlier in atom.waits:
            ways = [after for way in ways for after in self._without(earlier, places, way)]
        return [] if atom in atom.waits else list(dict.fromkeys(ways))

    def is_pending(self, awaited: Atom, places: tuple[int, ...], ruled_out: int) -> bool:
        return self._without(awaited, places, ruled_out) != [ruled_out]

    def _without(self, awaited: Atom, places: tuple[int, ...], ruled_out: int) -> list[int]:
        ahead = self.ahead[places[self.index[awaited.lane]]]
        if not ahead & self._awaited[awaited]:
            return [ruled_out]
        ways = []
        branch = self._branch_of[awaited]
        while branch is not None and branch.bit & ahead:
            if branch.bit & ruled_out:
                return [ruled_out]
            if branch.choice_bits & ~(ruled_out | branch.bit):
                ways.append(ruled_out | branch.bit)
            branch = branch.outer
        return ways


def _open_branches(choice: _Choose, ruled_out: int) -> list[tuple[int, int]]:
    return [
        (entry, ruled_out | choice.bits & ~bits)
        for bits, entry in choice.branches
        if bits & ~ruled_out or not choice.bits
    ]
