"""From parse trees to the syntax of expressions, labels and formulas."""

from __future__ import annotations

from typing import cast

from lark import Token, Tree

from lotus_tui.languages.fsp import syntax
from lotus_tui.languages.fsp.grammar import RESERVED
from lotus_tui.languages.fsp.place import Place, Text
from lotus_tui.model.grammar import Node
from lotus_tui.model.logic import Operator
from lotus_tui.model.machine import TAU

_LARGEST = 2**31 - 1


def subtrees(node: Node) -> list[Node]:
    return [child for child in node.children if isinstance(child, Tree)]


def first_token(part: Node | Token) -> Token:
    while isinstance(part, Tree):
        part = part.children[0]
    return part


class Terms:
    """`refused` are the words that cannot name an action."""

    def __init__(self, source: Text, refused: frozenset[str] = RESERVED | {TAU}) -> None:
        self._source = source
        self._refused = refused

    def place(self, part: Node | Token) -> Place:
        token = first_token(part)
        return Place(self._source, token.start_pos or 0, token.line or 1)

    def name(self, part: Node | Token) -> syntax.Name:
        return syntax.Name(str(first_token(part)), self.place(part))

    def expression(self, node: Node) -> syntax.Expression:
        inner = subtrees(node)
        match node.data:
            case "number":
                return self._number(first_token(node))
            case "name":
                return self.name(node)
            case "binary" | "unary":
                left = self.expression(inner[0]) if node.data == "binary" else None
                sign = node.children[-2]
                return syntax.Arithmetic(
                    str(sign), left, self.expression(inner[-1]), self.place(sign)
                )
            case "quoted":
                return syntax.Member(self.label(node), 0)
            case "size":
                return syntax.Size(self.set(node.children[1]))
            case "member":
                return syntax.Member(self.set(node.children[2]), self.expression(inner[-1]))
        return self.expression(inner[0])

    def _number(self, token: Token) -> int:
        base = 16 if token[:2] in ("0x", "0X") else 8 if token[0] == "0" else 10
        if base == 8 and set(token) & set("89"):
            raise self.place(token).error("a number that starts with 0 is octal; leave out the 0")
        if len(token) > 20 or int(token, base) > _LARGEST:
            raise self.place(token).error(f"this number is too large; the largest is {_LARGEST}")
        return int(token, base)

    def span(self, node: Node) -> syntax.Span:
        low, high = subtrees(node)
        return syntax.Span(self.expression(low), self.expression(high), self.place(low))

    def set(self, part: Node | Token) -> syntax.Label:
        return syntax.Label(tuple(self._parts(part)), self.place(part))

    def label(self, node: Node) -> syntax.Label:
        place = self.place(node)
        parts: list[syntax.Part] = []
        children = iter(node.children)
        for child in children:
            if child == "\\":
                kept = syntax.Label((parts.pop(),), place)
                parts.append(syntax.Without(kept, self.set(next(children))))
            else:
                parts += self._parts(child)
        if parts == [TAU] and TAU in self._refused:
            raise place.error("tau is the silent action and cannot be written; hide an action")
        return syntax.Label(tuple(parts), place)

    def _parts(self, part: Node | Token) -> list[syntax.Part]:
        if isinstance(part, Token):
            return self._word(part)
        if part.data == "reference":
            return list(self.label(part).parts)
        return [self._braces(part) if part.data == "set" else self._index(part)]

    def _word(self, token: Token) -> list[syntax.Part]:
        if token in self._refused and token != TAU:
            raise self.place(token).error(f"'{token}' is reserved, so it cannot name an action")
        match token.type:
            case "UPPER":
                return [self.name(token)]
            case "LOWER" | "NUMBER":
                return [str(token)]
            case "STRING":
                return [self._quoted(token)]
        return []

    def _quoted(self, token: Token) -> syntax.Part:
        if token == '""':
            raise self.place(token).error("expected the name of an action between the quotes")
        # As a set of one, so that it is never taken for a word of the language.
        return syntax.Braces((syntax.Label((token[1:-1],), self.place(token)),))

    def _braces(self, node: Node) -> syntax.Braces:
        return syntax.Braces(tuple(map(self.label, subtrees(node))))

    def _index(self, node: Node) -> syntax.Index:
        variable = str(node.children[1]) if node.children[2] == ":" else None
        (domain,) = subtrees(node)
        if domain.data == "set":
            return syntax.Index(variable, self._braces(domain))
        read = self.span if domain.data == "span" else self.expression
        return syntax.Index(variable, read(domain))

    def reference(self, node: Node) -> syntax.Reference:
        indices = tuple(map(self._index, subtrees(node)))
        return syntax.Reference(self.name(node), syntax.Label(indices, self.place(node)))

    def call(self, node: Node) -> syntax.Call:
        given = [
            each for part in subtrees(node) if part.data == "arguments" for each in subtrees(part)
        ]
        return syntax.Call(self.name(node), tuple(map(self.expression, given)))

    def claim(self, node: Node) -> syntax.Claim:
        inner = subtrees(node)
        match node.data:
            case "label":
                return self.label(node)
            case "applied":
                return self.call(node)
            case "rigid":
                return syntax.Rigid(self.expression(inner[0]))
            case "modal" | "connective":
                operator = cast(Operator, str(node.children[-2]))
                return syntax.Connective(operator, tuple(map(self.claim, inner)))
            case "quantified":
                joined_by: Operator = "&&" if node.children[0] == "forall" else "||"
                return syntax.Quantified(joined_by, self.label(inner[0]), self.claim(inner[1]))
        return self.claim(inner[0])
