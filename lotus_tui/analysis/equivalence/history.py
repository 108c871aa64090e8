"""Moves that tell two states apart, read from the order in which refinement split blocks.

Two states were parted because one has a move whose every answer had been parted from it before.
"""

from __future__ import annotations

from lotus_tui.analysis.equivalence.game import Pair, Turn
from lotus_tui.analysis.equivalence.graph import SILENT, Graph
from lotus_tui.analysis.equivalence.partition import Segments
from lotus_tui.analysis.equivalence.strong import strong_blocks
from lotus_tui.analysis.equivalence.subsets import closure, visible_moves
from lotus_tui.analysis.equivalence.weak import weak_blocks
from lotus_tui.model.job import Job


def play_from_history(graph: Graph, pair: Pair, is_weak: bool, job: Job) -> list[Turn]:
    """How to tell apart two states that are not strongly, or weakly, bisimilar."""
    blocks = (weak_blocks if is_weak else strong_blocks)(graph, job, shortcuts=False)
    turns: list[Turn] = []
    at: Pair | None = pair
    while at and graph.kinds[at[0]] == graph.kinds[at[1]]:
        job.tick()
        turns.append(_turn(blocks, at, [_moves(graph, state, is_weak) for state in at]))
        at = turns[-1].after
    return turns


def _moves(graph: Graph, state: int, is_weak: bool) -> dict[int, list[int]]:
    if is_weak:
        near = closure(graph, [state])
        moves = visible_moves(graph, near) | {SILENT: [state]}
        return {action: list(closure(graph, targets)) for action, targets in moves.items()}
    moves = {}
    for action, target in graph.moves[state]:
        moves.setdefault(action, []).append(target)
    return moves


def _turn(blocks: Segments, pair: Pair, moves: list[dict[int, list[int]]]) -> Turn:
    """Of the moves that parted the pair, the one with fewest answers."""
    time, attacks = blocks.parted_at(*pair), []
    for side in (0, 1):
        for action, targets in moves[side].items():
            answers = moves[1 - side].get(action, [])
            matched = {blocks.block_before(answer, time) for answer in answers}
            lone = [each for each in targets if blocks.block_before(each, time) not in matched]
            attacks += [(len(answers), side, action, target) for target in lone[:1]]
    count, side, action, target = min(attacks)
    if not count:
        return Turn(side, action, target, 0, None)
    best = max(moves[1 - side][action], key=lambda answer: blocks.parted_at(target, answer))
    return Turn(side, action, target, count, (best, target) if side else (target, best))
