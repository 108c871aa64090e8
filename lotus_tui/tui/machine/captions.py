"""The words around a picture: its name, its health, the selection, and what to press."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import compress
from typing import TYPE_CHECKING

from lotus_tui.drawing import sizes
from lotus_tui.model import grouping
from lotus_tui.model.machine import Kind, Machine
from lotus_tui.model.probability import short_text
from lotus_tui.model.text import counted
from lotus_tui.tui.shell.commands import key_of
from lotus_tui.tui.terminal.lines import Line, length

if TYPE_CHECKING:
    from lotus_tui.tui.machine.view import MachineView


def machine_heading(view: MachineView) -> Line:
    if not view.exists:
        entry = view.bench.document.entry
        return [(entry.name, "title")] if entry else []
    size = counted(view.machine.state_count, "state")
    if view.picture and not view.is_whole and not view.as_table:
        size = f"{len(view.picture.boxes)} of {size}"
        if sizes.can_draw(view.machine) and view.bench.mode in ("edit", "process"):
            size += f", {key_of('whole')} draws all"
    return [(view.machine.name, "title"), (f" · {size}", "muted")]


def health(view: MachineView) -> Line:
    machine, verdict, document = view.machine, view.verdict, view.bench.document
    if not machine.state_count:
        return []
    if verdict is None:
        return [(f"{key_of('check')} checks it", "muted")]
    stuck, cut_off = len(verdict.deadlocks), len(verdict.unreachable)
    where = f"deadlock in {machine.names[verdict.deadlocks[0]]}" if stuck == 1 else ""
    found = [
        (
            document.compositions.is_stale(machine, document.project),
            f"! out of date: {key_of('compose')} renews it",
            "warning",
        ),
        (document.compositions.is_astray(machine), "! differs from its components", "warning"),
        (stuck, f"✗ {where or counted(stuck, 'deadlock')}", "bad"),
        (verdict.error, "✗ error reachable", "bad"),
        (cut_off, f"! {cut_off:,} unreachable", "warning"),
        (verdict.bad_sums, f"! {counted(len(verdict.bad_sums), 'sum')} not 1", "warning"),
    ]
    line = [piece for is_so, text, role in found if is_so for piece in (("  ", ""), (text, role))]
    caveat = [(" (guards ignored)", "muted")] if machine.has_guards else []
    if view.is_source and not view.bench.source.is_open:
        caveat = [(f" ({key_of('check')} checks the rest)", "muted")]
    return line[1:] or [("✓ no deadlock", "good"), *caveat]


def selection(view: MachineView) -> Line:
    machine, state = view.machine, view.state
    if not machine.state_count:
        return []
    if view.transition is not None:
        return [
            (machine.names[int(machine.source[view.transition])], ""),
            (" ", ""),
            *arrow(machine, view.transition),
            *running_sum(machine, int(machine.source[view.transition])),
        ]
    if view.group and not view.simulation:
        return [(view.group.name, "title"), (f" · {view.notes()[0]}", "muted")]
    kind = Kind(machine.kinds[state])
    facts = [
        *(f"in {group.name}" for group in grouping.enclosing(machine, machine.looks[state])),
        "initial" if state == machine.initial else "",
        kind.name.lower() if kind is not Kind.PLAIN else "",
        "  ".join(f"{name}={own}" for name, own in machine.local_states(state).items()),
    ]
    return [
        (machine.names[state], "title"),
        *running_sum(machine, state),
        *((f" · {fact}", "muted") for fact in facts if fact),
    ]


def running_sum(machine: Machine, state: int) -> Line:
    """The sum of the probabilities out of a state, where it has any."""
    given = [
        p for step in machine.outgoing(state) if (p := machine.probabilities[step]) is not None
    ]
    if not given:
        return []
    text = short_text(sum(given, Fraction()))
    return [(" · ", "muted"), (f"sum {text}", "good" if text in ("1", "~1") else "warning")]


def arrow(machine: Machine, transition: int) -> Line:
    step = machine.transitions[transition]
    return [
        ("─", "line"),
        (step.label, "outgoing"),
        ("─► ", "line"),
        (machine.names[step.target], ""),
    ]


def more(left: bool, above: bool, below: bool, right: bool) -> Line:
    """Which ways a picture goes on beyond its pane."""
    arrows = "".join(compress("←↑↓→", (left, above, below, right)))
    return [(f"more {arrows}", "key")] if arrows else []


def offered(offers: Sequence[tuple[str, str]], width: int, height: int) -> Iterator[Line]:
    """For the middle of an empty pane: commands by name, and what each does."""
    lines = [[(key_of(name), "key"), (f"  {text}", "muted")] for name, text in offers]
    return _centred(lines, width, height)


def drawing(width: int, height: int) -> Iterator[Line]:
    """In place of a picture that is not ready."""
    return _centred([[("drawing…", "muted")]], width, height)


def _centred(lines: Sequence[Line], width: int, height: int) -> Iterator[Line]:
    margin = " " * max(0, (width - max(map(length, lines))) // 2)
    yield from [[]] * ((height - len(lines)) // 2)
    yield from ([(margin, ""), *line] for line in lines)
