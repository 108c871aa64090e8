"""The least that local processes will add to a machine, counted without building them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

from lotus_tui.languages.fsp import syntax
from lotus_tui.languages.fsp.evaluation import Evaluator, Scope
from lotus_tui.model.errors import InputError

Local: TypeAlias = tuple[int, syntax.Body, Scope]
"""The node of a local process, its body, and the values of its indices."""

_SAMPLES = 31


def least_size(body: syntax.Body, scope: Scope, evaluator: Evaluator) -> tuple[int, int]:
    """The states inside `body`, and its transitions. Never more than building it would make."""
    states = transitions = 0
    # A true mistake is met again, and reported, while building.
    with suppress(InputError):
        for branch in _open_branches(body, scope, evaluator):
            paths = _paths(branch, scope, evaluator)
            transitions += sum(paths)
            states += sum(paths[: len(branch.prefixes) - 1])
    return states, transitions


def likely_size(bodies: Sequence[Local], evaluator: Evaluator) -> tuple[int, int]:
    """A guess at the sum of `least_size`, from a few bodies spread over all of them."""
    sample = bodies[:: len(bodies) // _SAMPLES | 1]
    sizes = [least_size(body, scope, evaluator) for _, body, scope in sample]
    states, transitions = (
        sum(each) * len(bodies) // len(sample) for each in zip(*sizes, strict=True)
    )
    return states, transitions


def _open_branches(
    body: syntax.Body, scope: Scope, evaluator: Evaluator
) -> Iterator[syntax.Branch]:
    body = evaluator.decided(body, scope)
    for branch in body.branches if isinstance(body, syntax.Choice) else ():
        if branch.guard is None or evaluator.holds(branch.guard, scope):
            yield branch


def _paths(branch: syntax.Branch, scope: Scope, evaluator: Evaluator) -> list[int]:
    """How many paths pass each prefix, up to the first whose size depends on the path."""
    counts, paths = [], 1
    with suppress(InputError):
        for prefix in branch.prefixes:
            for part in prefix.parts:
                if isinstance(part, str):
                    continue
                paths *= evaluator.multiply_ranges((part,), scope)[0]
                # With its variable unknown, whatever depends on this part ends the count.
                if isinstance(part, syntax.Index) and part.variable in scope:
                    scope = {name: scope[name] for name in scope if name != part.variable}
            counts.append(paths)
    return counts
