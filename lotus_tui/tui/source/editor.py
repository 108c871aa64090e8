"""The source editor: a text, highlighted and with its error marked in place."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import chain, groupby, islice, repeat
from typing import Any, Generic, TypeVar

from rich.cells import cell_len
from textual import events

from lotus_tui.model.errors import LotusError
from lotus_tui.tui.shell.interface import Shell, register
from lotus_tui.tui.shell.pane import Pane, Slot
from lotus_tui.tui.shell.view import View
from lotus_tui.tui.terminal.keyboard import Press, run_binding
from lotus_tui.tui.terminal.lines import Line, fitted, shown, styled, window, wrapped

Parsed = TypeVar("Parsed")
Tokens = list[tuple[int, int, str]]


class Text(ABC, Generic[Parsed]):
    """What the editor needs to know of a language."""

    language: str
    extension: str
    first_line = 1
    """Where the editor opens."""

    def __init__(self, shell: Shell) -> None:
        self.shell = shell

    @property
    @abstractmethod
    def content(self) -> str: ...

    @property
    @abstractmethod
    def fault(self) -> LotusError | None: ...

    @abstractmethod
    def parse(self, content: str) -> Parsed:
        """Never fails, since a text with an error is kept too. May be called in any thread."""

    @abstractmethod
    def put(self, parsed: Parsed, *, amend: bool) -> None:
        """Make this the text in the project."""

    @abstractmethod
    def look_at(self, line: int) -> None:
        """Have the picture show what this line is about."""

    @abstractmethod
    def highlights(self, line: str) -> Tokens: ...


class SourceView(View):
    """A view whose model can be edited as text."""

    @property
    def is_editing(self) -> bool:
        return self.shell.get(SourcePane).is_open

    @property
    def text(self) -> Text[Any]:
        """The source of what is on show, where it has one."""
        raise NotImplementedError

    def stop_editing(self) -> None:
        """Called when the source editor closes."""


Position = tuple[int, int]
_PAGE = 12


class TextEditor:
    """Textual's `TextArea` does the editing, unseen; `SourcePane` shows the text."""

    def __init__(self, text: str) -> None:
        from textual.widgets import TextArea

        self.widget = TextArea(text, soft_wrap=False)
        self.widget.display = False
        self.widget.cursor_blink = False

    @property
    def text(self) -> str:
        return self.widget.text

    @property
    def lines(self) -> list[str]:
        return self.widget.document.lines

    @property
    def cursor(self) -> Position:
        return self.widget.cursor_location

    @property
    def selection(self) -> tuple[Position, Position]:
        return min(self.widget.selection), max(self.widget.selection)

    def go_to(self, row: int, column: int) -> None:
        self.widget.move_cursor(self.widget.clamp_visitable((max(0, row), max(0, column))))

    async def take(self, press: Press) -> None:
        row, column = self.cursor
        line = self.lines[row]
        indent = line[: min(column, len(line) - len(line.lstrip()))]
        pasted = press.text.replace("\r\n", "\n").replace("\r", "\n")
        if text := {"enter": f"\n{indent}", "tab": "  "}.get(press.key, pasted):
            self.widget.replace(text, *self.selection, maintain_selection_offset=False)
        elif press.key in ("pageup", "pagedown"):
            self.go_to(row + (_PAGE if press.key == "pagedown" else -_PAGE), column)
        else:
            await run_binding(self.widget, press.key)


@register
class SourcePane(Pane):
    slot, takes_text = Slot.EDITOR, True
    mode = "text"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self._open: tuple[Text[Any], TextEditor] | None = None
        self._top = self._left = self._gutter = 0
        self.explains_fault = False
        """Only in a pause, since a half-typed line is always wrong."""

    def open(self, text: Text[Any], editor: TextEditor) -> None:
        self._open, self.shell.focus = (text, editor), self

    def close(self) -> None:
        self._open = self.shell.focus = None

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
            self.shell.keyboard.put(Press(""))
