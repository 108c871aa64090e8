"""Finds actions that were probably meant to synchronise, but are spelled differently."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine

_NUMBER = re.compile(r"-?[0-9]+")
_SHORTEST = 4
_LONG = 6
"""Words this long are seldom one letter apart on purpose."""
_MOST_ALIKE = 50


class NearMiss(NamedTuple):
    action: str
    machine: Machine
    """The only component that has `action`."""
    meant: str
    partner: Machine


def near_misses(components: Sequence[Machine], job: Job) -> Iterator[NearMiss]:
    """One for each pair of spellings, whatever the labels and indices around them."""
    owners: dict[str, list[Machine]] = defaultdict(list)
    for machine in components:
        for action in job.each(sorted(machine.alphabet)):
            owners[action].append(machine)
    told = set()
    for action, meant, words in job.each([*_misspelt(owners, job), *_misindexed(owners, job)]):
        [machine], partners = owners[action], [m for m in owners[meant] if m not in owners[action]]
        if (
            frozenset(words) not in told
            and partners
            and _is_likely(machine, partners[0], meant, words)
        ):
            told.add(frozenset(words))
            yield NearMiss(action, machine, meant, partners[0])


def _is_likely(machine: Machine, partner: Machine, meant: str, words: tuple[str, str]) -> bool:
    """Short words count only between components that have other business with each other."""
    is_index = words[1].endswith("[]")
    is_long = is_index or max(map(len, words)) >= _LONG
    if meant in machine.alphabet:
        return is_long or len(words[0]) != len(words[1])
    return is_long or not machine.alphabet.isdisjoint(partner.alphabet)


def _misspelt(
    owners: dict[str, list[Machine]], job: Job
) -> Iterator[tuple[str, str, tuple[str, str]]]:
    """Unshared actions that differ from another in one word, by one slip of the hand."""
    close = _close_words({word for action in owners for word in action.split(".")}, job)
    for action in job.each(owners) if close else ():
        words = action.split(".")
        for place, word in enumerate(words) if len(owners[action]) == 1 else ():
            for other in close.get(word, ()):
                if (meant := ".".join([*words[:place], other, *words[place + 1 :]])) in owners:
                    yield action, meant, (word, other)


def _misindexed(
    owners: dict[str, list[Machine]], job: Job
) -> Iterator[tuple[str, str, tuple[str, str]]]:
    """Unshared actions that are another unshared one with a last index, as `print.1` is."""
    for action in job.each(owners):
        stem, _, index = action.rpartition(".")
        for meant in (stem, stem + index) if _NUMBER.fullmatch(index) else ():
            if meant in owners and len(owners[action]) == len(owners[meant]) == 1:
                word = next((w for w in reversed(stem.split(".")) if not _NUMBER.fullmatch(w)), "")
                if action not in owners[meant][0].alphabet:
                    yield action, meant, (word, f"{word}[]")


def _close_words(words: set[str], job: Job) -> dict[str, list[str]]:
    """Two words one edit apart become equal when each loses at most one letter."""
    alike: dict[str, list[str]] = defaultdict(list)
    for word in job.each(sorted(words)):
        if _SHORTEST <= len(word) <= _MOST_ALIKE and not _NUMBER.fullmatch(word):
            bare = _bare(word)
            for key in {bare, *(bare[:at] + bare[at + 1 :] for at in range(len(bare)))}:
                alike[key].append(word)
    close: dict[str, list[str]] = defaultdict(list)
    groups = (group for group in alike.values() if len(group) <= _MOST_ALIKE)
    for one, other in sorted({pair for group in groups for pair in combinations(group, 2)}):
        if _is_slip(one, other):
            close[one].append(other)
            close[other].append(one)
    return close


def _bare(word: str) -> str:
    return word.lower().replace("_", "")


def _is_slip(one: str, other: str) -> bool:
    """One letter wrong, missing or swapped; but not as in `lockA`, `lock_b`, `lock2` or `locks`."""
    if _bare(one) == _bare(other):
        return True
    shorter, longer = sorted((one, other), key=len)
    head = _shared_start(one, other)
    tail = _shared_start(shorter[head:][::-1], longer[head:][::-1])
    lost, added = shorter[head : len(shorter) - tail], longer[head : len(longer) - tail]
    if not re.fullmatch("[a-z]+", lost + added) or len(added) > 2:
        return False
    if len(added) == 2:
        return added == lost[::-1]
    is_own_word = longer[head - 1 : head] in ("", "_") and not longer[head + 1 : head + 2].islower()
    is_ending = not tail and (added in "sdry" or len(longer) < _LONG)
    return not (is_own_word or is_ending or not head)


def _shared_start(one: str, other: str) -> int:
    differences = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
