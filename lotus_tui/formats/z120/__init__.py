"""Message sequence charts in the text form of ITU-T Z.120. See docs/formats.md."""

from lotus_tui.formats.z120.reader import read
from lotus_tui.formats.z120.writer import write

__all__ = ["read", "write"]
