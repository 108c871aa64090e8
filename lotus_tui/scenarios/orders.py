"""Partial orders of events, written with `.` and `||` where that can be done."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from lotus_tui.model.chart import Act, Event, Term
from lotus_tui.model.errors import LimitError
from lotus_tui.scenarios.terms import DEADLOCK, Operator, joined
from lotus_tui.scenarios.unrolling import Atom, Node, atoms_of

MOST_EXPANDED = 2_000
_DEEPEST = 100

_Leaf: TypeAlias = Callable[[Event], Event]


@dataclass(frozen=True)
class Order:
    """Sets of events are masks. Those in or after a cycle never happen, and are left out."""

    events: list[Event]
    """Each after all that it follows."""
    earlier: list[int]
    related: list[int]
    has_cycle: bool

    @staticmethod
    def of(variant: Node, with_messages: bool = False) -> Order:
        """The order of a tree that has no choices."""
        atoms = atoms_of(variant)
        after: dict[Atom, list[Atom]] = {atom: [] for atom in atoms}
        _along_axes(variant, {}, after)
        outputs = {atom.message: atom for atom in atoms if atom.event.act is Act.OUT}
        for atom in atoms:
            after[atom] += [first for first in atom.waits if first in after]
            is_input = atom.event.act is Act.IN and atom.message is not None
            if with_messages and is_input and atom.message in outputs:
                after[atom].append(outputs[atom.message])
        index = {atom: number for number, atom in enumerate(_sorted(after))}
        earlier, later = [0] * len(index), [0] * len(index)
        for atom, number in index.items():
            for first in after[atom]:
                earlier[number] |= earlier[index[first]] | 1 << index[first]
        for atom, number in reversed(index.items()):
            for first in after[atom]:
                later[index[first]] |= later[number] | 1 << number
        related = [before | behind for before, behind in zip(earlier, later, strict=True)]
        return Order([atom.event for atom in index], earlier, related, len(index) < len(atoms))

    def series_parallel(self, leaf: _Leaf) -> Term | None:
        """None if it has no such form. A cycle has none."""
        return None if self.has_cycle else self._term(self._all, leaf, None, 0)

    def expanded(self, leaf: _Leaf) -> Term:
        """Where `.` and `||` fall short, a sum over which event comes first."""
        term = self._term(self._all, leaf, iter(range(MOST_EXPANDED)), 0)
        if term is None:
            raise LimitError(
                f"a coregion's ordering takes more than {MOST_EXPANDED:,} alternatives, which is "
                "the limit for a term"
            )
        return joined(".", [term, DEADLOCK]) if self.has_cycle else term

    @property
    def _all(self) -> int:
        return (1 << len(self.events)) - 1

    def _term(self, mask: int, leaf: _Leaf, sums: Iterator[int] | None, depth: int) -> Term | None:
        if mask.bit_count() <= 1:
            return joined(".", [leaf(self.events[index]) for index in _members(mask)])
        if depth > _DEEPEST:
            return None
        operator: Operator
        for operator in ("||", "."):
            if len(pieces := self._pieces(mask, operator)) > 1:
                inner = [self._term(piece, leaf, sums, depth + 1) for piece in pieces]
                return None if None in inner else joined(operator, filter(None, inner))
        summands = []
        for first in (index for index in _members(mask) if not self.earlier[index] & mask):
            if sums is None or next(sums, None) is None:
                return None
            if (rest := self._term(mask ^ 1 << first, leaf, sums, depth + 1)) is None:
                return None
            summands.append(joined(".", [leaf(self.events[first]), rest]))
        return joined("+", summands)

    def _pieces(self, mask: int, operator: Operator) -> list[int]:
        """`||` cannot part related events, and `.` cannot part unrelated ones."""
        pieces = []
        while mask:
            piece = fresh = mask & -mask
            while fresh:
                tied = 0
                for index in _members(fresh):
                    tied |= self.related[index] if operator == "||" else ~self.related[index]
                fresh = tied & mask & ~piece
                piece |= fresh
            pieces.append(piece)
            mask ^= piece
        return pieces


def _members(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def _along_axes(node: Node, last: dict[int, list[Atom]], after: dict[Atom, list[Atom]]) -> None:
    """Put each event after the last on its axis, and move `last` on past `node`."""
    if isinstance(node, Atom):
        after[node] += last.get(node.lane, ())
        last[node.lane] = [node]
    elif node.operator == "seq":
        for child in node.children:
            _along_axes(child, last, after)
    else:
        ends = [{lane: last.get(lane, []) for lane in node.lanes} for _ in node.children]
        for child, own in zip(node.children, ends, strict=True):
            _along_axes(child, own, after)
        for lane in node.lanes:
            last[lane] = list(dict.fromkeys(atom for own in ends for atom in own[lane]))


def _sorted(after: dict[Atom, list[Atom]]) -> list[Atom]:
    followers: dict[Atom, list[Atom]] = {atom: [] for atom in after}
    for atom, firsts in after.items():
        for first in firsts:
            followers[first].append(atom)
    waiting = {atom: len(firsts) for atom, firsts in after.items()}
    ready = [atom for atom in after if not waiting[atom]]
    for atom in ready:
        for follower in followers[atom]:
            waiting[follower] -= 1
            if not waiting[follower]:
                ready.append(follower)
    return ready
