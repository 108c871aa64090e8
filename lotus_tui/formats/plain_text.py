"""What the readers of text share, without the cost of importing a parser."""

from __future__ import annotations

from lotus_tui.formats.source import Source

UNSEEN = "\u200b\u2060\ufeff\x1a"
"""What copying from a page, or joining files, leaves at the edge of a line or a cell."""


def check_is_text(source: Source) -> None:
    """UTF-16 with no byte-order mark passes for UTF-8, with a zero beside each letter."""
    if "\0" in source.text[:2]:
        order = "be" if source.text[0] == "\0" else "le"
        message = f"this is not UTF-8 text; if it is UTF-16, say --encoding utf-16-{order}"
        raise source.error(message, 1, 1)
