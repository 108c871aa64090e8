"""What is to be drawn, from top to bottom, before anything has a position."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from lotus_tui.drawing.msc.picture import Role
from lotus_tui.drawing.msc.text import displayed
from lotus_tui.model.chart import Act, Event


class Shape(Enum):
    ARROW = auto()
    """A whole message on one row."""
    SEND = auto()
    RECEIVE = auto()
    """With the SEND of the same message, a message whose halves are on different rows."""
    STUB_OUT = auto()
    STUB_IN = auto()
    """A short arrow whose far end is a name instead of an axis."""
    CREATE = auto()
    STOP = auto()
    MARK = auto()
    """A sign on one axis, with text beside it."""
    BAR = auto()
    CONDITION = auto()
    BEGIN_COREGION = auto()
    END_COREGION = auto()
    OPEN_BOX = auto()
    DIVIDE_BOX = auto()
    CLOSE_BOX = auto()


class Symbol(NamedTuple):
    kind: Shape
    axes: tuple[int, ...]
    """From 1. Sender and receiver for a message; otherwise from left to right."""
    text: str = ""
    sign: str = ""
    """A mark's character, or the name at a stub's far end."""
    side: int = 1
    """Where a stub points if it can: -1 for left, 1 for right."""
    may_turn: bool = True
    """Whether a stub may point the other way to save room."""
    message: int = 0
    lane: int = 0
    """Cells from the receiver's axis to where a message runs down; negative on the left."""
    warns: bool = False
    lines: tuple[int | None, ...] = ()
    moments: tuple[int, ...] = ()

    @property
    def wording(self) -> str:
        """The text to wrap. A stub with too little room names its far end in words."""
        word = {Shape.STUB_OUT: "to", Shape.STUB_IN: "from"}.get(self.kind)
        return f"{self.text} {word} {self.sign}".lstrip() if word else self.text


@dataclass
class Script:
    axes: dict[str, int]
    ascii_only: bool
    timed: bool = False
    """Whether each symbol needs a row of its own, so that the order of all can be read."""
    symbols: list[Symbol] = field(default_factory=list)
    blocked: set[int] = field(default_factory=set)
    captions: list[tuple[str, Role]] = field(default_factory=list)

    def shown(self, text: str) -> str:
        return displayed(text, self.ascii_only)

    def label(self, event: Event) -> str:
        return self.shown(f"{event.name}({event.arguments})" if event.arguments else event.name)

    def message(self, kind: Shape, *halves: Event, message: int = 0) -> Symbol:
        """An ARROW of both halves, output first, or the SEND or RECEIVE of one."""
        axes = self.axes[halves[0].sender], self.axes[halves[0].receiver]
        worded = next((half for half in halves if half.arguments), halves[0])
        lines = tuple(half.line for half in halves)
        return Symbol(kind, axes, self.label(worded), message=message, lines=lines)

    def alone(self, event: Event, unmatched: bool = False) -> Symbol:
        """An event that is drawn without any other."""
        if event.is_message:
            return self._stub(event, unmatched)
        axis, lines = self.axes[event.instance], (event.line,)
        if event.act is Act.STOP:
            return Symbol(Shape.STOP, (axis,), lines=lines)
        if event.act is Act.CREATE and event.name != event.instance:
            return Symbol(Shape.CREATE, (axis, self.axes[event.name]), "create", lines=lines)
        sign, verb = _MARKS[event.act]
        return Symbol(Shape.MARK, (axis,), (verb + self.label(event)).rstrip(), sign, lines=lines)

    def _stub(self, event: Event, unmatched: bool) -> Symbol:
        axis, is_output = self.axes[event.instance], event.act is Act.OUT
        far_end = self.shown(event.partner) + "?" * unmatched
        if event.stray:
            far_end = f"{'lost' if is_output else 'found'} {far_end}".rstrip()
        towards = self.axes.get(event.partner, 0 if axis == 1 < len(self.axes) else axis)
        return Symbol(
            Shape.STUB_OUT if is_output else Shape.STUB_IN,
            (axis,),
            self.label(event),
            far_end,
            side=-1 if towards < axis else 1,
            warns=unmatched,
            lines=(event.line,),
        )


_MARKS = {
    Act.ACTION: ("●", ""),
    Act.CREATE: ("●", "create "),
    Act.START_TIMER: ("◇", "start "),
    Act.STOP_TIMER: ("◇", "stop "),
    Act.TIMEOUT: ("◇", "timeout "),
}


def number_axes(declared: Iterable[str], events: Iterable[Event]) -> dict[str, int]:
    """The declared instances, then any other that an event needs."""
    names = dict.fromkeys(declared)
    for event in events:
        names.setdefault(event.instance)
        if event.act is Act.CREATE:
            names.setdefault(event.name)
        elif event.is_paired:
            names.setdefault(event.partner)
    return {name: axis for axis, name in enumerate(names, 1)}
