"""Named values in rows: the property panel, and the form of an operation."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lotus_tui.tui.shell.rows import RowsPane
from lotus_tui.tui.terminal.lines import Line, fitted, length, wrapped

if TYPE_CHECKING:
    from lotus_tui.tui.shell.workbench import Workbench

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
    mode = "form"

    def __init__(self, bench: Workbench, title: str = "") -> None:
        super().__init__(bench)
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
            return [*name, *self.bench.entry.line(width - names, field.completion)]
        if tuple(field.choices) == NO_YES:
            return [*name, ("[x]" if field.value == "yes" else "[ ]", "cursor" if current else "")]
        return [*name, (f"← {field.value or 'none'} →", "cursor") if current else (field.value, "")]

    def heading(self) -> tuple[Line, Line]:
        return [(self.caption, "title")], []


class PropertiesPane(FieldsPane):
    """Follows the selection, except while it is being filled in."""

    def body(self, width: int, height: int) -> Iterator[Line]:
        view = self.bench.view
        if not self.is_active:
            self.caption, self.fields = view.properties()
            self.cursor = 0
        rows = (row for note in view.notes() for row in wrapped(note, width - 1))
        self.beneath = [[(f" {row}", "muted")] for row in rows]
        return super().body(width, height)

    def footing(self) -> tuple[Line, Line]:
        return [], []
