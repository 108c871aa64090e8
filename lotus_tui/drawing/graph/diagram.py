"""What is to be drawn: named nodes and labelled edges, with no coordinates of their own."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import TYPE_CHECKING

from lotus_tui.model.text import printable

if TYPE_CHECKING:
    from lotus_tui.model.machine import Machine


class Shape(Enum):
    """A shape's value is its pair of brackets."""

    PLAIN = ("(", ")")
    FINAL = ("((", "))")
    ERROR = ("<!", "!>")
    COMPOSITE = ("[[", "]]")


@dataclass(frozen=True, slots=True)
class Node:
    key: int
    name: str
    shape: Shape = Shape.PLAIN
    initial: bool = False
    position: tuple[float, float] | None = None
    """Pixels in the Java tool's window."""
    cell: tuple[int, int] | None = None
    """Where an earlier picture had it; see `Picture.cells`."""
    more: int = 0
    """How many of its transitions, in or out, a partial view leaves out."""


@dataclass(frozen=True, slots=True)
class Edge:
    key: int
    source: int
    target: int
    label: str

    @property
    def is_loop(self) -> bool:
        return self.source == self.target


@dataclass(frozen=True, slots=True)
class Diagram:
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()


def diagram_of(machine: Machine, ascii_only: bool = False) -> Diagram:
    """The whole of `machine`. Node keys are state ids; edge keys are transition numbers."""
    return Diagram(
        tuple(node_of(machine, state, ascii_only) for state in range(machine.state_count)),
        tuple(edge_of(machine, step, ascii_only) for step in range(machine.transition_count)),
    )


def node_of(machine: Machine, number: int, ascii_only: bool) -> Node:
    state = machine.states[number]
    return Node(
        key=int(machine.ids[number]),
        name=printable(state.name, ascii_only),
        shape=Shape[state.kind.name],
        initial=number == machine.initial,
        position=state.look.position,
        cell=state.look.cell,
    )


def edge_of(machine: Machine, number: int, ascii_only: bool) -> Edge:
    step = machine.transitions[number]
    source, target = int(machine.ids[step.source]), int(machine.ids[step.target])
    return Edge(number, source, target, printable(step.label, ascii_only))
