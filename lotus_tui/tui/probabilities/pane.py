"""The table of a machine's probabilistic properties, and their values over its picture."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from lotus_tui.model.errors import LotusError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine, Property
from lotus_tui.tui.machine.view import MachineView, Overlay
from lotus_tui.tui.shell.bars import offered
from lotus_tui.tui.shell.commands import add_mode, key_of
from lotus_tui.tui.shell.interface import Shell, register
from lotus_tui.tui.shell.pane import RowsPane, Slot
from lotus_tui.tui.terminal.lines import Line, spread, wrapped

if TYPE_CHECKING:
    from lotus_tui.analysis.markov import Answer


class Queries:
    def __init__(self, shell: Shell) -> None:
        self._shell = shell
        self.is_shown = self.is_exact = self.is_overlaid = False
        self.answers: list[Answer | LotusError] = []
        self._answered: object = None

    async def refresh(self, machine: Machine) -> None:
        if self.is_shown and self._answered != (machine, self.is_exact):
            self._answered, self.answers = (machine, self.is_exact), []
            for each in machine.properties:
                self.answers.append(await self._answer(machine, each))

    async def _answer(self, machine: Machine, asked: Property) -> Answer | LotusError:
        def task(_: Job) -> Answer:
            from lotus_tui.analysis.markov import answer

            return answer(machine, asked, exact=self.is_exact, job=job)

        # Warnings would be repeated after every edit, so this job's are not logged.
        job = Job()
        try:
            return await self._shell.work("solving", task, job, quiet=True)
        except LotusError as error:
            return error


@dataclass(frozen=True)
class _Values:
    """What follows each state's name. Equal for one answer, so that it is drawn only once."""

    answer: Answer

    def __call__(self, state: int) -> str:
        return f" = {_brief(float(self.answer.per_state[state]))}"


def _brief(value: float) -> str:
    """Three digits, but never a plain 1 for what is only nearly certain."""
    text = "inf" if math.isinf(value) else f"{value:.3g}"
    return "~1" if text == "1" and value != 1 else text


add_mode("queries", "In the table of properties", 60)


@register
class QueriesPane(RowsPane, Overlay):
    slot = Slot.BELOW
    mode = "queries"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.view, self.queries = shell.get(MachineView), shell.get(Queries)

    @property
    def is_open(self) -> bool:
        return self.queries.is_shown and self.view.has_stage

    async def prepare(self) -> None:
        await self.queries.refresh(self.view.machine)
        wanted = self.queries.is_shown and self.queries.is_overlaid
        answers = self.queries.answers[self.cursor : self.cursor + wanted]
        values = (_Values(each) for each in answers if not isinstance(each, LotusError))
        await self.view.pictures.annotate(next(values, None))

    def machine_changed(self, old: Machine) -> None:
        if self.view.machine.name != old.name and not self.view.machine.properties:
            self.queries.is_shown = False
            if self.shell.focus is self:
                self.shell.focus = None

    @property
    def count(self) -> int:
        return len(self.view.machine.properties)

    def wanted_height(self, width: int) -> int:
        return 2 + min(4, max(1, self.count)) + len(self._error_rows(self.app.size.width))

    def heading(self) -> tuple[Line, Line]:
        note = "exact" if self.queries.is_exact else ""
        key = "" if self.is_active else f"{key_of('queries')} opens"
        return [("Properties", "title")], [(words, "muted")] if (words := key or note) else []

    def _error_rows(self, width: int) -> list[Line]:
        """Why the property under the cursor has no answer."""
        answers = self.queries.answers[self.cursor : self.cursor + 1]
        why = [each.message for each in answers if isinstance(each, LotusError)]
        return [[(f" {row}", "warning")] for text in why for row in wrapped(text, width - 4)][:3]

    def body(self, width: int, height: int) -> Iterator[Line]:
        if self.count:
            errors = self._error_rows(width + 2)[: height - 1]
            return chain(super().body(width, height - len(errors)), errors)
        return offered(
            [("new-query", "asks a question with a form; no logic is needed")], width, height
        )

    def row(self, index: int, width: int) -> Line:
        asked = self.view.machine.properties[index]
        overlaid = self.queries.is_overlaid and index == self.cursor
        left = [("►" if overlaid else " ", "key"), (asked.query, ""), (_conditions(asked), "muted")]
        return spread(left, [*self._answer(index), (" ", "")], width)

    def _answer(self, index: int) -> Line:
        answers = self.queries.answers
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
