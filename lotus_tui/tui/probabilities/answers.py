"""The answers to a machine's saved properties, kept current, and one of them over its picture."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from lotus_tui.drawing import graph
from lotus_tui.model.errors import CancelledError, LotusError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine, Property

if TYPE_CHECKING:
    from lotus_tui.analysis.markov import Answer
    from lotus_tui.tui.shell.workbench import Workbench


class Queries:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self.is_shown = self.is_exact = self.is_overlaid = False
        self.answers: list[Answer | LotusError] = []
        self._answered: object = None
        self._overlay: tuple[graph.Picture, Answer, graph.Picture] | None = None
        """The plain picture, an answer, and the picture with that answer's values."""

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

    def overlaid(self, picture: graph.Picture) -> graph.Picture:
        """The picture with each state's value after its name, if that is wanted and known."""
        return self._overlay[2] if self._overlay and self._overlay[0] is picture else picture

    async def overlay(self, machine: Machine, picture: graph.Picture | None, row: int) -> None:
        is_wanted = self.is_shown and self.is_overlaid and row < len(self.answers)
        if not (is_wanted and picture) or isinstance(answer := self.answers[row], LotusError):
            self._overlay = None
        elif not self._overlay or self._overlay[0] is not picture or self._overlay[1] is not answer:
            # If the user stops the drawing, the plain picture stays.
            self._overlay = picture, answer, picture
            task = partial(_with_values, machine, picture, answer, self._bench.stage_size)
            with suppress(CancelledError):
                self._overlay = picture, answer, await self._bench.work("drawing", task)


def _with_values(
    machine: Machine, picture: graph.Picture, answer: Answer, room: tuple[int, int], job: Job
) -> graph.Picture:
    def valued(node: graph.Node) -> graph.Node:
        state = machine.state_with_id(node.key)
        value = "" if state is None else f" = {_brief(float(answer.per_state[state]))}"
        return replace(node, name=node.name + value, cell=None)

    diagram = replace(picture.diagram, nodes=tuple(map(valued, picture.diagram.nodes)))
    width, height = room
    widened = graph.redraw(picture, diagram, width)
    if widened.stub_count <= picture.stub_count and widened.width <= max(width, picture.width):
        return widened
    return graph.lay_out(diagram, width, height, job)


def _brief(value: float) -> str:
    """Three digits, but never a plain 1 for what is only nearly certain."""
    text = "inf" if math.isinf(value) else f"{value:.3g}"
    return "~1" if text == "1" and value != 1 else text
