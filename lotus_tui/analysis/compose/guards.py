"""The guards of synchronised transitions, conjoined. Guards are text here: none is evaluated."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from lotus_tui.model.column import Column, Indices

UNGUARDED = 0

_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|&&|\|\||->|=>|\w+|.""", re.DOTALL)
_LOOSER_THAN_AND = frozenset({"||", "or", "?", "if", "->", "=>", ","})
_DEPTH_CHANGE = {"(": 1, "[": 1, "{": 1, ")": -1, "]": -1, "}": -1}


def conjoin(guards: Sequence[str]) -> str:
    """`a && b`, with each term once, and parentheses only where they are needed."""
    distinct = list(dict.fromkeys(guards))
    if len(distinct) == 1:
        return distinct[0]
    return " && ".join(dict.fromkeys(term for guard in distinct for term in _terms(guard)))


def _terms(guard: str) -> list[str]:
    """`guard` cut at each `&&` outside brackets; whole if a looser operator is outside too."""
    terms, depth = [""], 0
    for token in _TOKEN.findall(guard):
        depth += _DEPTH_CHANGE.get(token, 0)
        if depth == 0 and token in _LOOSER_THAN_AND:
            return [f"({guard.strip()})"]
        if depth == 0 and token == "&&":
            terms.append("")
        else:
            terms[-1] += token
    return [term.strip() for term in terms]


class Conjunctions:
    """Codes for sets of the components' guards. They become text only at the end."""

    def __init__(self) -> None:
        self._members: list[frozenset[tuple[int, str]]] = [frozenset()]
        self._codes = {self._members[UNGUARDED]: UNGUARDED}

    def codes(self, component: int, guards: Column[str]) -> Indices:
        """The code of each of a component's own guards."""
        own = [
            self._code(frozenset({(component, text)})) if text.strip() else UNGUARDED
            for text in guards.values
        ]
        return np.array(own, np.int32)[guards.codes]

    def both(self, first: int, second: int) -> int:
        if first == UNGUARDED or second == UNGUARDED:
            return first + second
        return self._code(self._members[first] | self._members[second])

    def both_of_each(self, firsts: Indices, seconds: Indices) -> Indices:
        known = len(self._members)
        pairs, pair_of = np.unique(firsts.astype(np.int64) * known + seconds, return_inverse=True)
        codes = [self.both(*divmod(pair, known)) for pair in pairs.tolist()]
        return np.array(codes, np.int32)[pair_of]

    def column(self, codes: Indices) -> Column[str]:
        """The guards as text, in the components' order. Equal texts share a code."""
        return Column.of(map(self.text, range(len(self._members)))).take(codes)

    def text(self, code: int) -> str:
        return conjoin([text for _, text in sorted(self._members[code])])

    def _code(self, members: frozenset[tuple[int, str]]) -> int:
        if members not in self._codes:
            self._codes[members] = len(self._members)
            self._members.append(members)
        return self._codes[members]
