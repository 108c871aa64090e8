"""The project file of the Java LoTuS, with extensions that it ignores. See docs/formats.md."""

from lotus_tui.formats.lotus_xml.reader import read
from lotus_tui.formats.lotus_xml.writer import write

__all__ = ["read", "write"]
