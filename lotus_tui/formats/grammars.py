"""What the readers of files use to find their way in a parse tree."""

from __future__ import annotations

from lark import Token, Tree

from lotus_tui.formats.source import Source
from lotus_tui.model.errors import LimitError, error_at
from lotus_tui.model.grammar import Node


def limit_at(source: Source, offset: int, what: str) -> LimitError:
    at = error_at(source, offset, f"{what}, which is the limit")
    return LimitError(
        at.message, file=at.file, line=at.line, column=at.column, source_line=at.source_line
    )


def start_of(part: Node | Token) -> int:
    while isinstance(part, Tree):
        part = part.children[0]
    return part.start_pos or 0


def end_of(part: Node | Token) -> int:
    while isinstance(part, Tree):
        part = part.children[-1]
    return part.end_pos or 0


def tokens_of(node: Node | None, *types: str) -> list[Token]:
    """The tokens directly in `node`: those of `types`, or all of them."""
    tokens = [child for child in node.children if isinstance(child, Token)] if node else []
    return [token for token in tokens if token.type in types] if types else tokens


def part_of(node: Node | None, rule: str) -> Node | None:
    for child in node.children if node else ():
        if isinstance(child, Tree) and child.data == rule:
            return child
    return None
