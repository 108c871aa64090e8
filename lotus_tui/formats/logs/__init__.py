"""Logs: one trace a line, event tables and XES."""

from lotus_tui.formats.logs.delimited import line_of
from lotus_tui.formats.logs.options import Options
from lotus_tui.formats.logs.reader import Preview, preview, read

__all__ = ["Options", "Preview", "line_of", "preview", "read"]
