"""Escaping and word wrap of labels and names, measured in terminal cells."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from rich.cells import cell_len

from lotus_tui.drawing.graph.diagram import shown
from lotus_tui.model.text import printable

# A word that is too long gives way after punctuation, or where camel case starts a new part.
_JOINTS = re.compile(r"(?<=[_.,:;/(=-])(?=\w)|(?<=[a-z])(?=[A-Z])")


@lru_cache(maxsize=4096)
def displayed(text: str, ascii_only: bool) -> str:
    """Word by word, because wrapping can put any word at the start of a line."""
    return " ".join(map(shown, printable(text, ascii_only).split(" "))).strip()


@lru_cache(maxsize=4096)
def longest_word(text: str) -> int:
    return max(map(cell_len, text.split(" ")))


@lru_cache(maxsize=4096)
def wrapped(text: str, room: int) -> tuple[str, ...]:
    """At least one line. None is wider than `room`, unless a single character is."""
    if cell_len(text) <= room:
        return (text,)
    lines = [""]
    for word in filter(None, text.split(" ")):
        for index, piece in enumerate(_pieces(word, room)):
            longer = lines[-1] + (" " if lines[-1] and not index else "") + piece
            if not lines[-1] or cell_len(longer) <= room:
                lines[-1] = longer
            else:
                lines.append(piece)
    return tuple(lines)


@lru_cache(maxsize=4096)
def wrapped_width(text: str, room: int) -> int:
    return max(map(cell_len, wrapped(text, room)))


def _pieces(word: str, room: int) -> Iterator[str]:
    if cell_len(word) <= room:
        yield word
        return
    for part in _JOINTS.split(word):
        yield from _even_pieces(part, room)


def _even_pieces(part: str, room: int) -> Iterator[str]:
    """Pieces of about one length, so that no letter is left on a line of its own."""
    width = max(cell_len(part), 1)
    count = -(-width // max(room, 1))
    share = -(-width // count)
    piece = ""
    for char in part:
        longer = cell_len(piece + char)
        if piece and cell_len(char) and (longer > room or cell_len(piece) >= share):
            yield piece
            piece = ""
        piece += char
    yield piece
