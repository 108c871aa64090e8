"""The first picture of a diagram: which arrangements to try, and which to keep."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import pairwise

from lotus_tui.drawing.graph.arrangements import ROW_PITCH, as_in_file, as_tree, spaced
from lotus_tui.drawing.graph.diagram import Diagram
from lotus_tui.drawing.graph.editing import redraw
from lotus_tui.drawing.graph.geometry import Box, Cell
from lotus_tui.drawing.graph.lattice import arrange
from lotus_tui.drawing.graph.layers import in_layers
from lotus_tui.drawing.graph.lettering import natural_width, node_widths, text_width
from lotus_tui.drawing.graph.picture import Picture
from lotus_tui.drawing.graph.routing import crossing_count, route_all, tangle
from lotus_tui.drawing.graph.search import Budget
from lotus_tui.drawing.graph.squeezing import squeezed
from lotus_tui.drawing.graph.structure import Structure
from lotus_tui.model.job import Job

_MOST_STATES, _MOST_EDGES, _MOST_CYCLES = 120, 150, 28
"""Beyond these only layers are tried."""
_BEAM_EFFORT, _WIDEST_BEAM = 1600, 40
_STEPS_IN_ALL, _STEPS_PER_TRY = 20_000, 12_000
_FEWEST_STEPS = 2000
_ARRANGEMENTS_TRIED = 4
_SPACINGS = ((2, 7), (5, 9))
"""Spare columns between states, and rows from one to the next; what is not used is squeezed out."""
_STEPS_TO_TIDY = 2500
_COST_OF_A_ROW, _COST_OF_A_TURN_IN_THE_MAIN_PATH = 30, 250


def lay_out(
    diagram: Diagram, width: int, height: int | None = None, job: Job | None = None
) -> Picture:
    """A picture within `width` whenever possible, and then within `height`.

    Saved cells are used if they fit, or else the file's positions if they do.
    """
    if not diagram.nodes:
        return Picture(diagram, {}, {})
    layout = _Layout(diagram, max(width, 1), height, job or Job())
    return layout.as_saved() or layout.afresh()


class _Layout:
    def __init__(self, diagram: Diagram, width: int, height: int | None, job: Job) -> None:
        self.diagram, self.width, self.height, self.job = diagram, width, height, job
        self.widths = node_widths(diagram)
        self.structure = Structure(diagram)
        edges, cycles = len(self.structure.edges), len(self.structure.edges) - len(diagram.nodes)
        self.is_large = (
            len(diagram.nodes) > _MOST_STATES or edges > _MOST_EDGES or cycles > _MOST_CYCLES
        )
        self.steps_left = _STEPS_IN_ALL

    def as_saved(self) -> Picture | None:
        nodes = self.diagram.nodes
        padded = {node.key: Box.at(node.cell, self.widths[node.key]) for node in nodes if node.cell}
        bare = {node.key: Box.at(node.cell, natural_width(node)) for node in nodes if node.cell}
        if len(bare) < len(nodes) or not (boxes := next(filter(self._usable, (padded, bare)), {})):
            return None
        router = route_all(self.diagram, boxes, self.width, Budget(_STEPS_IN_ALL))
        if router.missing:
            # The cells may be those of a fresh picture, whose lines the search cannot find again.
            fresh = self.afresh()
            if 2 * sum(fresh.cells[node.key] == node.cell for node in nodes) > len(nodes):
                again = redraw(fresh, self.diagram, self.width)
                exact = all(again.cells[node.key] == node.cell for node in nodes)
                if exact and again.stub_count < len(router.missing):
                    return again
        return router.finish()

    def _usable(self, boxes: Mapping[int, Box]) -> bool:
        """Whether saved boxes fit the width, keep apart, and are not absurdly far down."""
        bounds = Picture(self.diagram, boxes, {}).bounds
        if bounds.width > self.width or bounds.height > 200 * (
            len(boxes) + len(self.diagram.edges)
        ):
            return False
        taken: set[Cell] = set()
        for box in boxes.values():
            cells = {(x, box.y) for x in range(box.x - 1, box.right + 2)}
            if cells & taken:
                return False
            taken |= cells | {
                (x, box.y + dy) for x in range(box.x, box.right + 1) for dy in (-1, 1)
            }
        return True

    def afresh(self) -> Picture:
        pictures: list[Picture] = []
        for places in () if self.is_large else self._natural_arrangements():
            picture = self._drawn(places)
            if picture and self._fits(picture):
                return picture
            pictures += [picture] if picture else []
        if not self.is_large:
            pictures += self._searched()
        if all(picture.width > self.width for picture in pictures):
            pictures.append(in_layers(self.diagram, self.structure, self.width, self.job))
        return min(pictures, key=self._demerit)

    def _natural_arrangements(self) -> Iterator[dict[int, Cell]]:
        """Those that are taken without comparison, if they fit."""
        for places in as_in_file(self.diagram), self.structure.is_tree and as_tree(self.structure):
            if places and self._narrow_enough(places):
                yield places

    def _narrow_enough(self, places: Mapping[int, Cell]) -> bool:
        return self._states_width(self._boxes(places, 0, ROW_PITCH)) <= self.width

    def _lattice_arrangements(self) -> list[dict[int, Cell]]:
        size = len(self.diagram.nodes) + len(self.structure.edges)
        beam = max(min(_BEAM_EFFORT // size, _WIDEST_BEAM), 6)
        # Wide states that come late can undo the first search, which cannot take columns back.
        for width in (self.width, self.width * 4 // 5):
            pane = (width, self.height)
            found = arrange(self.diagram, self.structure, self.widths, pane, beam, self.job)
            if narrow := list(filter(self._narrow_enough, found)):
                return narrow
        return found[:1]

    def _searched(self) -> Iterator[Picture]:
        self.steps_left = max(self.steps_left, _STEPS_PER_TRY)
        fitted = False
        for number, places in enumerate(self._lattice_arrangements()):
            if self.steps_left < _FEWEST_STEPS or number >= _ARRANGEMENTS_TRIED * (
                1 if fitted else 3
            ):
                return
            if picture := self._drawn(places):
                fitted = fitted or self._fits(picture)
                yield picture
                if fitted and self._is_plain(picture):
                    return

    def _drawn(self, places: Mapping[int, Cell]) -> Picture | None:
        """The arrangement with all its lines; None if some have no route."""
        for slack, pitch in _SPACINGS:
            self.job.tick()
            budget = Budget(allowed := min(_STEPS_PER_TRY, self.steps_left))
            router = route_all(self.diagram, self._boxes(places, slack, pitch), self.width, budget)
            self.steps_left -= allowed - budget.steps + 20 * len(self.diagram.edges)
            if not router.missing:
                budget = Budget(allowed := min(_STEPS_TO_TIDY, self.steps_left))
                router = router.tidied(self.structure.edges, budget)
                self.steps_left -= allowed - budget.steps
                return squeezed(router.finish())
        return None

    def _boxes(self, places: Mapping[int, Cell], slack: int, pitch: int) -> dict[int, Box]:
        """With as much of `slack` as leaves a margin for the lines around the outside."""
        last = max(x for x, _ in places.values())
        loops = [e for e in self.diagram.edges if e.is_loop and places[e.source][0] == last]
        margin = max((text_width(edge.label) + 3 for edge in loops), default=2)
        margin += (len(self.structure.edges) - len(self.structure.parent)) // 2
        while True:
            boxes = spaced(self.diagram, places, self.widths, slack, pitch)
            if slack == 0 or self._states_width(boxes) + margin <= self.width:
                return boxes
            slack -= 1

    def _states_width(self, boxes: Mapping[int, Box]) -> int:
        return Picture(self.diagram, boxes, {}).width

    def _fits(self, picture: Picture) -> bool:
        return self._overflow(picture) == (0, 0)

    def _overflow(self, picture: Picture) -> tuple[int, int]:
        too_tall = 0 if self.height is None else max(picture.height - self.height, 0)
        return max(picture.width - self.width, 0), too_tall

    def _is_plain(self, picture: Picture) -> bool:
        """Whether another arrangement could hardly be better."""
        bends = [len(picture.routes[edge.key].corners) for edge in self.structure.edges]
        allowed = 0 if self._turns_in_main_path(picture) else 2
        return max(bends, default=0) <= allowed and not crossing_count(self.diagram, picture.routes)

    def _turns_in_main_path(self, picture: Picture) -> int:
        path = [picture.cells[key] for key in self.structure.main_path]
        return sum(y != to_y or to_x < x for (x, y), (to_x, to_y) in pairwise(path))

    def _demerit(self, picture: Picture) -> tuple[int, int, int]:
        too_wide, too_tall = self._overflow(picture)
        cost = tangle(self.diagram, picture.routes) + _COST_OF_A_ROW * picture.height
        cost += _COST_OF_A_TURN_IN_THE_MAIN_PATH * self._turns_in_main_path(picture)
        return too_wide, too_tall, cost
