"""The steps out of composed states: one state in plain Python, or a batch in NumPy.

Both give the same steps in the same order, and neither needs the product to have been built.
Both give None, before doing the work, when there would be more than `most` steps to try.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

import numpy as np

from lotus_tui.analysis.compose.guards import UNGUARDED
from lotus_tui.analysis.compose.moves import NOBODY, Moves
from lotus_tui.analysis.compose.packing import ERROR_KEY, Keys
from lotus_tui.analysis.compose.priority import surviving
from lotus_tui.graphs.arrays import spread
from lotus_tui.model.column import Indices, Mask


class Stepper:
    """Steps one state at a time."""

    def __init__(self, moves: Moves) -> None:
        self._shifts = moves.packing.shifts
        self._fields = list(
            zip(moves.first_place.tolist(), self._shifts, moves.packing.masks, strict=True)
        )
        self._leaders: list[int] = moves.leaders.tolist()
        self._action_count = len(moves.actions)
        self._both = moves.conjunctions.both
        # Memoryviews give single items several times faster than arrays do.
        self._led, self._first_led = moves.led.data, moves.first_led.data
        self._led_count, self._lookups = moves.led_count.data, moves.lookups.data
        self._action, self._partner = moves.action.data, moves.partner.data
        self._first_move, self._move_count = moves.first_move.data, moves.move_count.data
        self._change, self._guard = moves.change.data, moves.guard.data
        self._fails = moves.fails.data
        self._preferred = None if moves.preferred is None else moves.preferred.tolist()

    def steps(self, key: int, most: int) -> list[tuple[int, int, int]] | None:
        """The action, target key and guard of each step."""
        steps: list[tuple[int, int, int]] = []
        if key == ERROR_KEY:
            return steps
        for leader in self._leaders:
            first_place, shift, mask = self._fields[leader]
            place = first_place + (key >> shift & mask)
            if not (count := self._led_count[place]):
                continue
            if count > most:
                return None
            first = self._first_led[place]
            for offer in self._led[first : first + count]:
                chain, ways = self._chain(key, leader, offer)
                most -= ways or 1
                if most < 0:
                    return None
                if ways:
                    steps += self._combine(key, self._action[offer], chain)
        if self._preferred:
            return [step for step in steps if self._preferred[step[0]]] or steps
        return steps

    def _chain(self, key: int, leader: int, offer: int) -> tuple[list[tuple[int, int]], int]:
        """Each participant with its offer, and in how many ways they can move together."""
        chain, ways = [(leader, offer)], self._move_count[offer]
        while (partner := self._partner[offer]) != NOBODY:
            first_place, shift, mask = self._fields[partner]
            place = first_place + (key >> shift & mask)
            lookup = place * self._action_count + self._action[offer]
            offer = bisect_left(self._lookups, lookup)
            if self._lookups[offer] != lookup:
                return chain, 0
            chain.append((partner, offer))
            ways *= self._move_count[offer]
        return chain, ways

    def _combine(
        self, key: int, action: int, chain: list[tuple[int, int]]
    ) -> list[tuple[int, int, int]]:
        steps = [(action, key, UNGUARDED)]
        for component, offer in chain:
            first, so_far, steps = self._first_move[offer], steps, []
            for move in range(first, first + self._move_count[offer]):
                change, own_guard = self._change[move] << self._shifts[component], self._guard[move]
                for _, target, guard in so_far:
                    fails = self._fails[move] or target == ERROR_KEY
                    joint_guard = self._both(guard, own_guard) if own_guard else guard
                    steps.append((action, ERROR_KEY if fails else target ^ change, joint_guard))
        return steps


class Steps(NamedTuple):
    """The steps out of a batch of states, by rising `row` of the batch."""

    row: Indices
    action: Indices
    target: Keys
    guard: Indices


class _Round(NamedTuple):
    """The offers at one later position in the chains, and which of the led offers each answers."""

    led: Indices
    offer: Indices


_Turn: TypeAlias = tuple[Indices | slice, Indices]
"""Some steps, and the offer of one participant in each."""


def step_batch(moves: Moves, keys: Keys, most: int) -> Steps | None:
    places = moves.packing.unpack(keys)
    places += moves.first_place
    leading = places.take(moves.leaders, axis=1)
    counts = moves.led_count.take(leading)
    counts[keys[:, 0] == ERROR_KEY] = 0
    if counts.sum() > most:
        return None
    cells, ranks = spread(counts.ravel())
    offers = moves.led.take(moves.first_led.take(leading.take(cells)) + ranks)
    rows = cells // max(1, len(moves.leaders))
    rounds, ways = _ask_partners(moves, places, rows, offers, most)
    if moves.preferred is not None:
        _apply_priority(ways, rows, moves.preferred.take(moves.action.take(offers)))
    if ways.sum() > most:
        return None
    led, ranks = spread(ways)
    rows, offers = rows.take(led), offers.take(led)
    steps = Steps(
        rows, moves.action.take(offers), keys.take(rows, axis=0), np.zeros(len(led), np.int32)
    )
    _make_moves(moves, steps, _turns(offers, rounds, ways), ranks)
    return steps


def _apply_priority(ways: Indices, rows: Indices, is_preferred: Mask) -> None:
    """Leaves no way to take the led offers that lose."""
    enabled = np.flatnonzero(ways)
    ways[np.delete(enabled, surviving(rows[enabled], is_preferred[enabled]))] = 0


def _ask_partners(
    moves: Moves, places: Indices, rows: Indices, offers: Indices, most: int
) -> tuple[list[_Round], Indices]:
    """Follows the chain of each led offer, and counts the ways in which it can be taken."""
    led: Indices = np.arange(len(offers))
    rounds, ways = [], moves.move_count.take(offers)
    while len(asking := np.flatnonzero(moves.partner.take(offers) != NOBODY)):
        led, offers = led.take(asking), offers.take(asking)
        partners = places.take(rows.take(led) * places.shape[1] + moves.partner.take(offers))
        lookups = partners * len(moves.actions) + moves.action.take(offers)
        offers = moves.find_offers(lookups)
        # Capped, so that many nondeterministic partners cannot overflow the count.
        ways[led] = np.minimum(ways.take(led) * moves.move_count.take(offers), most + 1)
        rounds.append(_Round(led, offers))
    return rounds, ways


def _turns(leading: Indices, rounds: list[_Round], ways: Indices) -> Iterator[_Turn]:
    yield slice(None), leading
    first_step = np.cumsum(ways) - ways
    for led, offers in rounds:
        taken, offsets = spread(ways.take(led))
        yield first_step.take(led.take(taken)) + offsets, offers.take(taken)


def _make_moves(moves: Moves, steps: Steps, turns: Iterable[_Turn], ranks: Indices) -> None:
    """Applies each participant's move to `steps`, whose targets start as their sources.

    The steps of one led offer are ranked from 0. Each turn reads one digit of a step's rank as
    its choice of move.
    """
    branches = ranks.any()
    failed = np.zeros(len(ranks), np.bool_)
    for at, offers in turns:
        chosen = moves.first_move.take(offers)
        if branches:
            ranks[at], choice = np.divmod(ranks[at], moves.move_count.take(offers))
            chosen += choice
        for word, change in zip(steps.target.T, moves.key_change.T, strict=True):
            word[at] ^= change[chosen]
        if moves.can_fail:
            failed[at] |= moves.fails.take(chosen)
        if moves.has_guards:
            steps.guard[at] = moves.conjunctions.both_of_each(steps.guard[at], moves.guard[chosen])
    steps.target[np.flatnonzero(failed)] = [ERROR_KEY] + [0] * (moves.packing.words - 1)
