"""Whether a formula holds with probability 1 when every choice is random.

This is Courcoubetis and Yannakakis's method, without the numbers. For each temporal operator in
turn, a node is split by whether the operand will hold of the run from there, and only refinement of
positive probability are kept. In the end each edge knows the truth of every term.
"""

from __future__ import annotations

import numpy as np

from lotus_tui.analysis.logic.buchi import too_complex
from lotus_tui.analysis.logic.lasso import Graph, Lasso, lasso_into
from lotus_tui.analysis.logic.normal_form import Op, Terms
from lotus_tui.analysis.logic.product import LabelledGraph
from lotus_tui.graphs.digraph import in_terminal_set
from lotus_tui.model.column import Indices, Mask
from lotus_tui.model.job import Job

MOST_GROWTH = 64
FEW_EDGES = 1_000_000
"""Past this many edges, splitting may multiply a graph by no more than `MOST_GROWTH`."""


def fair_violation(graph: LabelledGraph, terms: Terms, job: Job) -> Lasso | None:
    """A violating run that ends in a terminal set. Every node of `graph` must have a way out."""
    for claim in terms.conjuncts(terms.root):
        refinement = _Refinement(graph, job)
        for term in terms.within(claim):
            job.tick()
            refinement.decide(term, terms)
        if path := refinement.violation(claim):
            return path
    return None


class _Refinement:
    def __init__(self, graph: LabelledGraph, job: Job) -> None:
        self._graph, self._labels, self._job = graph.graph, graph.labels, job
        self._most_edges = max(FEW_EDGES, MOST_GROWTH * len(graph.labels))
        self._is_first = graph.graph.source == graph.graph.initial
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
            truth = LabelledGraph(self._graph, self._labels).having(atom) ^ (op is Op.NOT_ATOM)
        elif op in (Op.AND, Op.OR):
            truth = np.full(len(self._labels), op is Op.AND)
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
        graph = Graph(graph.size + 1, graph.size, source, graph.target[edges], graph.step[edges])
        component = graph.components(self._job)
        acceptance_sets = (accepting[edges] for accepting in self._acceptance_sets)
        terminal = in_terminal_set(component, graph.source, graph.target)
        return lasso_into(graph, terminal, component, acceptance_sets, self._job)

    def _next(self, operand: Mask) -> Mask:
        graph = self._graph
        may_hold, may_fail = graph.nodes(graph.source[operand]), graph.nodes(graph.source[~operand])
        return self._split(may_hold, may_fail, operand, np.zeros_like(operand))[0]

    def _until(self, left: Mask, right: Mask) -> Mask:
        graph, waits = self._graph, left & ~right
        may_hold = graph.reaching(graph.nodes(graph.source[right]), waits, self._job)
        # Waiting for ever has probability 0 for as long as the wait can end well.
        doomed = ~may_hold | graph.nodes(graph.source[~left & ~right])
        may_fail = graph.reaching(doomed, waits, self._job)
        later, edges = self._split(may_hold, may_fail, right, waits)
        pending = waits[edges] & later
        self._acceptance_sets.append(~pending)
        return right[edges] | pending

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
        self._graph = Graph(size, 0, source, target, graph.step[edges])
        if len(edges) > len(graph.source):
            self._labels, self._is_first = self._labels.take(edges), self._is_first[edges]
            self._truth = {term: truth[edges] for term, truth in self._truth.items()}
            self._acceptance_sets = [accepting[edges] for accepting in self._acceptance_sets]
        return later, edges
