"""Named values in rows: the property panel, and the form of an operation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from lotus_tui.tui.shell.interface import Shell
from lotus_tui.tui.shell.pane import RowsPane
from lotus_tui.tui.terminal.lines import Line, fitted, length

NO_YES = ("no", "yes")


@dataclass
class Field:
    name: str
    value: str = ""
    choices: Sequence[str] = ()
    help: str = ""
    suggestions: Sequence[str] = ()
    """The right arrow, at the end of the text, completes it to the first of these that fits."""

    @property
    def completion(self) -> str:
        typed = self.value.rpartition(";")[2].lstrip()
        fitting = (each for each in self.suggestions if typed and each.startswith(typed))
        return "" if typed in self.suggestions else next(fitting, typed)[len(typed) :]


class FieldsPane(RowsPane):
    mode, takes_text = "form", True

    def __init__(self, shell: Shell, title: str = "") -> None:
        super().__init__(shell)
        self.caption = title
        self.fields: Sequence[Field] = []
        self.beneath: Sequence[Line] = []

    def body(self, width: int, height: int) -> Iterator[Line]:
        yield from super().body(width, height)
        yield from self.beneath

    @property
    def count(self) -> int:
        return len(self.fields)

    @property
    def shows_cursor(self) -> bool:
        return False

    def row(self, index: int, width: int) -> Line:
        field, current = self.fields[index], self.is_active and index == self.cursor
        names = min(width // 2, max(length([(each.name, "")]) for each in self.fields) + 2)
        name = [*fitted([(f" {field.name}", "key" if current else "muted")], names - 1), (" ", "")]
        if current and not field.choices:
            return [*name, *self.shell.line_editor.line(width - names, field.completion)]
        if tuple(field.choices) == NO_YES:
            return [*name, ("[x]" if field.value == "yes" else "[ ]", "cursor" if current else "")]
        return [*name, (f"← {field.value or 'none'} →", "cursor") if current else (field.value, "")]

    def heading(self) -> tuple[Line, Line]:
        return [(self.caption, "title")], []
