"""The parser of guards and actions, which also tells a statement from a plain name."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from lark import Tree

from lotus_tui.model.errors import InputError, LimitError
from lotus_tui.model.grammar import Grammar, Node
from lotus_tui.runtime.values import QUOTED

MAX_NESTING = 50

_DESCRIBED = {
    **dict.fromkeys(["NAME", "NUMBER", "STRING"], "a value"),
    **dict.fromkeys(["OR", "AND", "SAME", "EQUALS", "ORDER", "TIMES", "QMARK"], "an operator"),
    **dict.fromkeys(["UPDATE", "STEP"], "an operator"),
    **dict.fromkeys(["SIGN", "NOT", "LPAR"], ""),
}
_HINTS = {
    rf"""(?!{QUOTED})["']""": "a string has no closing quote",
    r"\+\+|--": "++ and -- stand alone, as in x++; y = x",
    r"&(?!&)|and\b": "write && for 'and'",
    r"\|(?!\|)|or\b": "write || for 'or'",
    r"[\[.](?!\d*$)": "there are no arrays or fields, only plain variables",
    r"\A\d": "only a variable can be given a value",
    r"(?<=\Avar )|(?<=\Alet )|(?<=\Aconst )": "a variable needs no declaring; write x = 1",
    r":=": "write = for :=",
}
_GUARD, _STATEMENT = (
    Grammar(Path(__file__).with_name("language.lark"), _DESCRIBED, _HINTS, "a value", start)
    for start in ("guard", "statement")
)

_PIECE = re.compile(rf"(?:{QUOTED}|[^;])+")
# UML's `event / effect`, where the effect may stand in braces.
_EFFECT = re.compile(
    rf"(?s)(?:{QUOTED}|\([^()]*+\)|[^/;])*+/\s*+(?:\{{(?P<braced>.*)\}}|(?P<effect>.*))"
)
_TARGET = r"[\w$\u0300-\u036f][\w$\u0300-\u036f.\[\]]*"
# Arrows and dashes inside a label (`a=>b`, `a-->b`, `a--b`) are no sign of a statement.
_MEANT_AS_STATEMENT = re.compile(
    rf"""(?:print|read) \s* \(
       | (?:\+\+|--) \s* {_TARGET} (?!.*(?:\+\+|--)$)
       | (?:(?:var|let|const)\s+)? {_TARGET} \s* (?: [-+*/%:]?=(?![=>]) | (?:\+\+|--)(?![-\w>]) )
    """,
    re.VERBOSE,
)


@dataclass(frozen=True)
class _Line:
    text: str

    def error(self, message: str, line: int, column: int) -> InputError:
        return InputError(message)


def guard_tree(guard: str) -> Node:
    return _shallow(_GUARD.parse(_Line(guard)))


def statement_trees(action: str) -> list[Node]:
    """The statements between the `;`s of a label. Plain names are left out: they just happen."""
    if not _MEANT_AS_STATEMENT.match(action.strip()) and (uml := _EFFECT.fullmatch(action.strip())):
        action = uml["braced"] or uml["effect"] or ""
    pieces = (piece.strip() for piece in _PIECE.findall(action))
    statements = filter(_MEANT_AS_STATEMENT.match, pieces)
    return [_shallow(_STATEMENT.parse(_Line(statement))) for statement in statements]


def subtrees(node: Node) -> list[Node]:
    return [child for child in node.children if isinstance(child, Tree)]


def _shallow(tree: Node) -> Node:
    """The parser does not recurse, but the interpreter does."""
    level = subtrees(tree)
    for _ in range(MAX_NESTING + 1):
        level = [child for node in level for child in subtrees(node)]
        if not level:
            return tree
    raise LimitError(f"operators and brackets nest more than {MAX_NESTING} deep, the limit")
