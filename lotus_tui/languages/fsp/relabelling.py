"""Expands the prefixes that relabelling and hiding name into the whole actions that they match."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from lotus_tui.analysis.operators import dotted_prefixes, matching
from lotus_tui.languages.fsp import syntax
from lotus_tui.languages.fsp.arithmetic import Scope
from lotus_tui.languages.fsp.evaluation import MAX_VALUES, Evaluator
from lotus_tui.model.errors import LimitError

Renames: TypeAlias = Mapping[str, Sequence[str]]
"""The new names of each old one."""


class Use(NamedTuple):
    """An operator as it was once applied, kept so that hints can tell if it ever matches."""

    operator: syntax.Pairs | syntax.Selection
    alphabet: frozenset[str]
    scope: Scope


def prefix_renames(pairs: syntax.Pairs, evaluator: Evaluator, scope: Scope) -> Renames:
    renames: dict[str, dict[str, None]] = {}
    for count, (_, old, new) in enumerate(each_pair(pairs, evaluator, scope)):
        if count > MAX_VALUES:
            raise LimitError(f"this relabels more than {MAX_VALUES:,} actions, which is the limit")
        renames.setdefault(old, {})[new] = None
    return {old: list(new) for old, new in renames.items()}


def each_pair(
    pairs: syntax.Pairs, evaluator: Evaluator, scope: Scope
) -> Iterator[tuple[syntax.Label, str, str]]:
    """The old name as it is written, and each old and new name that the pair stands for."""
    for pair in pairs:
        if isinstance(pair, syntax.Pair):
            for new, bound in evaluator.expand(pair.new, scope):
                yield from ((pair.old, old, new) for old in evaluator.labels(pair.old, bound))
        else:
            for _, bound in evaluator.expand(pair.indices, scope):
                yield from each_pair(pair.pairs, evaluator, bound)


def whole_renames(by_prefix: Renames, alphabet: Iterable[str]) -> Renames:
    return {
        action: [new + action[len(old) :] for new in by_prefix[old]]
        for action in alphabet
        if (old := _longest_prefix(action, by_prefix))
    }


def selected(
    selection: syntax.Selection | None, alphabet: frozenset[str], evaluator: Evaluator, scope: Scope
) -> frozenset[str]:
    """The actions that the operator acts on: for `@`, those outside its set."""
    if selection is None:
        return frozenset()
    named = matching(alphabet, evaluator.labels(selection.labels, scope))
    return alphabet - named if selection.operator == "@" else named


def _longest_prefix(action: str, prefixes: Container[str]) -> str:
    return next((prefix for prefix in dotted_prefixes(action) if prefix in prefixes), "")
