"""Going through a large file in pieces, with a report and a chance to stop between them."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from lotus_tui.model.source import Source

CHARACTERS_AT_ONCE = 1 << 16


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
