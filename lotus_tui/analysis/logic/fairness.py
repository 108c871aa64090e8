"""Whether a formula holds with probability 1 when every choice is random.

This is Courcoubetis and Yannakakis's method, without the numbers. For each temporal operator in
turn, a node is split by whether the operand will hold of the run from there, and only refinement of
positive probability are kept. In the end each edge knows the truth of every term.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from lotus_tui.analysis.logic.buchi import too_complex
from lotus_tui.analysis.logic.lasso import Lasso, lasso_into
from lotus_tui.analysis.logic.normal_form import Op, Terms
from lotus_tui.analysis.logic.product import LabelledGraph
from lotus_tui.graphs.digraph import Digraph
from lotus_tui.model.column import Indices, Mask
from lotus_tui.model.job import Job

MOST_GROWTH = 64
FEW_EDGES = 1_000_000
"""Past this many edges, splitting may multiply a graph by no more than `MOST_GROWTH`."""


def fair_violation(graph: LabelledGraph, terms: Terms, job: Job) -> Lasso | None:
    """A violating run that ends in a terminal set, if any. Every node needs an outgoing edge."""
    for claim in terms.conjuncts(terms.root):
        refinement = _Refinement(graph, job)
        for term in terms.within(claim):
            job.tick()
            refinement.decide(term, terms)
        if lasso := refinement.violation(claim):
            return lasso
    return None


class _Refinement:
    """The graph as split so far, and on which of its edges each decided term holds."""

    def __init__(self, graph: LabelledGraph, job: Job) -> None:
        self._graph, self._job = graph, job
        self._most_edges = max(FEW_EDGES, MOST_GROWTH * len(graph.labels))
        self._is_first = graph.source == graph.initial
        self._truth: dict[int, Mask] = {}
        # For each "until", the edges on which it is not waiting.
        self._acceptance_sets: list[Mask] = []

    def decide(self, term: int, terms: Terms) -> None:
        """Finds on which edges `term` holds. Its operands must have been decided."""
        op, operands, atom = terms[term]
        parts = [self._truth[each] for each in operands]
        if term ^ 1 in self._truth:
            truth = ~self._truth[term ^ 1]
        elif op in (Op.ATOM, Op.NOT_ATOM):
            truth = self._graph.having(atom) ^ (op is Op.NOT_ATOM)
        elif op in (Op.AND, Op.OR):
            truth = np.full(len(self._graph.source), op is Op.AND)
            for part in parts:
                truth = truth & part if op is Op.AND else truth | part
        elif op is Op.NEXT:
            truth = self._next(parts[0])
        elif op is Op.UNTIL:
            truth = self._until(parts[0], parts[1])
        else:
            truth = ~self._until(~parts[0], ~parts[1])
        self._truth[term] = truth

    def violation(self, claim: int) -> Lasso | None:
        graph = self._graph
        openings = np.flatnonzero(self._is_first & ~self._truth[claim])
        if not len(openings):
            return None
        # A new initial node, from which only the first steps of violating runs lead.
        edges = np.concatenate([np.arange(len(graph.source)), openings])
        source = np.concatenate([graph.source, np.full(len(openings), graph.size)])
        rooted = Digraph(graph.size + 1, source, graph.target[edges])
        component = rooted.strong_components(self._job)
        acceptance_sets = (each[edges] for each in self._acceptance_sets)
        terminal = rooted.in_terminal_set(component)
        lasso = lasso_into(rooted, graph.size, terminal, component, acceptance_sets, self._job)
        return lasso and lasso.mapped(graph.transition[edges])

    def _next(self, operand: Mask) -> Mask:
        graph = self._graph
        may_hold, may_fail = graph.nodes(graph.source[operand]), graph.nodes(graph.source[~operand])
        return self._split(may_hold, may_fail, operand, np.zeros_like(operand))[0]

    def _until(self, left: Mask, right: Mask) -> Mask:
        graph, waits = self._graph, left & ~right
        may_hold = self._reaching(graph.nodes(graph.source[right]), waits)
        # Waiting for ever has probability 0 for as long as the wait can be fulfilled.
        fails = ~may_hold | graph.nodes(graph.source[~left & ~right])
        may_fail = self._reaching(fails, waits)
        later, edges = self._split(may_hold, may_fail, right, waits)
        pending = waits[edges] & later
        self._acceptance_sets.append(~pending)
        return right[edges] | pending

    def _reaching(self, goal: Mask, usable: Mask) -> Mask:
        """`goal`, and the nodes that lead to it along `usable` edges."""
        edges = np.flatnonzero(usable & ~goal[self._graph.source])
        return self._graph.keeping(edges).reversed().reachable(goal, self._job)

    def _split(
        self, may_hold: Mask, may_fail: Mask, holds: Mask, waits: Mask
    ) -> tuple[Mask, Indices]:
        """Splits nodes by a fact that is true if the next edge `holds`, or `waits` and it stays so.

        Gives, for each new edge, the fact at its target, and the edge that it is a copy of.
        """
        graph = self._graph
        possible = np.column_stack([may_fail, may_hold])
        size = int(np.count_nonzero(possible))
        edges, outcome = np.nonzero(possible[graph.target])
        if len(edges) > self._most_edges:
            raise too_complex()
        self._job.check_states(size)
        self._job.tick()
        later = outcome.astype(np.bool_)
        now = holds[edges] | waits[edges] & later
        number = np.cumsum(possible.ravel(), dtype=np.int32) - 1
        source = number[2 * graph.source[edges] + now]
        target = number[2 * graph.target[edges] + later]
        self._graph = replace(graph, size=size, source=source, target=target)
        if len(edges) > len(graph.source):
            transition, labels = graph.transition[edges], graph.labels.take(edges)
            self._graph = replace(self._graph, transition=transition, labels=labels)
            self._is_first = self._is_first[edges]
            self._truth = {term: truth[edges] for term, truth in self._truth.items()}
            self._acceptance_sets = [accepting[edges] for accepting in self._acceptance_sets]
        return later, edges
