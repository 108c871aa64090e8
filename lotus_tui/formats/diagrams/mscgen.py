"""mscgen, with the inline expressions of its Xù dialect."""

from __future__ import annotations

import re
from typing import NamedTuple

from lotus_tui.formats.chart_source import check_text
from lotus_tui.formats.diagrams.builder import NOWHERE, ChartBuilder, project_of
from lotus_tui.formats.pacing import no_collection, report
from lotus_tui.model.errors import InputError, suggestion
from lotus_tui.model.project import Project
from lotus_tui.model.source import Source

_TOKEN = re.compile(
    r"(?P<gap>\s+|(?:#|//).*|/\*(?s:.*?)(?:\*/|\Z))"
    r'|"(?P<string>(?s:\\.|[^"\\])*+)"'
    r"|(?P<spacer>\.\.\.|---|\|\|\|)"
    r"|(?P<both><<=>>|<<>>|<->|<=>|<:>|--|==|\.\.|::)"
    r"|(?P<right>=>>|->|=>|>>|:>|-[xX])"
    r"|(?P<left><<=|<-|<=|<<|<:|[xX]-(?![->xX]))"
    r"|(?P<word>[0-9]+\.[0-9]+|\w+)|(?P<sign>.)"
)
_TOKENS_A_TICK = 4096
_BOXES = ("box", "rbox", "abox", "note")
_EXPRESSIONS = "alt opt loop par break critical neg assert seq strict ignore consider exc ref else"


class Token(NamedTuple):
    kind: str
    text: str
    line: int
    column: int


@no_collection()
def read(source: Source) -> Project:
    check_text(source)
    return project_of(source, [_Parser(source).builder()])


def _tokens(source: Source) -> list[Token]:
    text = source.text
    tokens, line, line_start = [], 1, 0
    for number, found in enumerate(_TOKEN.finditer(text)):
        if number % _TOKENS_A_TICK == 0:
            report(source, found.start(), len(text))
        kind = str(found.lastgroup)
        if kind != "gap":
            tokens.append(Token(kind, found[kind], line, found.start() - line_start + 1))
        if "\n" in found[0]:
            line, line_start = line + found[0].count("\n"), text.rfind("\n", 0, found.end()) + 1
    return [*tokens, Token("end", "", line, len(text) - line_start + 1)]


class _Parser:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._waiting = _tokens(source)[::-1]
        self._builder = ChartBuilder(source)
        self._declared: list[str] = []

    def builder(self) -> ChartBuilder:
        if self._next.text.lower() not in ("msc", "xu"):
            raise self._expected("'msc {', which begins an mscgen chart")
        self._waiting.pop()
        self._need("{")
        self._body()
        if not self._builder.instances:
            raise self._source.error("there is no sequence diagram here: no entity or arc", 1, 1)
        if self._next.kind != "end" and not self._took(";"):
            self._builder.skip("what follows the chart's closing brace", self._next.line)
        return self._builder

    @property
    def _next(self) -> Token:
        return self._waiting[-1]

    def _expected(self, what: str) -> InputError:
        token = self._next
        met = "the end of the text" if token.kind == "end" else repr(token.text[:40])
        if token.kind == "sign" and token.text in "'\u2018\u201c":
            met += '; write "straight" double quotes'
        return self._source.error(f"expected {what}, not {met}", token.line, token.column)

    def _at(self, sign: str) -> bool:
        return self._next[:2] == ("sign", sign)

    def _took(self, sign: str) -> bool:
        return self._at(sign) and bool(self._waiting.pop())

    def _need(self, sign: str) -> None:
        if not self._took(sign):
            raise self._expected(repr(sign))

    def _name(self) -> str:
        if self._next.kind not in ("word", "string") and not self._at("*"):
            raise self._expected("a name")
        return self._waiting.pop().text

    def _body(self) -> None:
        while not self._took("}"):
            self._source.job.tick()
            self._statement()
            if not (self._took(",") or self._at("}")):
                self._need(";")

    def _statement(self) -> None:
        line = self._next.line
        if self._next.kind == "spacer":
            is_divider, label = self._waiting.pop().text == "---", self._label()
            if is_divider and self._builder.open_boxes:
                self._builder.divide("---", label, line)
            return
        left = self._name()
        word = self._next.text.lower() if self._next.kind == "word" else ""
        if self._took("="):
            value = self._name()
            if left.lower() == "title":
                self._builder.name = value
        elif self._next.kind in ("left", "right", "both"):
            self._arc(left, self._waiting.pop(), self._name(), self._label())
        elif word in _BOXES or word in _EXPRESSIONS.split():
            self._waiting.pop()
            self._name()
            self._box(word, self._label(), line)
        else:
            self._builder.instance(left)
            self._declared.append(left)
            self._label()

    def _label(self) -> str:
        attributes = {}
        if self._took("["):
            while not self._took("]"):
                key = self._name().lower()
                self._need("=")
                attributes[key] = self._name()
                self._took(",")
        return attributes.get("label", "").replace("\\n", " ").replace('\\"', '"')

    def _box(self, word: str, label: str, line: int) -> None:
        if self._took("{"):
            self._builder.open(word, label, line)
            self._body()
            self._builder.close(line)
        elif word not in _BOXES:
            self._builder.skip(f"the {word} {label!r}", line)

    def _arc(self, left: str, arrow: Token, right: str, label: str) -> None:
        builder, line = self._builder, arrow.line
        if arrow.kind == "both" and not arrow.text.startswith("<"):
            builder.skip(f"the line between {left} and {right}, which has no direction", line)
            return
        start, end = (right, left) if arrow.kind == "left" else (left, right)
        if start == "*":
            raise self._source.error("'*' can only receive", line, arrow.column)
        if arrow.kind == "both":
            self._source.warn(f"this two-headed arrow is read as going to {end}", line)
        sender = self._entity(start, line)
        others = [name for name in builder.instances if name != sender]
        for receiver in others if end == "*" else [self._entity(end, line)]:
            builder.message(sender, NOWHERE if "x" in arrow.text.lower() else receiver, label, line)

    def _entity(self, name: str, line: int) -> str:
        known = len(self._builder.instances)
        instance = self._builder.instance(name)
        if self._declared and len(self._builder.instances) > known:
            hint = suggestion(name, self._declared)
            self._source.warn(f"{name!r} is not declared, so it is a new entity; {hint}", line)
        return instance
