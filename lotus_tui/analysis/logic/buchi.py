"""LTL checking with a generalised Büchi automaton for the negated formula.

The automaton is built on the fly by the tableau method. A state is a set of obligations: a bit for
each term that must hold from the next transition on. There is an acceptance set for each "until":
the edges that do not postpone it.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from lotus_tui.analysis.logic.lasso import Lasso, lasso_into
from lotus_tui.analysis.logic.normal_form import Op, Terms
from lotus_tui.analysis.logic.product import LabelledGraph, product
from lotus_tui.graphs.search import search
from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job

MOST_STATES = 20_000
MOST_COVERS = 2_000
MOST_COMPARISONS = 20_000_000

NO_OBLIGATIONS = 0


def too_complex() -> LimitError:
    return LimitError(
        "the formula has too many cases to check; split it up, or nest fewer temporal operators"
    )


def bad_prefix(graph: LabelledGraph, terms: Terms, job: Job) -> Lasso | None:
    """A shortest run after which the formula is false, whatever follows."""
    automaton = BuchiAutomaton(terms, job)
    joint, states = product(graph, automaton.start, automaton.successors, job, goal=NO_OBLIGATIONS)
    settled = states.where(lambda state: state == NO_OBLIGATIONS)
    if not settled.any():
        return None
    tree = search(joint, job)
    end = tree.nearest(settled)
    return None if end is None else Lasso(tree.path_to(end)).mapped(joint.transition)


def violating_cycle(graph: LabelledGraph, terms: Terms, job: Job) -> Lasso | None:
    """An infinite run that violates the formula: an accepting lasso of the product, if any."""
    automaton = BuchiAutomaton(terms, job)
    joint, _ = product(graph, automaton.start, automaton.successors, job)
    component = joint.strong_components(job)
    owner = component[joint.source]
    inner = owner == component[joint.target]
    untils = [term for term in terms.within(terms.root ^ 1) if terms[term].op is Op.UNTIL]
    accepting = joint.nodes(owner[inner])
    for until in untils:
        job.tick()
        accepting &= joint.nodes(owner[inner & ~joint.having(until)])
    if not accepting.any():
        return None
    acceptance_sets = (~joint.having(until) for until in untils)
    lasso = lasso_into(joint, joint.initial, accepting[component], component, acceptance_sets, job)
    return lasso and lasso.mapped(joint.transition)


class BuchiAutomaton:
    """The tableau of the negated formula.

    A cover is one way to satisfy a term now. It has a bit for each obligation that it leaves, and
    above those a bit for each "until" that it postpones.
    """

    def __init__(self, terms: Terms, job: Job) -> None:
        self._terms, self._job = terms, job
        self._width = (terms.root | 1) + 1
        self._known: dict[tuple[int, int], list[int]] = {}
        self._states: set[int] = set()
        self._comparisons = 0
        self.start = 1 << (terms.root ^ 1)

    def successors(self, state: int, label: int) -> list[tuple[int, int]]:
        """The next states on reading `label`, each with the "untils" that it postpones."""
        self._job.tick()
        self._states.add(state)
        if len(self._states) > MOST_STATES:
            raise too_complex()
        covers = self._all(self._covers(term, label) for term in _bits(state))
        halves = (divmod(cover, 1 << self._width) for cover in covers)
        return [
            (self._without_implied(obligations), postponed) for postponed, obligations in halves
        ]

    def _without_implied(self, obligations: int) -> int:
        """Drops obligations that others imply, as `[]<>p` implies `<>p`."""
        for op, operands, _ in map(self._terms.__getitem__, _bits(obligations)):
            if op is Op.RELEASE:
                kept = self._terms[operands[1]]
                for term in kept.operands if kept.op is Op.AND else operands[1:]:
                    obligations &= ~(1 << term)
        return obligations

    def _covers(self, term: int, label: int) -> list[int]:
        if (term, label) not in self._known:
            self._known[term, label] = self._expand(term, label)
        return self._known[term, label]

    def _expand(self, term: int, label: int) -> list[int]:
        op, operands, atom = self._terms[term]
        if op in (Op.ATOM, Op.NOT_ATOM):
            return [NO_OBLIGATIONS] if bool(label >> atom & 1) == (op is Op.ATOM) else []
        if op is Op.NEXT:
            return [1 << operands[0]]
        parts = (self._covers(each, label) for each in operands)
        if op is Op.AND:
            return self._all(parts)
        if op is Op.OR:
            return self._minimal(cover for part in parts for cover in part)
        left, right = parts
        if op is Op.UNTIL:
            later = 1 << term | 1 << (self._width + term)
            return self._minimal([*right, *(cover | later for cover in left)])
        return self._all([right, [*left, 1 << term]])

    def _all(self, parts: Iterable[list[int]]) -> list[int]:
        covers = [NO_OBLIGATIONS]
        for part in parts:
            if not part:
                return []
            self._spend(len(covers) * len(part))
            covers = self._minimal(mine | theirs for mine in covers for theirs in part)
        return covers

    def _minimal(self, covers: Iterable[int]) -> list[int]:
        """The covers that no other subsumes."""
        kept: list[int] = []
        for cover in sorted(set(covers)):
            self._spend(len(kept))
            if all(other & ~cover for other in kept):
                kept.append(cover)
            if len(kept) > MOST_COVERS:
                raise too_complex()
        return kept

    def _spend(self, comparisons: int) -> None:
        self._comparisons += comparisons
        if self._comparisons > MOST_COMPARISONS:
            raise too_complex()


def _bits(bits: int) -> Iterator[int]:
    while bits:
        highest = bits.bit_length() - 1
        yield highest
        bits ^= 1 << highest
