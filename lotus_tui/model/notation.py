"""Transitions as they are typed: `idle -[credit > 0] coin @0.5-> paid`."""

from __future__ import annotations

import re
from fractions import Fraction

from lotus_tui.model import edits
from lotus_tui.model.errors import InputError
from lotus_tui.model.machine import Machine, State
from lotus_tui.model.probability import parse_number, parse_probability
from lotus_tui.model.transitions import Transition

# A guard is followed by a blank, which tells it from an indexed action such as `[0].get`.
_GUARDED = re.compile(r"\[((?:[^\[\]]|\[[^\[\]]*\])*)\](?:\s+|$)(.*)")


def parse_label(text: str) -> tuple[str, str, Fraction | None]:
    """The action, guard and probability in `[guard] action @probability`."""
    guarded = _GUARDED.fullmatch(text.strip())
    guard, rest = guarded.groups() if guarded else ("", text)
    action, at, probability = rest.rpartition("@")
    if at and parse_number(probability) is not None:
        return action.strip(), guard.strip(), parse_probability(probability)
    return rest.strip(), guard.strip(), None


def connect(machine: Machine, source: int, label: str, target: int) -> Machine:
    """With a transition whose label is as typed."""
    action, guard, probability = parse_label(label)
    return edits.add_transition(machine, Transition(source, action, target, guard, probability))


def with_state_named(machine: Machine, name: str) -> tuple[Machine, int]:
    """The state called `name`, made if there is none, and the machine that has it."""
    if next(machine.states_named(name), None) is None:
        return edits.add_state(machine, State(name)), machine.state_count
    return machine, machine.find_state(name)


def draw(machine: Machine, text: str, start: int | None = None) -> Machine:
    """With the transitions of a chain such as `a -x-> b -y-> c`, and any states it lacks.

    A chain that begins with an arrow leaves the state `start`.
    """
    *hops, last = text.split("->")
    if not hops or not last.strip():
        raise InputError("write a transition as: idle -coin-> paid")
    names, labels = zip(*map(_split_hop, hops), strict=True)
    states: list[int] = []
    for name in [*names, last.strip()]:
        if name:
            machine, state = with_state_named(machine, name)
        elif not states and start is not None:
            state = start
        else:
            raise InputError("an arrow lacks the state before it; write: idle -coin-> paid")
        states.append(state)
    for source, label, target in zip(states, labels, states[1:], strict=False):
        machine = connect(machine, source, label, target)
    return machine


def _split_hop(hop: str) -> tuple[str, str]:
    """The state and label in `idle -coin`. With the blank, the name may hold a dash."""
    dash = re.search(r"(?<=\S)\s+-", hop) or re.search("-", hop)
    if not dash:
        return hop.strip(), ""
    label = hop[dash.end() :]
    if label.startswith("-") and label.endswith("-"):  # The longer arrow, `--coin-->`.
        label = label.strip("-")
    return hop[: dash.start()].strip(), label
