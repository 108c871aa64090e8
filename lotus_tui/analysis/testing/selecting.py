"""Making a suite smaller, by likeness or by probability."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import partial
from math import ceil, inf, log

import numpy as np
from numpy.typing import NDArray

from lotus_tui.analysis.testing import limits
from lotus_tui.analysis.testing.chances import probability_of
from lotus_tui.model.errors import InputError, suggestion
from lotus_tui.model.probability import parse_number, parse_probability
from lotus_tui.model.run import Run

Selector = Callable[[list[Run]], list[Run]]
SELECTORS = ("similarity", "weighted-similarity", "most-probable", "min-probability")
_PAIRS_AT_ONCE = 4096


def selector(name: str, keep: str | None) -> Selector:
    """Made before the tests are, so that a slip in `keep` is refused at once."""
    match name:
        case "similarity" | "weighted-similarity":
            share = _share(keep or "50%")
            return partial(_least_alike, share=share, weighted=name != "similarity")
        case "most-probable":
            count = _count(keep or "1")
            return lambda tests: sorted(tests, key=_chance, reverse=True)[:count]
        case "min-probability":
            least = parse_probability(keep or "15%")
            return lambda tests: [test for test in tests if _chance(test) >= least]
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


def _chance(test: Run) -> Fraction:
    return probability_of(test) or Fraction(0)


def _least_alike(tests: list[Run], share: Fraction, weighted: bool) -> list[Run]:
    """Of the two most alike, drops the shorter (or the less probable), again and again."""
    wanted = ceil(share * len(tests))
    if wanted == len(tests):
        return tests
    advice = "narrow them with --purpose or --bound"
    limits.check(len(tests), limits.MAX_COMPARED, "tests to compare", advice)
    worth = np.array([_log(_chance(test)) if weighted else len(test.steps) for test in tests])
    first, second = np.triu_indices(len(tests), 1)
    likeness = _likeness(tests)[first, second]
    weaker = np.where(worth[first] < worth[second], first, second)
    if weighted:
        # In logarithms, as the chance of a long test is too small for a float.
        likeness = np.log(np.maximum(likeness, np.finfo(float).tiny)) - worth[weaker]
    order = np.lexsort((worth[weaker], -likeness))
    kept, left = np.ones(len(tests), bool), len(tests)
    for start in range(0, len(order), _PAIRS_AT_ONCE):
        pairs = order[start : start + _PAIRS_AT_ONCE]
        for pair in pairs[kept[first[pairs]] & kept[second[pairs]]]:
            if left > wanted and kept[first[pair]] and kept[second[pair]]:
                kept[weaker[pair]] = False
                left -= 1
        if left == wanted:
            break
    return [test for test, is_kept in zip(tests, kept, strict=True) if is_kept]


def _likeness(tests: list[Run]) -> NDArray[np.float64]:
    """The transitions that two tests share, over the mean number that each has."""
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
