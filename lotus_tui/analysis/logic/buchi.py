"""An automaton for the runs that violate a formula, built only as far as a machine leads it.

A state is the set of terms that must hold from the next step on, a bit for each.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from lotus_tui.analysis.logic.graph import Path, lasso_into
from lotus_tui.analysis.logic.product import Lettered, product
from lotus_tui.analysis.logic.terms import Op, Terms
from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job

MOST_STATES = 20_000
MOST_OPTIONS = 2_000
MOST_COMPARISONS = 20_000_000

_NOTHING_OWED = 0


def too_intricate() -> LimitError:
    return LimitError(
        "the formula has too many cases to check; split it up, or nest fewer temporal operators"
    )


def bad_prefix(seen: Lettered, terms: Terms, job: Job) -> Path | None:
    """A shortest run after which the formula is false, whatever follows."""
    tableau = _Tableau(terms, job)
    joint, states = product(seen, tableau.start, tableau.moves, job, goal=_NOTHING_OWED)
    settled = states.where(lambda state: state == _NOTHING_OWED)
    run = joint.graph.search(job).run_to_nearest(settled) if settled.any() else None
    return None if run is None else Path(joint.graph.step[list(run.steps)].tolist())


def violating_cycle(seen: Lettered, terms: Terms, job: Job) -> Path | None:
    """An endless run that violates the formula: a cycle that puts off no "until" for ever."""
    tableau = _Tableau(terms, job)
    joint, _ = product(seen, tableau.start, tableau.moves, job)
    graph, component = joint.graph, joint.graph.components(job)
    owner = component[graph.source]
    inner = owner == component[graph.target]
    untils = [term for term in terms.within(terms.root ^ 1) if terms[term].op is Op.UNTIL]
    accepting = graph.nodes(owner[inner])
    for until in untils:
        job.tick()
        accepting &= graph.nodes(owner[inner & ~joint.having(until)])
    if not accepting.any():
        return None
    duties = (~joint.having(until) for until in untils)
    return lasso_into(graph, accepting[component], component, duties, job)


class _Tableau:
    """An option, a way to meet a term, has a bit for each term that is then owed.

    Above those it has a bit for each "until" that it puts off.
    """

    def __init__(self, terms: Terms, job: Job) -> None:
        self._terms, self._job = terms, job
        self._width = (terms.root | 1) + 1
        self._known: dict[tuple[int, int], list[int]] = {}
        self._states: set[int] = set()
        self._comparisons = 0
        self.start = 1 << (terms.root ^ 1)

    def moves(self, state: int, letter: int) -> list[tuple[int, int]]:
        self._job.tick()
        self._states.add(state)
        if len(self._states) > MOST_STATES:
            raise too_intricate()
        options = self._all(self._options(term, letter) for term in _bits(state))
        halves = (divmod(option, 1 << self._width) for option in options)
        return [(self._without_implied(owed), put_off) for put_off, owed in halves]

    def _without_implied(self, owed: int) -> int:
        """`[]<>p` asks for `<>p` at every step anyway, so owing both is owing the first."""
        for op, operands, _ in map(self._terms.__getitem__, _bits(owed)):
            if op is Op.RELEASE:
                kept = self._terms[operands[1]]
                for term in kept.operands if kept.op is Op.AND else operands[1:]:
                    owed &= ~(1 << term)
        return owed

    def _options(self, term: int, letter: int) -> list[int]:
        if (term, letter) not in self._known:
            self._known[term, letter] = self._expand(term, letter)
        return self._known[term, letter]

    def _expand(self, term: int, letter: int) -> list[int]:
        op, operands, atom = self._terms[term]
        if op in (Op.ATOM, Op.NOT_ATOM):
            return [_NOTHING_OWED] if bool(letter >> atom & 1) == (op is Op.ATOM) else []
        if op is Op.NEXT:
            return [1 << operands[0]]
        parts = (self._options(each, letter) for each in operands)
        if op is Op.AND:
            return self._all(parts)
        if op is Op.OR:
            return self._least(option for part in parts for option in part)
        left, right = parts
        if op is Op.UNTIL:
            later = 1 << term | 1 << (self._width + term)
            return self._least([*right, *(option | later for option in left)])
        return self._all([right, [*left, 1 << term]])

    def _all(self, parts: Iterable[list[int]]) -> list[int]:
        options = [_NOTHING_OWED]
        for part in parts:
            if not part:
                return []
            self._spend(len(options) * len(part))
            options = self._least(mine | theirs for mine in options for theirs in part)
        return options

    def _least(self, options: Iterable[int]) -> list[int]:
        """Without those that ask for more than another does."""
        kept: list[int] = []
        for option in sorted(set(options)):
            self._spend(len(kept))
            if all(other & ~option for other in kept):
                kept.append(option)
            if len(kept) > MOST_OPTIONS:
                raise too_intricate()
        return kept

    def _spend(self, comparisons: int) -> None:
        self._comparisons += comparisons
        if self._comparisons > MOST_COMPARISONS:
            raise too_intricate()


def _bits(bits: int) -> Iterator[int]:
    while bits:
        highest = bits.bit_length() - 1
        yield highest
        bits ^= 1 << highest
