"""Scenarios as process-algebra terms, in the notation of PA2MSC. See docs/formats.md."""

from lotus_tui.formats.algebra.reader import read
from lotus_tui.formats.algebra.writer import write

__all__ = ["read", "write"]
