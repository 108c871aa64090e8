"""A machine as a table of transitions: any size, one screenful made at a time."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from lotus_tui.model.column import Indices
from lotus_tui.model.machine import Kind, Machine
from lotus_tui.model.probability import short_text
from lotus_tui.tui.machine import captions
from lotus_tui.tui.machine.view import MachineView
from lotus_tui.tui.shell.commands import add_mode
from lotus_tui.tui.shell.interface import Shell, register
from lotus_tui.tui.shell.pane import RowsPane, Slot
from lotus_tui.tui.terminal.lines import Line, Piece, fitted

_WEIGHTS = {"from": 3, "action": 5, "to": 3, "guard": 5, "prob": 2}


add_mode("table", "In the table", 20)


@register
class TablePane(RowsPane):
    """A row for each transition, by source, and one for each state that has none."""

    slot, rank = Slot.STAGE, 10

    mode = "table"
    header_rows = 1

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.view = shell.get(MachineView)
        self._indexed: tuple[Machine, Indices] | None = None

    @property
    def _first_rows(self) -> Indices:
        """The first row of each state, then the number of rows."""
        machine = self.view.machine
        if self._indexed is None or self._indexed[0] is not machine:
            rows = np.maximum(1, np.diff(machine.successors.starts))
            self._indexed = machine, np.concatenate(([0], np.cumsum(rows)))
        return self._indexed[1]

    @property
    def is_open(self) -> bool:
        return self.view.as_table

    @property
    def count(self) -> int:
        return int(self._first_rows[-1])

    def go_to(self, index: int) -> None:
        super().go_to(index)
        if self.count:
            self.view.select(*self._at(self.cursor))

    async def prepare(self) -> None:
        """Put the cursor on the selection."""
        view = self.view
        if view.shows_table and self.count:
            outgoing = view.machine.outgoing(view.state)
            place = outgoing.index(view.transition) if view.transition in outgoing else 0
            self.go_to(int(self._first_rows[view.state]) + place)

    def heading(self) -> tuple[Line, Line]:
        return captions.machine_heading(self.view), captions.health(self.view)

    def footing(self) -> tuple[Line, Line]:
        return captions.selection(self.view), super().footing()[1]

    def body(self, width: int, height: int) -> Iterator[Line]:
        yield self._columns([(name, "muted") for name in _WEIGHTS], width)
        yield from super().body(width, height - 1)

    def row(self, index: int, width: int) -> Line:
        state, number = self._at(index)
        machine = self.view.machine
        if number is None:
            plain = machine.kinds[state] == Kind.PLAIN
            return self._columns(
                [self._state_cell(state), ("(no way out)", "warning" if plain else "muted")], width
            )
        step = machine.transitions[number]
        probability = "" if step.probability is None else short_text(step.probability)
        cells = [self._state_cell(state), (step.action, ""), self._state_cell(step.target)]
        return self._columns([*cells, (step.guard, ""), (probability, "")], width)

    def _at(self, row: int) -> tuple[int, int | None]:
        state = int(np.searchsorted(self._first_rows, row, side="right")) - 1
        outgoing = self.view.machine.outgoing(state)
        return state, outgoing[row - int(self._first_rows[state])] if outgoing else None

    def _state_cell(self, state: int) -> Piece:
        machine = self.view.machine
        kind, name = Kind(machine.kinds[state]).name.lower(), machine.names[state]
        if kind != "plain":
            return f"{name} ({kind})", kind
        return (f"►{name}", "initial") if state == machine.initial else (name, kind)

    def _columns(self, cells: Sequence[Piece], width: int) -> Line:
        machine = self.view.machine
        used = {"guard": machine.has_guards, "prob": machine.is_probabilistic}
        total = sum(weight for name, weight in _WEIGHTS.items() if used.get(name, True))
        return [
            piece
            for (name, weight), cell in zip(_WEIGHTS.items(), cells, strict=False)
            if used.get(name, True)
            for piece in fitted([(" ", ""), cell], width * weight // total)
        ]
