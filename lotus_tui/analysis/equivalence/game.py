"""Counterexamples to bisimilarity, as winning plays of the bisimulation game.

The attacker takes a transition on one side and the defender answers on the other, until there is no
answer. For strong and weak bisimulation the play is read from the order in which refinement split
blocks, after Cleaveland. For branching bisimulation no single transition accounts for a split, so
the game is solved on the fly.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from lotus_tui.analysis.equivalence.lts import SILENT, Lts
from lotus_tui.analysis.equivalence.partition import Partition
from lotus_tui.analysis.equivalence.strong import strong_blocks
from lotus_tui.analysis.equivalence.traces import check_members
from lotus_tui.analysis.equivalence.weak import weak_blocks
from lotus_tui.graphs.explore import Search, closure, targets_by_label
from lotus_tui.model.job import Job

Pair = tuple[int, int]


@dataclass(frozen=True)
class Turn:
    """An attack on `side`, how many answers it has, and the pair after the best of them."""

    side: int
    action: int
    target: int
    answers: int
    after: Pair | None
    """Where play goes on; None if there is no answer."""
    is_cut_short: bool = False


@dataclass(eq=False)
class _Attack:
    pair: Pair
    side: int
    action: int
    target: int
    answers: int
    refuted: set[int]


def branching_play(graph: Lts, start: Pair, job: Job) -> list[Turn]:
    """How to tell two states apart, in a graph where no two states are branching bisimilar."""
    return _Game(graph, job).play(start)


class _Game:
    """Pairs are explored nearest first, and only until the first of them is won."""

    def __init__(self, graph: Lts, job: Job) -> None:
        self._graph, self._job = graph, job
        self._kinds: list[int] = graph.kinds.tolist()
        self._won: dict[Pair, Turn | None] = {}
        self._dependants: dict[Pair, list[tuple[_Attack, int, bool]]] = defaultdict(list)
        """The answers that winning each pair would refute."""
        self._work = 0

    def play(self, start: Pair) -> list[Turn]:
        def successors(pair: Pair) -> Iterator[tuple[None, Pair]]:
            return ((None, further) for further in self._explore(pair))

        for _ in Search([start], successors, self._job, "pair"):
            if start in self._won:
                break
        turns: list[Turn] = []
        at: Pair | None = start
        while at and (turn := self._won[at]):
            turns.append(turn)
            at = turn.after
        return turns

    def _explore(self, pair: Pair) -> Iterator[Pair]:
        """Marks `pair` as won if it is known to be, and yields the pairs that it depends on."""
        if self._kinds[pair[0]] != self._kinds[pair[1]]:
            self._win(pair, None)
            return
        attacks = list(self._attacks(pair))
        for attack, answers in attacks:
            if not answers:
                self._win(pair, Turn(attack.side, attack.action, attack.target, 0, None))
                return
        for attack, answers in attacks:
            for number, options in enumerate(answers):
                for further, is_cut_short in options:
                    if further not in self._won:
                        self._dependants[further].append((attack, number, is_cut_short))
                        yield further
                    elif turn := _refute(attack, number, further, is_cut_short):
                        self._win(pair, turn)
                        return

    def _win(self, pair: Pair, turn: Turn | None) -> None:
        """Records the attacker's win at `pair`, and propagates it backwards."""
        self._won[pair], news = turn, [pair]
        for won in news:
            for attack, number, is_cut_short in self._dependants.pop(won, ()):
                if attack.pair not in self._won and (
                    last := _refute(attack, number, won, is_cut_short)
                ):
                    self._won[attack.pair] = last
                    news.append(attack.pair)

    def _attacks(self, pair: Pair) -> Iterator[tuple[_Attack, list[list[tuple[Pair, bool]]]]]:
        """The moves with no good answer, and for each answer the pairs that would refute it."""
        for side in (0, 1):
            mine, replies = pair[side], self._replies(pair[1 - side])
            for action, target in self._graph.outgoing[mine]:
                self._spend(1 + len(replies[action]))
                answers = [
                    [
                        ((one, other) if side == 0 else (other, one), is_cut_short)
                        for one, other, is_cut_short in (
                            (target, end, False),
                            (mine, mine if before is None else before, True),
                        )
                        if one != other
                    ]
                    for before, end in replies[action]
                ]
                if all(answers):
                    yield _Attack(pair, side, action, target, len(answers), set()), answers

    def _replies(self, state: int) -> dict[int, list[tuple[int | None, int]]]:
        """By action: the state before it (None without silent transitions) and the one after."""
        replies: dict[int, list[tuple[int | None, int]]] = defaultdict(list)
        for before in self._silent_closure(state):
            for action, end in ((SILENT, before), *self._graph.outgoing[before]):
                replies[action].append((None if before == state else before, end))
        self._spend(sum(map(len, replies.values())))
        return replies

    def _silent_closure(self, state: int) -> list[int]:
        """What silent steps reach without passing a state of another kind."""
        found, seen = [state], {state}
        for near in found:
            for target in self._graph.silent_targets[near]:
                if target not in seen and self._kinds[target] == self._kinds[state]:
                    seen.add(target)
                    found.append(target)
        return found

    def _spend(self, work: int) -> None:
        self._work += work
        self._job.spend(work)
        # A remembered answer takes about ten times the room of a subset's member.
        check_members(10 * self._work, self._job)


def _refute(attack: _Attack, answer: int, by: Pair, is_cut_short: bool) -> Turn | None:
    """The winning turn, if this was the last answer left."""
    attack.refuted.add(answer)
    if len(attack.refuted) < attack.answers:
        return None
    return Turn(attack.side, attack.action, attack.target, attack.answers, by, is_cut_short)


def play_from_splits(graph: Lts, pair: Pair, is_weak: bool, job: Job) -> list[Turn]:
    """A winning play from two states that are not strongly, or weakly, bisimilar.

    They were split because one has a transition whose every answer had been split from it before.
    """
    blocks = (weak_blocks if is_weak else strong_blocks)(graph, job, shortcuts=False)
    turns: list[Turn] = []
    at: Pair | None = pair
    while at and graph.kinds[at[0]] == graph.kinds[at[1]]:
        job.tick()
        turns.append(_turn(blocks, at, [_targets(graph, state, is_weak) for state in at]))
        at = turns[-1].after
    return turns


def _targets(graph: Lts, state: int, is_weak: bool) -> dict[int, list[int]]:
    """By action, the targets of a state's transitions, or of its weak transitions."""
    if not is_weak:
        return targets_by_label([state], graph.outgoing)
    silent = graph.silent_targets
    direct = targets_by_label(closure([state], silent), graph.visible_outgoing) | {SILENT: [state]}
    return {action: list(closure(targets, silent)) for action, targets in direct.items()}


def _turn(blocks: Partition, pair: Pair, moves: list[dict[int, list[int]]]) -> Turn:
    """Of the attacks that account for the split of `pair`, the one with fewest answers."""
    time, attacks = blocks.split_time(*pair), []
    for side in (0, 1):
        for action, targets in moves[side].items():
            answers = moves[1 - side].get(action, [])
            matched = {blocks.block_before(answer, time) for answer in answers}
            lone = [each for each in targets if blocks.block_before(each, time) not in matched]
            attacks += [(len(answers), side, action, target) for target in lone[:1]]
    count, side, action, target = min(attacks)
    if not count:
        return Turn(side, action, target, 0, None)
    best = max(moves[1 - side][action], key=lambda answer: blocks.split_time(target, answer))
    return Turn(side, action, target, count, (best, target) if side else (target, best))
