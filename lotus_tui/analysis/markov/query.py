"""The parser and syntax tree of PCTL queries."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from pathlib import Path

from lark import Token, Tree

from lotus_tui.model.errors import InputError, error_at
from lotus_tui.model.grammar import Grammar, Node
from lotus_tui.model.probability import parse_number

MAX_STEPS = 1_000_000_000
MAX_NESTING = 100

_GRAMMAR = Grammar(
    Path(__file__).with_name("query.lark"),
    {"NAME": 'a "name" in double quotes', "NUMBER": "a number"},
    {
        r'"(?!(?:[^"\\]|\\[\s\S])*")': "this name has no closing quote",
        r"'": 'names go in double quotes, as in "done"',
        r"\AR": 'there are no rewards; T=? [ F "done" ] is the expected number of steps',
        r"(?<=&)&|(?<=\|)\|": "write a single & for 'and' and a single | for 'or'",
        r"(?<!\A)[PS]\s*[<>=]": "one query cannot stand inside another",
    },
    'F, G, X, or a condition such as a "name" in double quotes',
)


@dataclass(frozen=True)
class Formula:
    """A condition on a state: name, did, true, false, not, both, either or implies."""

    kind: str
    parts: tuple[Formula, ...] = ()
    word: str = ""
    offset: int = 0

    def actions(self) -> Iterator[Formula]:
        """Each `did()` in it."""
        if self.kind == "did":
            yield self
        for part in self.parts:
            yield from part.actions()


@dataclass(frozen=True)
class Bound:
    relation: str
    limit: Fraction


@dataclass(frozen=True)
class Query:
    text: str
    measure: str
    """`next`, `until` (which F is too), `always`, `long_run` or `arrival` (expected steps)."""
    goal: Formula
    constraint: Formula
    """What stands before U; otherwise true."""
    steps: int | None
    bound: Bound | None

    def error_in(self, part: Formula, message: str) -> InputError:
        return error_at(_Typed(self.text), part.offset, message)


@dataclass(frozen=True)
class _Typed:
    text: str

    def error(self, message: str, line: int, column: int) -> InputError:
        shown = self.text.split("\n")[line - 1]
        return InputError(message, file="query", line=line, column=column, source_line=shown)

    def error_on(self, token: Token, message: str) -> InputError:
        return error_at(self, token.start_pos or 0, message)


def quoted(name: str) -> str:
    r"""`name` as a query writes it: in double quotes, with `\"`, `\\` and `\n` for those three."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", name).replace("\n", r"\n") + '"'


def _unquoted(written: str) -> str:
    return re.sub(r'\\(["\\n])', lambda found: found[1].replace("n", "\n"), written[1:-1])


@lru_cache(maxsize=256)
def parse_query(text: str) -> Query:
    typed = _Typed(text)
    question, body = _branches(_GRAMMAR.parse(typed))
    within = [node for node in _branches(body) if node.data == "within"]
    *before, goal = (_formula(typed, node) for node in _branches(body) if node.data != "within")
    measure = "until" if body.data == "eventually" else str(body.data)
    return Query(
        text,
        measure,
        goal,
        constraint=before[0] if before else Formula("true"),
        steps=_steps(typed, *_tokens(within[0])) if within else None,
        bound=_bound(typed, measure, *_tokens(question)),
    )


def _bound(typed: _Typed, measure: str, relation: Token, written: Token) -> Bound | None:
    if written == "?":
        return None
    limit = parse_number(written)
    if limit is None:
        raise typed.error_on(written, "expected a number such as 0.25, 1/4 or 25%")
    if limit > 1 and measure != "arrival":
        raise typed.error_on(written, f"expected a probability from 0 to 1, not {written[:40]}")
    return Bound(str(relation), limit)


def _steps(typed: _Typed, relation: Token, written: Token) -> int:
    number = parse_number(written)
    # A comma is more likely to mark thousands here than decimals.
    if number is None or number.denominator != 1 or not set(written).isdisjoint(",%"):
        raise typed.error_on(written, "expected a whole number of steps, in digits alone")
    steps = int(number) - int(relation == "<")
    if steps < 0:
        raise typed.error_on(written, "no run has fewer than 0 steps; write <=0 for none")
    if steps > MAX_STEPS:
        raise typed.error_on(written, f"the limit is {MAX_STEPS:,} steps; leave the bound out")
    return steps


def _formula(typed: _Typed, node: Node, depth: int = 0) -> Formula:
    if depth > MAX_NESTING:
        raise InputError(f"the query nests more than {MAX_NESTING} deep, which is the limit")
    if node.data in ("name", "did"):
        (name,) = (token for token in _tokens(node) if token.type == "NAME")
        return Formula(str(node.data), word=_unquoted(name), offset=name.start_pos or 0)
    parts = tuple(_formula(typed, branch, depth + 1) for branch in _branches(node))
    return parts[0] if node.data == "bracketed" else Formula(str(node.data), parts)


def _branches(node: Node) -> list[Node]:
    return [child for child in node.children if isinstance(child, Tree)]


def _tokens(node: Node) -> list[Token]:
    return [child for child in node.children if isinstance(child, Token)]
