"""What the source editor needs to know of each kind of text: a chart's, or an FSP program's."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace
from typing import TYPE_CHECKING, Generic, TypeVar

from lotus_tui.model.chart import Chart
from lotus_tui.model.errors import LotusError
from lotus_tui.model.program import Process, Program

if TYPE_CHECKING:
    from lotus_tui.tui.shell.workbench import Workbench

Parsed = TypeVar("Parsed")
Highlights = list[tuple[int, int, str]]


class Text(ABC, Generic[Parsed]):
    language: str
    extension: str
    first_line = 1
    """Where the editor opens."""

    def __init__(self, bench: Workbench) -> None:
        self.bench = bench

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
    def highlights(self, line: str) -> Highlights: ...


class ChartText(Text[Chart]):
    def __init__(self, bench: Workbench, chart: Chart) -> None:
        super().__init__(bench)
        self._chart = chart
        is_term = chart.notation == "algebra"
        self.language, self.extension = ("Process algebra", ".pa") if is_term else ("Z.120", ".msc")

    @property
    def content(self) -> str:
        from lotus_tui.formats.chart_text import text_of

        return text_of(self._chart)

    @property
    def fault(self) -> LotusError | None:
        return self._chart.fault

    def parse(self, content: str) -> Chart:
        from lotus_tui.formats.chart_text import parse_chart

        return parse_chart(self._chart.name, content, self._chart.notation)

    def put(self, parsed: Chart, *, amend: bool) -> None:
        self._chart = parsed
        self.bench.charts.edit("edit the text", self._chart, amend=amend)

    def look_at(self, line: int) -> None:
        self.bench.charts.picture.line_in_view = line

    def highlights(self, line: str) -> Highlights:
        from lotus_tui.formats.chart_text import highlights

        return highlights(line, self._chart.notation)


class ProgramText(Text[Program]):
    language, extension = "FSP", ".lts"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        entry = bench.document.entry
        self.first_line = entry.line if isinstance(entry, Process) else 1

    @property
    def _program(self) -> Program:
        program = self.bench.document.project.program
        assert program is not None
        return program

    @property
    def content(self) -> str:
        return self._program.text

    @property
    def fault(self) -> LotusError | None:
        failure = self.bench.machines.failure
        return self._program.fault or (failure if failure and failure.line else None)

    def parse(self, content: str) -> Program:
        from lotus_tui.languages.fsp import parse_program

        return parse_program(content, self.bench.document.title.rstrip("*"))

    def put(self, parsed: Program, *, amend: bool) -> None:
        project = replace(self.bench.document.project, program=parsed)
        self.bench.record("edit the source", project, amend=amend)

    def look_at(self, line: int) -> None:
        begun = [each for each in self._program.processes.values() if each.line <= line]
        if begun:
            self.bench.show(self.bench.document, begun[-1].name)

    def highlights(self, line: str) -> Highlights:
        from lotus_tui.languages.fsp.highlighting import highlights

        return list(highlights(line))
