"""The picture of a diagram whose states all have saved cells. Its lines are routed anew."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from lotus_tui.drawing.graph.astar import StepBudget
from lotus_tui.drawing.graph.compaction import compacted
from lotus_tui.drawing.graph.diagram import Diagram, natural_width, node_widths
from lotus_tui.drawing.graph.geometry import Box, Cell
from lotus_tui.drawing.graph.incremental import redraw
from lotus_tui.drawing.graph.layers import in_layers
from lotus_tui.drawing.graph.picture import Picture
from lotus_tui.drawing.graph.routing import route_all
from lotus_tui.drawing.graph.spanning_forest import SpanningForest
from lotus_tui.model.job import Job

_STEPS_TO_ROUTE, _STEPS_TO_TIDY = 20_000, 6000
_OPEN_PITCH = 10
_MOST_ROWS_FOR_EACH_PART = 200


def as_saved(diagram: Diagram, width: int, job: Job) -> Picture | None:
    """None unless the cells can be used. States move only to save lines from being stubs."""
    if not (boxes := _saved_boxes(diagram, width)):
        return None
    pictures = []
    for picture in _attempts(diagram, boxes, width, job):
        if not picture.stub_count:
            return picture
        pictures.append(picture)
        job.tick()
    return min(pictures, key=lambda picture: picture.stub_count)


def _attempts(
    diagram: Diagram, boxes: Mapping[int, Box], width: int, job: Job
) -> Iterator[Picture]:
    forest = SpanningForest(diagram)
    yield _routed(diagram, boxes, width)
    # The cells may be those of a picture in layers, whose lines no search finds again.
    layered = in_layers(diagram, forest, width, job)
    if 2 * sum(layered.cells[node.key] == node.cell for node in diagram.nodes) > len(boxes):
        edited = redraw(layered, diagram, width)
        if all(edited.cells[node.key] == node.cell for node in diagram.nodes):
            yield edited
    # A large machine was last drawn in layers, perhaps for another width.
    yield layered if forest.is_large else compacted(_routed(diagram, _opened_up(boxes), width))


def _routed(diagram: Diagram, boxes: Mapping[int, Box], width: int) -> Picture:
    router = route_all(diagram, boxes, width, budget := StepBudget(_STEPS_TO_ROUTE))
    return router.tidied(diagram.edges, StepBudget(min(budget.steps, _STEPS_TO_TIDY))).finish()


def _opened_up(boxes: Mapping[int, Box]) -> dict[int, Box]:
    rows = sorted({box.y for box in boxes.values()})
    return {key: box._replace(y=rows.index(box.y) * _OPEN_PITCH) for key, box in boxes.items()}


def _saved_boxes(diagram: Diagram, width: int) -> dict[int, Box] | None:
    """Padded for their lines if there is room."""
    cells = {node.key: node.cell for node in diagram.nodes if node.cell}
    if len(cells) < len(diagram.nodes):
        return None
    for widths in node_widths(diagram), {node.key: natural_width(node) for node in diagram.nodes}:
        boxes = {key: Box.at(cell, widths[key]) for key, cell in cells.items()}
        if _usable(diagram, boxes, width):
            return boxes
    return None


def _usable(diagram: Diagram, boxes: Mapping[int, Box], width: int) -> bool:
    """Whether saved boxes fit the width, keep apart, and are not absurdly far down."""
    bounds, parts = Picture(diagram, boxes, {}).bounds, len(boxes) + len(diagram.edges)
    if bounds.width > width or bounds.height > _MOST_ROWS_FOR_EACH_PART * parts:
        return False
    taken: set[Cell] = set()
    for box in boxes.values():
        cells = {(x, box.y) for x in range(box.x - 1, box.right + 2)}
        if cells & taken:
            return False
        taken |= cells | {(x, box.y + dy) for x in range(box.x, box.right + 1) for dy in (-1, 1)}
    return True
