"""The pictures of the machine on show: whole, or one neighbourhood at a time."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from lotus_tui.drawing import graph, sizes
from lotus_tui.drawing.composites import collapsed_diagram
from lotus_tui.drawing.merged_labels import bundled
from lotus_tui.model import edits
from lotus_tui.model.errors import CancelledError
from lotus_tui.model.machine import Machine

if TYPE_CHECKING:
    from lotus_tui.tui.machine.view import MachineView


class PictureCache:
    def __init__(self, view: MachineView) -> None:
        self._view = view
        # Keyed by version of the machine, so undo brings back the very picture that was seen.
        # None stands for a machine that is shown one neighbourhood at a time.
        self._whole: WeakKeyDictionary[Machine, graph.Picture | None] = WeakKeyDictionary()
        self._lines: WeakKeyDictionary[Machine, dict[int, int]] = WeakKeyDictionary()
        self.neighbourhood: graph.Picture | None = None

    @property
    def whole(self) -> graph.Picture | None:
        return self._whole.get(self._view.machine)

    @property
    def plain(self) -> graph.Picture | None:
        """The one on show, before any values are laid over it."""
        return self.whole or self.neighbourhood

    def keep(self, machine: Machine, picture: graph.Picture | None) -> None:
        self._whole[machine] = picture

    def forget(self) -> None:
        self._whole.pop(self._view.machine, None)
        self.neighbourhood = None

    def line_of(self, transition: int) -> int:
        """The key of the line that shows a transition, which in FSP may show parallel ones too."""
        lines = self._lines.get(self._view.machine, {}) if self.whole else {}
        return lines.get(transition, transition)

    async def draw_if_new(self) -> None:
        """Small machines are drawn whole, and so are larger ones that someone has arranged."""
        machine = self._view.machine
        if machine not in self._whole:
            self.keep(machine, None)
            is_arranged = sizes.can_draw(machine) and any(
                look.cell for look in machine.looks.used()
            )
            if sizes.reads_whole(machine) or is_arranged:
                await self.draw_whole()

    async def draw_whole(self) -> None:
        # If the user stops this, the machine is shown a neighbourhood at a time.
        with suppress(CancelledError):
            self.keep(self._view.machine, await self.laid_out(afresh=False))

    async def laid_out(self, *, afresh: bool) -> graph.Picture:
        view, shell = self._view, self._view.shell
        sizes.check_drawable(view.machine)
        diagram = collapsed_diagram(view.machine, shell.theme.ascii_only)
        if afresh:
            free = tuple(replace(node, position=None, cell=None) for node in diagram.nodes)
            diagram = replace(diagram, nodes=free)
        if view.is_source:
            diagram, self._lines[view.machine] = bundled(diagram)
        width, height = shell.stage_size
        return await shell.work("drawing", lambda job: graph.lay_out(diagram, width, height, job))

    def edited(
        self, change: Callable[[Machine], Machine], moves: Mapping[int, tuple[int, int]] | None
    ) -> tuple[Machine, graph.Picture | None] | None:
        """The changed machine, and its picture with the least change. None if nothing changed."""
        view, picture = self._view, self.whole
        seen = edits.place(view.machine, picture.cells) if picture else view.machine
        machine = change(seen)
        if machine is seen and not moves:
            return None
        if not (picture and sizes.can_draw(machine)):
            return machine, None
        machine = edits.place(machine, moves, anew=True) if moves else machine
        diagram = collapsed_diagram(machine, view.shell.theme.ascii_only)
        picture = graph.redraw(picture, diagram, view.shell.stage_size[0], view.key)
        return edits.place(machine, picture.cells), picture

    def draw_neighbourhood(self) -> None:
        """Unless the last one still shows the selection."""
        view, old = self._view, self.neighbourhood
        if old and view.state_id in old.boxes and view.transition in (None, *old.routes):
            return
        width, height = view.shell.stage_size
        height -= height // 5 if view.simulation else 0
        ascii_only = view.shell.theme.ascii_only
        self.neighbourhood = graph.around(
            view.machine, view.state, width, height, ascii_only, showing=view.transition
        )
        view.framing += 1
