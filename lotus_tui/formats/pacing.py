"""Going through a large file in pieces, with a report and a chance to stop between them."""

from __future__ import annotations

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import TypeVar

from lotus_tui.model.source import Source

T = TypeVar("T")

CHARACTERS_AT_ONCE = 1 << 16
_ITEMS_AT_ONCE = 4096


def report(source: Source, done: int, total: int, doing: str = "reading") -> None:
    source.job.tick(f"{doing} {source.file}: {done / total:.0%}")


def spans(source: Source, start: int) -> Iterator[tuple[int, int]]:
    """The text from `start` on, as runs of whole lines."""
    text = source.text
    while start < len(text):
        report(source, start, len(text))
        stop = end_of_span(text, start)
        yield start, stop
        start = stop


def end_of_span(text: str, start: int) -> int:
    return text.find("\n", start + CHARACTERS_AT_ONCE) + 1 or len(text)


def paced(source: Source, items: Sequence[T], doing: str = "reading") -> Iterator[T]:
    """The items one by one, at almost no cost for each."""
    # A few items may be large ones, so no piece is more than a hundredth.
    size = min(len(items) // 100 + 1, _ITEMS_AT_ONCE)

    def piece(start: int) -> Sequence[T]:
        report(source, start, len(items), doing)
        return items[start : start + size]

    return chain.from_iterable(map(piece, range(0, len(items), size)))


@contextmanager
def no_collection() -> Iterator[None]:
    """Reading makes millions of objects that stay, and the collector would keep scanning them."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
