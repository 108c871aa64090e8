"""The answers to a machine's saved properties, kept current, and one of them over its picture."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import TYPE_CHECKING

from lotus_tui.drawing import graph
from lotus_tui.model.errors import LotusError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine, Property

if TYPE_CHECKING:
    from lotus_tui.analysis.markov import Answer
    from lotus_tui.tui.workbench import Workbench


class Queries:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self.is_shown = self.is_exact = self.is_overlaid = False
        self.answers: list[Answer | LotusError] = []
        self._answered: object = None
        self._overlay: tuple[object, graph.Picture] | None = None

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
            return await self._bench.work("solving", task, job, quiet=True)
        except LotusError as error:
            return error

    def overlaid(self, machine: Machine, picture: graph.Picture, row: int) -> graph.Picture:
        """The picture with each state's value after its name, if that is wanted and known."""
        answer = self.answers[row] if row < len(self.answers) else None
        if not (self.is_shown and self.is_overlaid and answer) or isinstance(answer, LotusError):
            return picture
        if self._answered != (machine, self.is_exact):
            return picture
        if self._overlay is None or self._overlay[0] != (picture, id(answer)):
            self._overlay = (picture, id(answer)), self._redrawn(machine, picture, answer)
        return self._overlay[1]

    def _redrawn(self, machine: Machine, picture: graph.Picture, answer: Answer) -> graph.Picture:
        def valued(node: graph.Node) -> graph.Node:
            state = machine.state_with_id(node.key)
            value = "" if state is None else f" = {_brief(float(answer.per_state[state]))}"
            return replace(node, name=node.name + value, cell=None)

        diagram = replace(picture.diagram, nodes=tuple(map(valued, picture.diagram.nodes)))
        width, height = self._bench.stage_size
        widened = graph.redraw(picture, diagram, width)
        if widened.stub_count <= picture.stub_count and widened.width <= max(width, picture.width):
            return widened
        return graph.lay_out(diagram, width, height)


def _brief(value: float) -> str:
    """Three digits, but never a plain 1 for what is only nearly certain."""
    text = "inf" if math.isinf(value) else f"{value:.3g}"
    return "~1" if text == "1" and value != 1 else text
