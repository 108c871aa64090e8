"""Message sequence charts in the text form of ITU-T Z.120. See docs/formats.md."""

from lotus_tui.formats.z120.reader import read

__all__ = ["read"]
