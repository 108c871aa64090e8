"""The words around a picture: its name, its health, the selection, and what to press."""

from __future__ import annotations

from fractions import Fraction

from lotus_tui.model import grouping
from lotus_tui.model.machine import Kind, Machine
from lotus_tui.model.probability import short_text
from lotus_tui.model.text import about, counted
from lotus_tui.tui.machine.compositions import compositions_of
from lotus_tui.tui.machine.view import MachineView
from lotus_tui.tui.shell.commands import key_of
from lotus_tui.tui.terminal.lines import Line


def machine_heading(view: MachineView) -> Line:
    if not view.exists:
        entry = view.shell.document.entry
        glance = view.unbuilt.found.get(entry) if entry else None
        known = [(f" · {about(glance.states, 'state')}", "muted")] if glance else []
        return [(entry.name, "title"), *known] if entry else []
    size = counted(view.machine.state_count, "state")
    if not view.pictures.shows_errors:
        size += f", {key_of('errors')} shows the ways into ERROR"
    return [(view.machine.name, "title"), (f" · {size}", "muted")]


def health(view: MachineView) -> Line:
    machine, verdict, document = view.machine, view.verdict, view.shell.document
    checked = view.checked.get(document.entry) if document.entry else None
    if checked and (
        view.is_source or verdict is None or (verdict.holds and checked[0][1] == "bad")
    ):
        return checked
    if not machine.state_count:
        return _unbuilt_health(view)
    if verdict is None:
        return [(f"{key_of('check')} checks it", "muted")]
    stuck, cut_off = len(verdict.deadlocks), len(verdict.unreachable)
    name = machine.names[verdict.deadlocks[0]] if stuck == 1 else ""
    where = f"deadlock in {name}" if name and not (machine.parts and name.isdecimal()) else ""
    is_part = view.is_source and document.composite not in (None, document.entry)
    found = [
        (
            compositions_of(document).is_stale(machine, document.project),
            f"! out of date: {key_of('compose')} renews it",
            "warning",
        ),
        (
            compositions_of(document).differs_from_components(machine),
            "! differs from its components",
            "warning",
        ),
        (stuck, f"✗ {where or counted(stuck, 'deadlock')}", "bad"),
        (verdict.error and not (machine.is_property or is_part), "✗ error reachable", "bad"),
        # A semaphore or a buffer has ERROR for misuse, which its partners are meant to avoid.
        (verdict.error and not machine.is_property and is_part, "reaches ERROR if alone", "muted"),
        (cut_off, f"! {cut_off:,} unreachable", "warning"),
        (verdict.bad_sums, f"! {counted(len(verdict.bad_sums), 'sum')} not 1", "warning"),
    ]
    line = [piece for is_so, text, role in found if is_so for piece in (("  ", ""), (text, role))]
    caveat = [(" (guards ignored)", "muted")] if machine.has_guards else []
    if view.is_source and not view.is_editing:
        target = document.composite
        rest = target.name if target and target is not document.entry else "the rest"
        caveat = [(f" ({key_of('check')} checks {rest})", "muted")]
    if machine.is_property and not line:
        return [("a property", "muted"), *caveat]
    return line[1:] or [("✓ no deadlock", "good"), *caveat]


def _unbuilt_health(view: MachineView) -> Line:
    entry = view.shell.document.entry
    if not (glance := view.unbuilt.found.get(entry) if entry else None):
        return []
    found = ["✗ deadlock"] * glance.has_deadlock + ["✗ error reachable"] * glance.has_error
    if found:
        return [("  ".join(found), "bad")]
    return [("✓ no deadlock", "good"), (f" ({key_of('check')} checks the rest)", "muted")]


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
    if any(machine.guards[step] for step in machine.outgoing(state)):
        return [(f" · sum {text}, guards aside", "muted")]
    return [(" · ", "muted"), (f"sum {text}", "good" if text in ("1", "~1") else "warning")]


def arrow(machine: Machine, transition: int) -> Line:
    step = machine.transitions[transition]
    return [
        ("─", "line"),
        (step.label, "outgoing"),
        ("─► ", "line"),
        (machine.names[step.target], ""),
    ]
