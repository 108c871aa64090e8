"""The parsers of FSP, and the words in which they speak of a mistake."""

from __future__ import annotations

from pathlib import Path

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
_HINTS = {
    r"(?:/|(?<=/))\*(?!(?s:.*?)\*/)": "this comment is never closed; end it with */",
    r"[^\x00-\x7f]": "this character can only be used in a comment",
    rf"(?:{_RESERVED})\s*->": "this word is reserved, so it cannot name an action",
    r"ltl_property\b": "ltl_property is not part of FSP; write assert",
    r"(?<![^\n])(?!(?:else|then)\b)[a-z]\w*\s*=(?!=)": (
        "the name of a process starts with an upper-case letter"
    ),
}

PROGRAM = Grammar(_PATH, _DESCRIBED, _HINTS, "a definition, such as P = (a -> P).")
FORMULA = Grammar(
    _PATH,
    {**_DESCRIBED, "LOWER": "an action", "UPPER": "a fluent", "AND": "'&&'", "UNTIL": "U, W"},
    {},
    "a formula, such as [](ask -> <>answer)",
    start="formula",
)
