"""The project tree: every open project and its models."""

from __future__ import annotations

from collections.abc import Iterator

from lotus_tui.model.chart import Chart
from lotus_tui.model.program import Process
from lotus_tui.model.project import Model
from lotus_tui.tui.shell.document import Document
from lotus_tui.tui.shell.rows import RowsPane
from lotus_tui.tui.terminal.lines import Line, spread


class TreePane(RowsPane):
    """Its cursor is always on the model on show: moving one changes the other."""

    mode = "project"

    @property
    def entries(self) -> list[tuple[Document, Model | Process | None]]:
        return [
            (document, model)
            for document in self.bench.documents
            for model in (None, *document.project.entries)
        ]

    @property
    def count(self) -> int:
        return len(self.entries)

    def go_to(self, index: int) -> None:
        entries = self.entries
        # A project's own row is a stop only if it has no model to stand for it.
        stops = [at for at, (own, model) in enumerate(entries) if model or not own.project.entries]
        backwards = index < self.cursor
        beyond = [at for at in stops if (at <= index if backwards else at >= index)]
        self.cursor = (beyond or stops[:1])[-1] if backwards else (beyond or stops[-1:])[0]
        document, model = entries[self.cursor]
        self.bench.show(document, model.name if model else None)

    def locate(self) -> None:
        self.cursor = self.entries.index((self.bench.document, self.bench.document.entry))

    def body(self, width: int, height: int) -> Iterator[Line]:
        self.locate()
        return super().body(width, height)

    def row(self, index: int, width: int) -> Line:
        document, model = self.entries[index]
        if model is None:
            return [("▾ ", "muted"), (document.title, "heading")]
        mark = (" ► ", "key") if index == self.cursor else ("   ", "")
        if isinstance(model, Process):
            size = " ‖ fsp " if model.is_composite else " fsp "
        elif isinstance(model, Chart):
            size = " chart " if model.notation == "z120" else " term "
        else:
            size = f" {'‖ ' if model.parts else ''}{model.state_count:,} "
        return spread([mark, (model.name, "")], [(size, "muted")], width)

    def heading(self) -> tuple[Line, Line]:
        return [("Project", "title")], []
