"""The labels of an exported model, which are all that its properties refer to."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from lotus_tui.formats.prism.labels import deadlocks, state_labels
from lotus_tui.formats.prism.spelling import Identifiers, comment
from lotus_tui.model.column import Mask
from lotus_tui.model.machine import Machine

STATE, LAST_ACTION = "s", "did"
"""The model's variables. The second is there only if a property asks about an action."""

_TERMS_IN_BRACKETS = 50


class Vocabulary:
    def __init__(self, machine: Machine, remembers: bool) -> None:
        self.remembered: dict[str, int] = {}
        """The value that `did` has just after each action that a property asks about."""
        self._identifiers = Identifiers()
        self._declared: dict[tuple[str, str], str] = {}
        self._built_in: dict[tuple[str, str], str] = {}
        # With `did`, one state is several of PRISM's, and its own labels miss some of them.
        if not remembers:
            initial = np.arange(machine.state_count) == machine.initial
            for name, members in ("init", initial), ("deadlock", deadlocks(machine)):
                self._built_in[name, _condition(members)] = name
        own = {label.name for label in machine.labels}
        for name, members in state_labels(machine).items():
            if name in own or name not in ("init", "deadlock"):
                self.states(name, members)

    def states(self, name: str, members: Mask) -> str:
        """A quoted label for these states, as like `name` as can be."""
        return self._label(name, _condition(members), "state")

    def just_did(self, action: str) -> str:
        value = self.remembered.setdefault(action, len(self.remembered) + 1)
        return self._label(f"did {action}", f"{LAST_ACTION}={value}", "did")

    def _label(self, name: str, condition: str, prefix: str) -> str:
        key = name, condition
        if key not in self._built_in and key not in self._declared:
            self._declared[key] = self._identifiers.fresh(name, prefix)
        return f'"{self._built_in.get(key) or self._declared[key]}"'

    def declarations(self) -> Iterator[str]:
        for (name, condition), word in self._declared.items():
            yield f'label "{word}" = {condition};{"" if word == name else f" {comment(name)}"}\n'


def _condition(members: Mask) -> str:
    edges = np.flatnonzero(np.diff(members, prepend=False, append=False)).reshape(-1, 2)
    terms = [
        f"{STATE}={first}" if end == first + 1 else f"({STATE}>={first} & {STATE}<={end - 1})"
        for first, end in edges.tolist()
    ]
    # One long chain of `|` would make an expression too deep for a recursive parser.
    while len(terms) > _TERMS_IN_BRACKETS:
        starts = range(0, len(terms), _TERMS_IN_BRACKETS)
        terms = [f"({' | '.join(terms[at : at + _TERMS_IN_BRACKETS])})" for at in starts]
    return " | ".join(terms) or "false"
