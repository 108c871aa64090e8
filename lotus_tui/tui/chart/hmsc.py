"""A high-level chart as a graph of scenarios, one of which is selected."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from textual import events

from lotus_tui.drawing.graph import Picture, Role, Span
from lotus_tui.drawing.hmsc import draw_flow
from lotus_tui.model.chart import Flow, FlowNode
from lotus_tui.operations.info import description
from lotus_tui.tui.chart.view import ChartView
from lotus_tui.tui.shell.bars import drawing, more
from lotus_tui.tui.shell.commands import add_mode
from lotus_tui.tui.shell.interface import Shell, register
from lotus_tui.tui.shell.pane import Pane, Slot
from lotus_tui.tui.shell.workers import BackgroundValue
from lotus_tui.tui.terminal.keyboard import Press
from lotus_tui.tui.terminal.lines import Line, window

_NO_FLOW = Flow((), ())
_DRAWN_AT_ONCE = 12
_NODE_ROLES = {"reference": "composite", "final": "final"}


add_mode("flow", "In a high-level chart", 80)


@register
class FlowPane(Pane):
    slot, rank = Slot.STAGE, 40
    mode = "flow"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.view = shell.get(ChartView)
        self._selected: dict[str, str] = {}
        """A node's label for each chart, so that coming back finds it selected."""
        self._drawn: BackgroundValue[Picture] = BackgroundValue(shell, shell.sync)
        self._origin = (0, 0)
        self._hidden: Line = []

    @property
    def is_open(self) -> bool:
        return self.view.drawn.flow is not None

    @property
    def _flow(self) -> Flow:
        return self.view.drawn.flow or _NO_FLOW

    @property
    def _key(self) -> int | None:
        nodes, label = self._flow.nodes, self._selected.get(self.view.chart.name)
        keys = [key for key, node in enumerate(nodes) if node.label == label]
        keys += [key for key, node in enumerate(nodes) if node.kind == "reference"]
        return keys[0] if keys else 0 if nodes else None

    @property
    def node(self) -> FlowNode | None:
        return None if (key := self._key) is None else self._flow.nodes[key]

    @property
    def picture(self) -> Picture | None:
        """None while a large one is being drawn."""
        wanted = self._flow, max(1, self.area.width - 2), self.inner_height
        draw = partial(draw_flow, *wanted, self.shell.theme.ascii_only)
        return self._drawn.get(draw.args, draw, is_slow=len(self._flow.nodes) > _DRAWN_AT_ONCE)

    def move(self, dx: int, dy: int) -> None:
        picture, key = self.picture, self._key
        if picture and key is not None:
            if (key := picture.nearest(key, dx, dy)) == len(self._flow.nodes):
                key = picture.nearest(key, dx, dy)  # The start is no node: pass over it.
            self._select(key)

    def _select(self, key: int | None) -> None:
        if key is not None and key < len(self._flow.nodes):
            self._selected[self.view.chart.name] = self._flow.nodes[key].label

    def _is_missing(self, node: FlowNode) -> bool:
        return node.kind == "reference" and node.name not in self.shell.document.project.names

    def heading(self) -> tuple[Line, Line]:
        chart = self.view.chart
        name = [(chart.name, "title")]
        if self.view.is_editing:
            return name, []
        missing = [f"no chart {node.name}" for node in self._flow.nodes if self._is_missing(node)]
        faults = [f"error in line {chart.fault.line}"] if chart.fault else missing
        health = [(f"✗ {fault}", "bad") for fault in faults[:1]]
        return [*name, (f" · {description(self.view.drawn)}", "muted")], health

    def footing(self) -> tuple[Line, Line]:
        node = self.node
        selected = [(node.name or node.label, "title"), (" · ", "muted")] if node else []
        return [*selected, (self.view.delivery_words, "muted")], self._hidden

    def body(self, width: int, height: int) -> Iterator[Line]:
        picture, key = self.picture, self._key
        if picture is None:
            yield from drawing(width, height)
            return
        x, y = (picture.left, picture.top) if key is None else picture.cells[key]
        left = _window_start(picture.left, picture.width, width, x)
        top = _window_start(picture.top, picture.height, height, y)
        self._origin = left, top
        self._hidden = more(
            picture.left < left,
            picture.top < top,
            picture.top + picture.height > top + height,
            picture.left + picture.width > left + width,
        )
        leaving = {edge.key for edge in picture.diagram.edges if edge.source == key}
        for row in range(top, top + height):
            spans = picture.spans(row, self.shell.theme.ascii_only)
            yield window(((s.x, s.text, self._roles(s, key, leaving)) for s in spans), left, width)

    def _roles(self, span: Span, selected: int | None, leaving: set[int]) -> str:
        if span.role not in (Role.STATE, Role.MARK):
            return "line outgoing" if leaving.intersection(span.keys) else "line"
        if span.role is Role.MARK or span.keys[0] == len(self._flow.nodes):
            return "muted"
        node = self._flow.nodes[span.keys[0]]
        role = "bad" if self._is_missing(node) else _NODE_ROLES.get(node.kind, "plain")
        return f"{role} selected" if span.keys[0] == selected else role

    def on_click(self, event: events.Click) -> None:
        picture = self.picture
        span = picture and picture.at(self._origin[0] + event.x - 1, self._origin[1] + event.y - 1)
        if self.claim() and span and span.role is Role.STATE:
            self._select(span.keys[0])
            if event.chain == 2:
                self.shell.post_command("open-scenario")
        self.shell.keyboard.put(Press(""))


def _window_start(start: int, size: int, room: int, wanted: int) -> int:
    """Centred if it all fits. Otherwise around `wanted`, moving in jumps for slow links."""
    if size <= room:
        return start - (room - size) // 2
    jump = max(1, room // 3)
    return start + max(0, min(((wanted - start) // jump - 1) * jump, size - room))
