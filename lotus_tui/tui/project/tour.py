"""The guided tour: what to do at each step, and how to tell that it was done."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

from lotus_tui.model.machine import Machine
from lotus_tui.model.notation import draw
from lotus_tui.model.project import Project
from lotus_tui.tui.shell.commands import key_of
from lotus_tui.tui.shell.pane import Pane
from lotus_tui.tui.terminal.lines import Line, fitted, styled, wrapped

if TYPE_CHECKING:
    from lotus_tui.tui.shell.document import Document
    from lotus_tui.tui.shell.workbench import Workbench


class Step(NamedTuple):
    words: str
    """`{name}` stands for the key of that command."""
    is_done: Callable[[Workbench], object]


def _has(action: str) -> Callable[[Workbench], bool]:
    return lambda bench: action in bench.machines.machine.alphabet


def _steps_taken(bench: Workbench) -> int:
    simulation = bench.machines.simulation
    return simulation.position if simulation else 0


_STEPS = (
    Step(
        "Let us draw a tea machine. Press {new-state}, type coin and press enter. (A slip? "
        "{undo} undoes it.)",
        _has("coin"),
    ),
    Step(
        "That made a state and the transition to it. Again: {new-state}, then tea and enter.",
        _has("tea"),
    ),
    Step(
        "Now back to the start. Press {transition}, then the letter shown on state 0, then type "
        "take and press enter.",
        _has("take"),
    ),
    Step(
        "The frame says that there is no deadlock. Press {simulate} to simulate, and enter "
        "three times to go round.",
        lambda bench: _steps_taken(bench) >= 3,
    ),
    Step(
        "Press {stop-simulating} to stop, then {next-model} to meet the customer, who is drawn "
        "already.",
        lambda bench: bench.machines.machine.name == "Customer",
    ),
    Step(
        "An action that both have happens in both at once. Press {compose} and enter to compose "
        "them.",
        lambda bench: bench.machines.machine.parts,
    ),
    Step(
        "Together they can get stuck. Press {check} to check, then enter to replay the shortest "
        "way there.",
        lambda bench: bench.machines.machine.parts and _steps_taken(bench),
    ),
    Step(
        "The customer paid and left. {step-back} and {step-forward} step through it. Press "
        "{run-chart} to see it as a sequence chart.",
        lambda bench: bench.machines.as_chart,
    ),
    Step(
        "That is the round: draw, simulate, compose, check. {help} lists every key, {palette} "
        "finds commands and {welcome} has examples. Esc ends the tour.",
        lambda bench: bench.machines.simulation is None,
    ),
)


def first_project() -> Project:
    customer = draw(Machine.build("Customer"), "thirsty -coin-> paid -tea-> served -take-> thirsty")
    return Project("tour", (Machine.build("Machine"), draw(customer, "paid -leave-> gone")))


class TourPane(Pane):
    framed = False

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.document: Document | None = None
        self.step = 0

    @property
    def is_on(self) -> bool:
        return self.document is self.bench.document and self.step < len(_STEPS)

    def advance(self) -> None:
        while self.is_on and _STEPS[self.step].is_done(self.bench):
            self.step += 1

    def rows(self, width: int) -> list[str]:
        words = re.sub(r"\{([\w-]+)\}", lambda name: key_of(name[1]), _STEPS[self.step].words)
        return wrapped(f"Tour {self.step + 1}/{len(_STEPS)}: {words}", width - 2)

    def body(self, width: int, height: int) -> Iterator[Line]:
        return (styled(fitted([(f" {row}", "")], width), over="cursor") for row in self.rows(width))
