"""Composite states in a picture: a closed one is a single node, and an open one has a frame."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from rich.cells import cell_len

from lotus_tui.drawing.graph import Diagram, Node, Picture, Shape, diagram_of
from lotus_tui.model import grouping
from lotus_tui.model.machine import Group, Machine
from lotus_tui.model.text import printable

Point = tuple[int, int]


def collapsed_diagram(machine: Machine, ascii_only: bool = False) -> Diagram:
    """Every transition that crosses the edge of a closed group keeps its own line and label."""
    flat = diagram_of(machine, ascii_only)
    covers = {
        key: cover
        for key, look in zip(machine.ids.tolist(), machine.looks, strict=True)
        if (cover := grouping.closed_around(machine, look))
    }
    nodes: dict[int, Node] = {}
    for node in flat.nodes:
        shown = _node_for(covers[node.key], ascii_only) if node.key in covers else node
        if node.initial or shown.key not in nodes:
            nodes[shown.key] = replace(shown, initial=node.initial)
    keys = {key: cover.id for key, cover in covers.items()}
    edges = (
        replace(
            edge,
            source=keys.get(edge.source, edge.source),
            target=keys.get(edge.target, edge.target),
        )
        for edge in flat.edges
        if edge.source not in keys or keys[edge.source] != keys.get(edge.target)
    )
    return Diagram(tuple(nodes.values()), tuple(edges))


def _node_for(group: Group, ascii_only: bool) -> Node:
    name, look = printable(group.name, ascii_only), group.look
    return Node(group.id, name, Shape.COMPOSITE, position=look.position, cell=look.cell)


def frames(machine: Machine, picture: Picture) -> Iterator[tuple[Point, str]]:
    """Dots round the members of each open group, and its name, wherever the picture is blank."""
    looks = grouping.looks_by_id(machine) if machine.groups else {}
    around = {key: grouping.enclosing(machine, looks[key]) for key in picture.boxes if looks}
    for group in (each for each in machine.groups if each.is_open):
        depths = {key: groups.index(group) for key, groups in around.items() if group in groups}
        if depths:
            yield from _frame(picture, group.name, list(depths), 1 + max(depths.values()))


def _frame(
    picture: Picture, name: str, members: list[int], margin: int
) -> Iterator[tuple[Point, str]]:
    boxes = [picture.boxes[key] for key in members]
    left = min(box.x for box in boxes) - 2 * margin
    right = max(box.x + box.width for box in boxes) + 2 * margin - 1
    top, bottom = min(box.y for box in boxes) - margin, max(box.y for box in boxes) + margin
    edge = [(x, y) for y in (top, bottom) for x in range(left, right + 1)]
    edge += [(x, y) for x in (left, right) for y in range(top + 1, bottom)]
    free = {point for point in edge if picture.at(*point) is None}
    title = f" {printable(name)} "
    for x, y in edge:
        if (taken := {(x + at, y) for at in range(cell_len(title))}) <= free:
            yield (x, y), title
            free -= taken
            break
    yield from ((point, "·") for point in free)
