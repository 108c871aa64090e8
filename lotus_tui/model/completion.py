"""The transitions of a safety property, whose ways to ERROR are listed only when asked for."""

from __future__ import annotations

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np

from lotus_tui.model.column import Column, Indices, Mask
from lotus_tui.model.errors import LimitError
from lotus_tui.model.transitions import Transitions

MAX_PROPERTY_TRANSITIONS = 50_000_000


class Completion(Transitions):
    """`listed`, then a transition to `error` for each of `alphabet` that a `live` state lacks.

    Those are as many as states times actions. Composition does without them; any other use of
    the columns makes them.
    """

    listed: Transitions
    alphabet: frozenset[str]
    live: Mask
    error: int

    def __init__(self, listed: Transitions, alphabet: frozenset[str], live: Mask, error: int):
        vars(self).update(listed=listed, alphabet=alphabet, live=live, error=error)

    def __getattr__(self, name: str) -> Any:
        if name not in ("source", "action", "target", "optional"):
            raise AttributeError(name)
        return vars(self).setdefault(name, getattr(self._whole, name))

    def __len__(self) -> int:
        return len(self.listed) + self.missing_count

    @cached_property
    def missing_count(self) -> int:
        listed = self.listed
        counts = self.live[listed.source] & listed.action.where(self.alphabet.__contains__)
        pairs = listed.source.astype(np.int64) * len(self._actions) + listed.action.codes
        return int(self.live.sum()) * len(self.alphabet) - len(np.unique(pairs[counts]))

    @cached_property
    def distinct_values(self) -> Transitions:
        return self.condensed(())

    def condensed(self, spelt_out: Collection[str]) -> Transitions:
        """With one loop at `error` for each action, in place of the ways there, but for these."""
        codes = np.flatnonzero([action in self.alphabet for action in self._actions])
        error = np.full(len(codes), self.error)
        loops = Transitions(error, Column(codes, self._actions), error)
        return self._with_missing(spelt_out).append(loops)

    def lacking(self, action: str) -> Indices:
        """The states in which `action` leads to `error` unlisted."""
        lacks = self.live & (action in self.alphabet)
        if (code := self._codes.get(action)) is not None:
            lacks[self.listed.source[self.listed.action.codes == code]] = False
        return np.flatnonzero(lacks)

    def with_columns(self, **columns: Any) -> Transitions:
        return self._whole.with_columns(**columns)

    @cached_property
    def _actions(self) -> tuple[str, ...]:
        known = self.listed.action.values
        return (*known, *sorted(self.alphabet.difference(known)))

    @cached_property
    def _codes(self) -> dict[str, int]:
        return {action: code for code, action in enumerate(self._actions)}

    @cached_property
    def _whole(self) -> Transitions:
        return self._with_missing(self.alphabet)

    def _with_missing(self, actions: Collection[str]) -> Transitions:
        codes = np.flatnonzero(
            [each in actions and each in self.alphabet for each in self._actions]
        )
        if len(self.live) * len(codes) > MAX_PROPERTY_TRANSITIONS:
            raise LimitError(
                f"on its own, this property would have more than {MAX_PROPERTY_TRANSITIONS:,} "
                "transitions, which is the limit; compose it with what it is about"
            )
        column_of = np.full(len(self._actions), len(codes))
        column_of[codes] = np.arange(len(codes))
        # The last column takes the actions that were not asked for.
        missing = np.repeat(self.live[:, None], len(codes) + 1, axis=1)
        missing[self.listed.source, column_of[self.listed.action.codes]] = missing[:, -1] = False
        source, columns = np.nonzero(missing)
        error = np.broadcast_to(np.int32(self.error), len(source))
        return self.listed.append(Transitions(source, Column(codes[columns], self._actions), error))
