"""The syntax tree of PRISM's expressions, and the parser of one that stands alone."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from lark import Tree

from lotus_tui.model.errors import InputError, Readable, error_at
from lotus_tui.model.grammar import Grammar, Node, end_of, start_of, tokens_of
from lotus_tui.model.probability import parse_number

MAX_NESTING = 100

RULES = Path(__file__).with_name("expression.lark")
_OPERATORS = """QMARK VBAR AMPERSAND EQUAL LESSTHAN MORETHAN PLUS STAR SLASH CIRCUMFLEX
IMPLIES IFF UNEQUAL AT_MOST AT_LEAST"""
_VALUES = "NUMBER NAME TRUE FALSE FUNC MIN MAX FLOOR CEIL ROUND POW MOD LOG"
DESCRIBED = {
    **dict.fromkeys(_OPERATORS.split(), "an operator"),
    **dict.fromkeys(_VALUES.split(), "a value"),
    **dict.fromkeys(["MINUS", "BANG"], ""),
    "NAME": "a name",
    "QUOTED": 'a "name" in double quotes',
}
HINTS = {
    r'"(?!(?:[^"\\]|\\[\s\S])*")': "this name has no closing quote",
    r"(?<=&)&|(?<=\|)\|": "write a single & for 'and' and a single | for 'or'",
    r"(?<==)=": "write a single = to compare",
}
_GRAMMAR = Grammar(RULES, DESCRIBED, HINTS, "a number, a name or an operator", "expression")


class Place(NamedTuple):
    source: Readable
    start: int
    end: int

    def error(self, message: str) -> InputError:
        return error_at(self.source, self.start, message)

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]


class Expression(NamedTuple):
    """The kind says what `value` is.

    `value`: a number or a boolean. `name`, `label`, `did`: the word. `query`: a nested query.
    `call`: a function, `!`, `-` or `?`. `chain`: the operators between the parts, from the left.
    """

    kind: str
    value: Any
    place: Place
    parts: tuple[Expression, ...] = ()

    def walk(self) -> Iterator[Expression]:
        yield self
        for part in self.parts:
            yield from part.walk()

    @property
    def is_logic(self) -> bool:
        """Whether it is a negation, joins conditions, or only brackets its part."""
        if self.kind == "chain":
            return set(self.value) <= {"&", "|", "=>", "<=>"}
        return self.kind == "call" and self.value == "!"

    def names(self) -> list[str]:
        return [each.value for each in self.walk() if each.kind == "name"]


class Typed(NamedTuple):
    """Text that is in no file. An error shows it under the name `what`."""

    text: str
    what: str

    def error(self, message: str, line: int, column: int) -> InputError:
        shown = self.text.split("\n")[line - 1]
        return InputError(message, file=self.what, line=line, column=column, source_line=shown)


def quoted(name: str) -> str:
    r"""`name` as a query writes it: in double quotes, with `\"`, `\\` and `\n` for those three."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", name).replace("\n", r"\n") + '"'


def unquoted(written: str) -> str:
    return re.sub(r'\\(["\\n])', lambda found: found[1].replace("n", "\n"), written[1:-1])


@lru_cache(maxsize=4096)
def parse_expression(text: str) -> Expression:
    typed = Typed(text, "expression")
    return expression_of(_GRAMMAR.parse(typed), typed)


def branches(node: Node) -> list[Node]:
    return [child for child in node.children if isinstance(child, Tree)]


def place_of(node: Node, source: Readable) -> Place:
    return Place(source, start_of(node), end_of(node))


def expression_of(
    node: Node,
    source: Readable,
    nested: Callable[[Node, int], object] | None = None,
    depth: int = 0,
) -> Expression:
    """The expression of a parse tree. `nested` reads a query inside it, given its depth."""
    place, word = place_of(node, source), "".join(tokens_of(node)[:1])
    if depth > MAX_NESTING:
        raise place.error(f"this nests more than {MAX_NESTING} deep, which is the limit")
    match node.data:
        case "number":
            return Expression("value", _number(word, place), place)
        case "truth":
            return Expression("value", word == "true", place)
        case "name":
            return Expression("name", unicodedata.normalize("NFC", word), place)
        case "label" | "did":
            (name,) = tokens_of(node, "QUOTED")
            place = Place(source, start_of(name), end_of(name))
            return Expression(str(node.data), unquoted(name), place)
        case "query" if nested:
            return Expression("query", nested(node, depth + 3), place)
    operands = [each for each in branches(node) if each.data != "function"]
    parts = tuple(expression_of(each, source, nested, depth + 1) for each in operands)
    match node.data:
        case "brackets":
            return Expression("chain", (), place, parts)
        case "unary" | "choice":
            return Expression("call", str(tokens_of(node)[0]), place, parts)
        case "call":
            return Expression("call", str(branches(node)[0].children[0]), place, parts)
    return Expression("chain", tuple(map(str, tokens_of(node))), place, parts)


def _number(word: str, place: Place) -> int | Fraction:
    number = parse_number(word)
    if number is None:
        raise place.error("expected a number such as 0.25, 1/4 or 25%")
    return int(number) if number.denominator == 1 else number
