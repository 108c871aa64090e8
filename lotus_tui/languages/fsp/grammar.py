"""The parsers of FSP, and the words in which they speak of a mistake."""

from __future__ import annotations

from pathlib import Path

from lark import UnexpectedInput

from lotus_tui.model.grammar import Grammar

_RESERVED = (
    "const|property|range|if|then|else|forall|exists|when|set|progress|menu|animation|actions|"
    "controls|deterministic|minimal|compose|target|import|assert|fluent|rigid|constraint|initially"
)
RESERVED = frozenset(_RESERVED.split("|"))

_PATH = Path(__file__).with_name("fsp.lark")
_OPERATORS = ["STAR", "PERCENT", "CIRCUMFLEX", "AMPERSAND", "EQUALITY", "ORDERING"]
# Possible in so many places that naming them would bury what is really missing.
_UNMENTIONED = [
    *["PLUS", "MINUS", "BACKSLASH", "AT", "HASH", "QUOTE", "SEMICOLON", "JOIN", "SCENES"],
    *["LEFT_SHIFT", "RIGHT_SHIFT", "LSQB", "STRING", "AND", "NEXT", "UNTIL", "RIGID", "BANG"],
]
_DESCRIBED = {
    "UPPER": "an upper-case name",
    "LOWER": "a lower-case name",
    "NUMBER": "a number",
    **dict.fromkeys(_OPERATORS, "an operator"),
    **dict.fromkeys(_UNMENTIONED, ""),
}
_LABEL_STARTS = {"'{'", "a lower-case name", "an upper-case name"}
_HINTS = {
    r"(?:/|(?<=/))\*(?!(?s:.*?)\*/)": "this comment is never closed; end it with */",
    r"[^\x00-\x7f]": "this character can only be used in a comment",
    r"(?:(?<=\bif-)|(?<=\bif -)|(?<=\bwhen-)|(?<=\bwhen -))>": "if and when cannot name actions",
    rf"(?:{_RESERVED})\s*->": "this word is reserved, so it cannot name an action",
    r"ltl_property\b": "ltl_property is not part of FSP; write assert",
    r"(?<![^\n])(?!(?:else|then)\b)[a-z]\w*\s*=(?!=)": (
        "the name of a process starts with an upper-case letter"
    ),
}

# Where all of the first are expected, they and the second are summed up as the third.
_SUMMARIES = [
    ({"an operator"}, {"'/'", "'<'", "'>'", "'|'", "'||'"}, "an operator"),
    ({"a number", "'('"}, {"a lower-case name", "an upper-case name"}, "a value"),
    ({"'[]'"}, {"'('", "'<>'", "'exists'", "'forall'", *_LABEL_STARTS}, "a formula"),
    ({"'if'", "'forall'"}, {"'('", *_LABEL_STARTS}, "a process"),
    (_LABEL_STARTS, {"a number"}, "an action"),
]


class _FspGrammar(Grammar):
    def _expected(self, fault: UnexpectedInput) -> list[str]:
        expected = set(super()._expected(fault))
        for needed, covered, summary in _SUMMARIES:
            if needed <= expected:
                expected = expected - needed - covered | {summary}
        return sorted(expected or {"';'"})


PROGRAM = _FspGrammar(_PATH, _DESCRIBED, _HINTS, "a new definition")
FORMULA = _FspGrammar(
    _PATH,
    {**_DESCRIBED, "AND": "'&&'", "UNTIL": "'U'"},
    {r"(?<=\b[GF] )|(?<=\b[GF])\(": "write [] for G (always) and <> for F (eventually)"},
    "a formula, such as [](ask -> <>answer)",
    start="formula",
)
