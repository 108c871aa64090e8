"""Selects tests from a suite: by similarity, by probability, or by a test purpose.

A purpose is a pattern such as `a,*,!b&ACCEPT`, matched against a whole test.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from math import ceil, inf, log

import numpy as np
from numpy.typing import NDArray

from lotus_tui.analysis.testing import limits
from lotus_tui.analysis.testing.probabilities import probability_of
from lotus_tui.model.errors import InputError, suggestion
from lotus_tui.model.machine import TAU, Machine
from lotus_tui.model.probability import parse_number, parse_probability
from lotus_tui.model.run import Run

Selector = Callable[[list[Run]], list[Run]]
SELECTORS = ("similarity", "weighted-similarity", "most-probable", "min-probability")
_PAIR_BATCH = 4096


def selector(name: str, keep: str | None) -> Selector:
    """Made before the tests are, so that a slip in `keep` is refused at once."""
    match name:
        case "similarity" | "weighted-similarity":
            share = _share(keep or "50%")
            return partial(_least_alike, share=share, weighted=name != "similarity")
        case "most-probable":
            count = _count(keep or "1")
            return lambda tests: sorted(tests, key=_probability, reverse=True)[:count]
        case "min-probability":
            least = parse_probability(keep or "15%")
            return lambda tests: [test for test in tests if _probability(test) >= least]
    raise InputError(f"there is no selection {name!r}; {suggestion(name, SELECTORS)}")


def _share(text: str) -> Fraction:
    value = parse_number(text)
    if value and value >= 1 and "%" not in text:
        value /= 100
    if not value or value > 1:
        raise InputError(f"--keep {text} is not a percentage; write one up to 100, such as 50")
    return value


def _count(text: str) -> int:
    value = parse_number(text)
    if not value or value.denominator != 1 or "%" in text:
        raise InputError(f"--keep {text} is not a number of tests; write one such as 3")
    return int(value)


def _probability(test: Run) -> Fraction:
    return probability_of(test) or Fraction(0)


def _least_alike(tests: list[Run], share: Fraction, weighted: bool) -> list[Run]:
    """Of the two most alike, drops the shorter (or the less probable), again and again."""
    wanted = ceil(share * len(tests))
    if wanted == len(tests):
        return tests
    advice = "narrow them with --purpose or --bound"
    limits.check(len(tests), limits.MAX_COMPARED, "tests to compare", advice)
    worth = np.array([_log(_probability(test)) if weighted else len(test.steps) for test in tests])
    first, second = np.triu_indices(len(tests), 1)
    similarity = _similarity(tests)[first, second]
    weaker = np.where(worth[first] < worth[second], first, second)
    if weighted:
        # In logarithms, as the chance of a long test is too small for a float.
        similarity = np.log(np.maximum(similarity, np.finfo(float).tiny)) - worth[weaker]
    order = np.lexsort((worth[weaker], -similarity))
    kept, left = np.ones(len(tests), bool), len(tests)
    for start in range(0, len(order), _PAIR_BATCH):
        pairs = order[start : start + _PAIR_BATCH]
        for pair in pairs[kept[first[pairs]] & kept[second[pairs]]]:
            if left > wanted and kept[first[pair]] and kept[second[pair]]:
                kept[weaker[pair]] = False
                left -= 1
        if left == wanted:
            break
    return [test for test, is_kept in zip(tests, kept, strict=True) if is_kept]


def _similarity(tests: list[Run]) -> NDArray[np.float64]:
    """Dice's coefficient of each two tests' sets of transitions."""
    from scipy.sparse import csr_array

    used = [np.unique(np.array(test.steps, np.int64)) for test in tests]
    sizes = np.array([len(steps) for steps in used])
    starts = np.concatenate([[0], np.cumsum(sizes)])
    uses = csr_array((np.ones(starts[-1]), np.concatenate(used), starts))
    shared: NDArray[np.float64] = (uses @ uses.T).toarray()
    shared /= np.add.outer(sizes, sizes) / 2
    return shared


def _log(chance: Fraction) -> float:
    return log(chance.numerator) - log(chance.denominator) if chance else -inf


_VERDICT = re.compile(r"&\s*(accept|reject)\s*$", re.IGNORECASE)


@dataclass(frozen=True)
class Purpose:
    """A shift-and matcher: bit `i` stands for having matched `i` of the pattern's single steps."""

    accepts: bool
    length: int
    stars: int
    """The places where any steps may pass."""
    advances: dict[str, int]
    """For each action, the places that it moves on from."""

    def matches(self, trace: Iterable[str]) -> bool:
        places = 1
        for action in trace:
            places = (places & self.advances[action]) << 1 | places & self.stars
            if not places:
                return False
        return bool(places >> self.length)


def parse_purpose(text: str, machine: Machine) -> Purpose:
    verdict = _VERDICT.search(text)
    advances = dict.fromkeys(machine.actions.used(), 0)
    labels = {action.strip() or TAU for action in advances}
    length = stars = 0
    for word in _words(text[: verdict.start()] if verdict else text, labels):
        if word == "*":
            stars |= 1 << length
            continue
        if not word:
            raise InputError(f"the purpose {text!r} has an empty step; write one such as a,*,!b")
        negated = word.startswith("!") and word not in labels
        named = _labels_called(word[1:].strip() if negated else word, labels, machine)
        for action in advances:
            if ((action.strip() or TAU) in named) != negated:
                advances[action] |= 1 << length
        length += 1
    return Purpose(not verdict or verdict[1].lower() == "accept", length, stars, advances)


def serves(purposes: Sequence[Purpose], trace: Sequence[str]) -> bool:
    """It matches one of the accepting purposes, if there are any, and no rejecting one."""
    accepted = [purpose.matches(trace) for purpose in purposes if purpose.accepts]
    rejected = any(purpose.matches(trace) for purpose in purposes if not purpose.accepts)
    return not rejected and (not accepted or any(accepted))


def _words(pattern: str, labels: set[str]) -> Iterator[str]:
    """Split at commas, except those inside a label such as `pay(1,2)`."""
    with_commas = {label.casefold() for label in labels if "," in label}
    longest = max((label.count(",") + 1 for label in with_commas), default=1)
    pieces = pattern.split(",")
    while pieces:
        spans = range(min(len(pieces), longest), 1, -1)
        joined = ((span, ",".join(pieces[:span]).strip().removeprefix("!")) for span in spans)
        span = next((span for span, word in joined if word.casefold() in with_commas), 1)
        yield ",".join(pieces[:span]).strip()
        del pieces[:span]


def _labels_called(word: str, labels: set[str], machine: Machine) -> set[str]:
    """Case matters only where it tells two labels apart."""
    named = {word} & labels or {label for label in labels if label.casefold() == word.casefold()}
    if not named:
        hint = suggestion(word, sorted(labels))
        if "&" in word:
            hint = "a purpose may end in &ACCEPT or &REJECT"
        raise InputError(f"{machine.name} has no action {word!r}; {hint}")
    return named
