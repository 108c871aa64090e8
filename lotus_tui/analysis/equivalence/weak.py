"""Weak bisimulation by signature refinement, on the quotient by branching bisimulation.

A state's signature is the blocks that it reaches silently, and those that it reaches by each action
with silent transitions around it. Written out, these can be quadratic in all, so they are kept as
hash-consed sets, and recomputed only where a split has changed them and they are needed.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from lotus_tui.analysis.equivalence.bloom_partition import bloom_classes
from lotus_tui.analysis.equivalence.branching import branching_classes
from lotus_tui.analysis.equivalence.lts import SILENT, Lts
from lotus_tui.analysis.equivalence.partition import Partition
from lotus_tui.model.column import Indices, Mask
from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job

ACTIONS_LEFT_OUT = 3
EMPTY = 0
LEAF_BITS = 9
"""A leaf holds 2 to this power of numbers, as the bits of one integer."""

_UNIONS_REMEMBERED = 1 << 20
_PARTS_PER_STATE = 2
_PARTS_ANYWAY = 100_000


def weak_classes(graph: Lts, job: Job) -> Indices:
    """Each state's class under weak bisimulation."""
    finer = branching_classes(graph, job)
    small = graph.quotient(finer, keep_silent_loops=False)
    return weak_blocks(small, job).block[finer] if np.any(small.action == SILENT) else finer


def weak_blocks(graph: Lts, job: Job, shortcuts: bool = True) -> Partition:
    """The stable partition. Without `shortcuts`, one weak transition explains each split."""
    blocks, used = Partition(graph.size), 0
    blocks.split_all(np.arange(graph.size), graph.kinds.astype(np.int64))
    if shortcuts:
        blocks.split_all(np.arange(graph.size), bloom_classes(graph, job))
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


def _split_by_longest_traces(blocks: Partition, graph: Lts, job: Job) -> None:
    """Splits states by the length of their longest trace, which takes a chain apart in one round.

    Traces without one of the rarest actions count too, as those are likeliest to close a cycle.
    """
    states = np.arange(graph.size)
    actions, uses = np.unique(graph.action[graph.action != SILENT], return_counts=True)
    for left_out in (-1, *actions[np.argsort(uses)[:ACTIONS_LEFT_OUT]]):
        if blocks.count < graph.size:
            blocks.split_all(states, _longest_traces(graph, graph.action != left_out, job))


def _longest_traces(graph: Lts, usable: Mask, job: Job) -> Indices:
    """The length of each state's longest trace, or the number of states if it is unbounded."""
    component, endless = graph.components(usable, job), graph.size
    source, target = component[graph.source[usable]], component[graph.target[usable]]
    cost = (graph.action[usable] != SILENT) * np.where(source == target, endless, 1)
    longest = [0] * graph.size
    columns = np.stack((source, target, cost))[:, np.argsort(source)].tolist()
    for here, there, more in job.each(zip(*columns, strict=True)):
        longest[here] = max(longest[here], min(longest[there] + more, endless))
    lengths: Indices = np.array(longest)[component]
    return lengths


class _Signatures:
    """The states on one silent cycle share a signature, so each such group is one node."""

    def __init__(self, graph: Lts, job: Job) -> None:
        self._sets, self._job = SharedSets(graph.size, job), job
        self._action_bits = int(graph.action.max(initial=0)).bit_length()
        node = graph.components(graph.action == SILENT, job)
        self._nodes = nodes = graph.quotient(node, keep_silent_loops=False)
        self._node: list[int] = node.tolist()
        self._members: list[list[int]] = [[] for _ in range(nodes.size)]
        for state, own in enumerate(job.each(self._node)):
            self._members[own].append(state)
        self._silent_sources = nodes.keeping(nodes.action == SILENT).reversed().neighbours()
        job.tick()
        self._visible_sources = nodes.keeping(nodes.action != SILENT).reversed().neighbours()
        self._silently, self._visibly = [EMPTY] * nodes.size, [EMPTY] * nodes.size
        self._stale_silently, self._stale_visibly = [False] * nodes.size, [False] * nodes.size

    def changed_by(self, moved: list[int], blocks: Partition) -> list[tuple[int, tuple[int, int]]]:
        """The signatures that name the new blocks of `moved`, of states that can still split."""
        near = self._invalidate((self._node[state] for state in moved), self._stale_silently)
        sources = (source for node in near for source in self._visible_sources[node])
        far = self._invalidate(sources, self._stale_visibly)
        block, start, stop = blocks.block.data, blocks.start.data, blocks.stop.data
        wanted = [
            (state, node)
            for node in self._job.each({*near, *far})
            for state in self._members[node]
            if stop[block[state]] - start[block[state]] > 1
        ]
        self._update([node for _, node in wanted], blocks.block)
        return [(state, (self._silently[node], self._visibly[node])) for state, node in wanted]

    def _invalidate(self, nodes: Iterable[int], stale: list[bool]) -> list[int]:
        return self._flip(nodes, self._silent_sources, stale, to=True)

    def _update(self, nodes: list[int], block: Indices) -> None:
        """In rising order, since silent steps lead to there nodes."""
        below, outgoing = self._nodes.silent_targets, self._nodes.outgoing
        far = self._flip(nodes, below, self._stale_visibly, to=False)
        targets = [target for node in far for _, target in outgoing[node]]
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
        for action, target in self._nodes.outgoing[node]:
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


class SharedSets:
    """Hash-consed sets of numbers: each is a binary trie, and equal sets have one number."""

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
