"""Weak bisimulation, on what branching bisimulation leaves.

A state's signature is the blocks that it reaches silently, and those that it reaches by each
action with silent steps around it. Written out, these can be quadratic in all, so they are kept as
shared sets, and worked out again only where a split has changed them and they are needed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from lotus_tui.analysis.equivalence.branching import branching_classes
from lotus_tui.analysis.equivalence.graph import SILENT, Graph
from lotus_tui.analysis.equivalence.partition import Segments
from lotus_tui.analysis.equivalence.shared_sets import EMPTY, SharedSets
from lotus_tui.analysis.equivalence.sketching import rough_classes
from lotus_tui.model.column import Indices, Mask
from lotus_tui.model.job import Job

ACTIONS_LEFT_OUT = 3


def weak_classes(graph: Graph, job: Job) -> Indices:
    finer = branching_classes(graph, job)
    small = graph.quotient(finer, keep_silent_loops=False)
    return weak_blocks(small, job).block[finer] if np.any(small.action == SILENT) else finer


def weak_blocks(graph: Graph, job: Job, shortcuts: bool = True) -> Segments:
    """Without `shortcuts`, a single weak move accounts for each split."""
    blocks, used = Segments(graph.size), 0
    blocks.split_all(np.arange(graph.size), graph.kinds.astype(np.int64))
    if shortcuts:
        blocks.split_all(np.arange(graph.size), rough_classes(graph, job))
        _split_by_longest_traces(blocks, graph, job)
    if blocks.count == graph.size:
        return blocks
    signatures, block = _Signatures(graph, job), blocks.block.data
    while used < blocks.count < graph.size:
        job.tick(f"{blocks.count:,} classes")
        moved, used = blocks.members(np.arange(used, blocks.count)).tolist(), blocks.count
        pieces: dict[int, dict[tuple[int, int], list[int]]] = defaultdict(dict)
        for state, signature in job.each(signatures.changed_by(moved, blocks)):
            pieces[block[state]].setdefault(signature, []).append(state)
        for own, alike in job.each(pieces.items()):
            blocks.split_one(own, list(alike.values()))
    return blocks


def _split_by_longest_traces(blocks: Segments, graph: Graph, job: Job) -> None:
    """This spares a chain a round for each of its states.

    Traces without one of the rarest actions count too, as those are likeliest to close a cycle.
    """
    states = np.arange(graph.size)
    actions, uses = np.unique(graph.action[graph.action != SILENT], return_counts=True)
    for left_out in (-1, *actions[np.argsort(uses)[:ACTIONS_LEFT_OUT]]):
        if blocks.count < graph.size:
            blocks.split_all(states, _longest_traces(graph, graph.action != left_out, job))


def _longest_traces(graph: Graph, usable: Mask, job: Job) -> Indices:
    """Their lengths, or the number of states where there is no longest."""
    component, endless = graph.components(usable, job), graph.size
    source, target = component[graph.source[usable]], component[graph.target[usable]]
    cost = (graph.action[usable] != SILENT) * np.where(source == target, endless, 1)
    longest = [0] * graph.size
    columns = np.stack((source, target, cost))[:, np.argsort(source)].tolist()
    for upper, lower, more in job.each(zip(*columns, strict=True)):
        longest[upper] = max(longest[upper], min(longest[lower] + more, endless))
    lengths: Indices = np.array(longest)[component]
    return lengths


class _Signatures:
    """The states on one silent cycle share a signature, so each such group is one node."""

    def __init__(self, graph: Graph, job: Job) -> None:
        self._sets, self._job = SharedSets(graph.size, job), job
        self._action_bits = int(graph.action.max(initial=0)).bit_length()
        node = graph.components(graph.action == SILENT, job)
        self._nodes = nodes = graph.quotient(node, keep_silent_loops=False)
        self._node: list[int] = node.tolist()
        self._members: list[list[int]] = [[] for _ in range(nodes.size)]
        for state, own in enumerate(job.each(self._node)):
            self._members[own].append(state)
        self._silent_sources = nodes.neighbours(nodes.action == SILENT, backwards=True)
        job.tick()
        self._visible_sources = nodes.neighbours(nodes.action != SILENT, backwards=True)
        self._silently, self._visibly = [EMPTY] * nodes.size, [EMPTY] * nodes.size
        self._stale_silently, self._stale_visibly = [False] * nodes.size, [False] * nodes.size

    def changed_by(self, moved: list[int], blocks: Segments) -> list[tuple[int, tuple[int, int]]]:
        """The signatures that name the new blocks of `moved`, of states that can still split."""
        near = self._outdate((self._node[state] for state in moved), self._stale_silently)
        sources = (source for node in near for source in self._visible_sources[node])
        far = self._outdate(sources, self._stale_visibly)
        block, start, stop = blocks.block.data, blocks.start.data, blocks.stop.data
        wanted = [
            (state, node)
            for node in self._job.each({*near, *far})
            for state in self._members[node]
            if stop[block[state]] - start[block[state]] > 1
        ]
        self._update([node for _, node in wanted], blocks.block)
        return [(state, (self._silently[node], self._visibly[node])) for state, node in wanted]

    def _outdate(self, nodes: Iterable[int], stale: list[bool]) -> list[int]:
        return self._flip(nodes, self._silent_sources, stale, to=True)

    def _update(self, nodes: list[int], block: Indices) -> None:
        """In rising order, since silent steps lead to lower nodes."""
        below, moves = self._nodes.silent_targets, self._nodes.moves
        far = self._flip(nodes, below, self._stale_visibly, to=False)
        targets = [target for node in far for _, target in moves[node]]
        near = self._flip([*nodes, *targets], below, self._stale_silently, to=False)
        for node in self._job.each(sorted(near)):
            self._silently[node] = self._reached_silently(node, block)
        for node in self._job.each(sorted(far)):
            self._visibly[node] = self._reached_visibly(node)

    def _reached_silently(self, node: int, block: Indices) -> int:
        sets, reached = self._sets, EMPTY
        for state in self._members[node]:
            reached = sets.union(reached, sets.single(int(block[state])))
        for target in self._nodes.silent_targets[node]:
            reached = sets.union(reached, self._silently[target])
        return reached

    def _reached_visibly(self, node: int) -> int:
        sets, reached = self._sets, EMPTY
        by_action: dict[int, int] = defaultdict(int)
        for action, target in self._nodes.moves[node]:
            if action == SILENT:
                reached = sets.union(reached, self._visibly[target])
            else:
                by_action[action] = sets.union(by_action[action], self._silently[target])
        for action, blocks in by_action.items():
            reached = sets.union(reached, sets.tagged(blocks, action, self._action_bits))
        return reached

    def _flip(
        self, nodes: Iterable[int], links: list[list[int]], flags: list[bool], to: bool
    ) -> list[int]:
        """Sets the flags of `nodes` and all that they link to, stopping at those set so already."""
        waiting, flipped = list(nodes), []
        for node in self._job.each(waiting):
            if flags[node] != to:
                flags[node] = to
                flipped.append(node)
                waiting += links[node]
        return flipped
