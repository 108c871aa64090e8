"""The table of generated tests. The one under the cursor lights up in the graph."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import takewhile
from operator import eq
from typing import TYPE_CHECKING

from lotus_tui.model.run import Run
from lotus_tui.plugins.results import Result
from lotus_tui.tui.shell.rows import RowsPane
from lotus_tui.tui.terminal.lines import Line, fitted

if TYPE_CHECKING:
    from lotus_tui.tui.shell.workbench import Workbench

_WIDTHS = (6, 7, 13)
_ROWS = 4


class SuitePane(RowsPane):
    mode = "tests"
    header_rows = 1

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.result = Result()
        self.runs: list[Run] = []

    def show(self, result: Result) -> None:
        self.result, self.cursor = result, 0
        self.runs = [finding.run for finding in result.findings if finding.run]

    @property
    def count(self) -> int:
        return len(self.runs)

    @property
    def wanted_height(self) -> int:
        return 3 + min(_ROWS, self.count)

    @property
    def run(self) -> Run | None:
        return self.runs[self.cursor] if self.runs else None

    def heading(self) -> tuple[Line, Line]:
        covered, total = self.result.data.get("covered"), self.result.data.get("total")
        role = "good" if covered == total else "warning"
        return [("Tests", "title")], [(f"{covered} of {total} covered", role)]

    def body(self, width: int, height: int) -> Iterator[Line]:
        yield _columns(["test", "steps", "probability", "actions"], "muted")
        yield from super().body(width, height - 1)

    def row(self, index: int, width: int) -> Line:
        from lotus_tui.analysis.testing import probability_of, probability_text

        run = self.runs[index]
        chance = probability_of(run)
        # Tests often begin alike, so a long one is shown from where it leaves the one above.
        above = self.runs[index - 1].steps if index else ()
        names = run.trace
        is_long = sum(len(name) + 2 for name in names) > width - sum(_WIDTHS)
        shared = sum(takewhile(bool, map(eq, run.steps[:-1], above))) if is_long else 0
        actions = ("…" if shared else "") + ", ".join(names[shared : shared + width])
        cells = [
            str(index + 1),
            str(len(run.steps)),
            "-" if chance is None else probability_text(chance),
        ]
        return _columns([*cells, actions], "")


def _columns(cells: list[str], role: str) -> Line:
    sized = zip(cells, _WIDTHS, strict=False)
    return [
        *(piece for text, width in sized for piece in fitted([(f" {text}", role)], width)),
        (f" {cells[-1]}", role),
    ]
