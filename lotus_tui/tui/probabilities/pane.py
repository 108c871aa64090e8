"""The table of a machine's probabilistic properties and their answers."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING

from lotus_tui.model.errors import LotusError
from lotus_tui.model.machine import Property
from lotus_tui.tui.machine.captions import offered
from lotus_tui.tui.shell.commands import key_of
from lotus_tui.tui.shell.rows import RowsPane
from lotus_tui.tui.terminal.lines import Line, spread, wrapped

if TYPE_CHECKING:
    from lotus_tui.tui.machine.view import MachineView
    from lotus_tui.tui.shell.workbench import Workbench


class QueriesPane(RowsPane):
    mode = "queries"

    def __init__(self, bench: Workbench, view: MachineView) -> None:
        super().__init__(bench)
        self.view = view

    @property
    def count(self) -> int:
        return len(self.view.machine.properties)

    @property
    def wanted_height(self) -> int:
        return 2 + min(4, max(1, self.count)) + len(self._trouble(self.app.size.width))

    def heading(self) -> tuple[Line, Line]:
        note = "exact" if self.view.queries.is_exact else ""
        key = "" if self.is_active else f"{key_of('queries')} opens"
        return [("Properties", "title")], [(words, "muted")] if (words := key or note) else []

    def _trouble(self, width: int) -> list[Line]:
        """Why the property under the cursor has no answer."""
        answers = self.view.queries.answers[self.cursor : self.cursor + 1]
        why = [each.message for each in answers if isinstance(each, LotusError)]
        return [[(f" {row}", "warning")] for text in why for row in wrapped(text, width - 4)][:3]

    def body(self, width: int, height: int) -> Iterator[Line]:
        if self.count:
            trouble = self._trouble(width + 2)[: height - 1]
            return chain(super().body(width, height - len(trouble)), trouble)
        return offered(
            [("new-query", "asks a question with a form; no logic is needed")], width, height
        )

    def row(self, index: int, width: int) -> Line:
        asked = self.view.machine.properties[index]
        overlaid = self.view.queries.is_overlaid and index == self.cursor
        left = [("►" if overlaid else " ", "key"), (asked.query, ""), (_conditions(asked), "muted")]
        return spread(left, [*self._answer(index), (" ", "")], width)

    def _answer(self, index: int) -> Line:
        answers = self.view.queries.answers
        if index >= len(answers):
            return [("…", "muted")]
        if isinstance(answer := answers[index], LotusError):
            return [(" ! no answer", "warning")]
        number = f" {answer.number:.6g}" if answer.exact is None else f" {answer.exact}"
        if not isinstance(answer.value, bool):
            return [(number, "title")]
        return [(number, ""), ("  ✓ holds", "good") if answer.value else ("  ✗ fails", "bad")]


def _conditions(asked: Property) -> str:
    avoided = ", ".join([*asked.avoid_states, *asked.avoid_actions])
    given = {"from": asked.start, "after": asked.after, "avoiding": avoided}
    return "".join(f" {word} {text}" for word, text in given.items() if text)
