"""Draws a high-level chart (HMSC) as a graph of its nodes."""

from __future__ import annotations

from lotus_tui.drawing.graph import Diagram, Edge, Node, Picture, Shape, lay_out
from lotus_tui.model.chart import Flow, FlowNode
from lotus_tui.model.text import printable

START = ""
"""Stands for a label, where the start is a choice and is drawn as a node."""
_SHAPES = {"reference": Shape.COMPOSITE, "final": Shape.FINAL}


def draw_flow(
    flow: Flow, width: int, height: int | None = None, ascii_only: bool = False
) -> Picture:
    return lay_out(flow_diagram(flow, ascii_only), width, height)


def flow_diagram(flow: Flow, ascii_only: bool) -> Diagram:
    """A node's key is its place in `flow.nodes`. The start, if it is a choice, comes after them."""
    keys = {node.label: key for key, node in enumerate(flow.nodes)}
    drawn = list(flow.nodes)
    if len(flow.start) != 1:
        drawn.append(FlowNode(START, "connect", "start", following=flow.start))
    first = keys[flow.start[0]] if len(flow.start) == 1 else len(flow.nodes)
    nodes = [
        Node(
            key,
            printable(_name(n), ascii_only),
            _SHAPES.get(n.kind, Shape.PLAIN),
            key == first,
            cell=flow.cells.get(n.label),
        )
        for key, n in enumerate(drawn)
    ]
    pairs = [(key, keys[label]) for key, node in enumerate(drawn) for label in node.following]
    edges = [Edge(key, source, target, "") for key, (source, target) in enumerate(pairs)]
    return Diagram(tuple(nodes), tuple(edges))


def _name(node: FlowNode) -> str:
    return "end" if node.kind == "final" else node.name or node.label
