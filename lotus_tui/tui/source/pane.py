"""A source text while it is edited, highlighted and with its error marked in place."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, groupby, islice, repeat
from typing import TYPE_CHECKING, Any

from rich.cells import cell_len
from textual import events

from lotus_tui.tui.shell.pane import Pane
from lotus_tui.tui.terminal.keyboard import Press
from lotus_tui.tui.terminal.lines import Line, fitted, shown, styled, window, wrapped

if TYPE_CHECKING:
    from lotus_tui.tui.shell.workbench import Workbench
    from lotus_tui.tui.source.editor import TextEditor
    from lotus_tui.tui.source.text import Text


class SourcePane(Pane):
    mode = "text"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._open: tuple[Text[Any], TextEditor] | None = None
        self._top = self._left = self._gutter = 0
        self.hides_picture = False
        self.explains_fault = False
        """Only in a pause, since a half-typed line is always wrong."""

    def open(self, text: Text[Any], editor: TextEditor) -> None:
        self._open, self.bench.focus = (text, editor), self

    def close(self) -> None:
        self._open = self.bench.focus = None

    @property
    def is_open(self) -> bool:
        return self._open is not None

    @property
    def text(self) -> Text[Any]:
        assert self._open is not None
        return self._open[0]

    @property
    def editor(self) -> TextEditor:
        assert self._open is not None
        return self._open[1]

    def heading(self) -> tuple[Line, Line]:
        fault = self.text.fault
        verdict = (f"✗ line {fault.line}", "bad") if fault else ("✓", "good")
        return [(self.text.language, "title")], [verdict]

    def body(self, width: int, height: int) -> Iterator[Line]:
        fault = self.text.fault if self.explains_fault else None
        words = wrapped(f"line {fault.line or 1}: {fault.message}", width - 2) if fault else []
        rows = words[: height // 2]
        room = height - len(rows)
        yield from islice(chain(self._numbered(width, room), repeat([])), room)
        yield from (styled(fitted([(f" {row}", "bad")], width), under="bar") for row in rows)

    def _numbered(self, width: int, height: int) -> Iterator[Line]:
        lines, (row, column) = self.editor.lines, self.editor.cursor
        self._gutter = len(str(len(lines))) + 2
        room, x = width - self._gutter, cell_len(shown(lines[row][:column]))
        if not self._top <= row < self._top + height:
            self._top = max(0, min(row - height // 2, len(lines) - height))
        if not self._left <= x < self._left + room:
            self._left = 0 if x < room else x - room // 2
        fault = self.text.fault
        for at in range(self._top, min(len(lines), self._top + height)):
            wrong = bool(fault and fault.line == at + 1)
            number = f"{'✗' if wrong else ' '}{at + 1:>{self._gutter - 2}} "
            yield [
                (number, "bad" if wrong else "muted"),
                *window(self._pieces(at), self._left, room),
            ]

    def _pieces(self, row: int) -> Iterator[tuple[int, str, str]]:
        text, x = self.editor.lines[row].replace("\t", " ") + " ", 0
        for roles, run in groupby(
            zip(text, self._roles(row, text), strict=True), lambda pair: pair[1]
        ):
            piece = shown("".join(char for char, _ in run))
            yield x, piece, roles
            x += cell_len(piece)

    def _roles(self, row: int, text: str) -> list[str]:
        """The roles of each character of a line."""
        fault, roles = self.text.fault, [""] * len(text)
        for start, stop, role in self.text.highlights(text):
            roles[start:stop] = [role] * len(roles[start:stop])
        if fault and fault.line == row + 1:
            start = min((fault.column or 1), len(text)) - 1
            stop = max(start + 1, text.find(" ", start))
            roles[start:stop] = ["fault"] * (stop - start)
        first, last = self.editor.selection
        for column in range(len(text)):
            if first <= (row, column) < last or (row, column) == self.editor.cursor:
                roles[column] += " caret"
        return roles

    def on_click(self, event: events.Click) -> None:
        if self.is_active:
            self.editor.go_to(self._top + event.y - 1, self._left + event.x - 1 - self._gutter)
            self.bench.keyboard.put(Press(""))
