"""The steps that a chart's traces are made of, numbered, and the order in which they read."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from lotus_tui.model.chart import Act, Delivery, Event
from lotus_tui.model.machine import TAU
from lotus_tui.scenarios.unrolling import Atom


class Step(NamedTuple):
    label: str
    events: tuple[Event, ...]
    """Events that it stands for: one, or under sync delivery an output and an input."""
    instances: frozenset[str]
    rank: int
    """Of its first occurrence."""


class Steps:
    def __init__(self, atoms: Sequence[Atom], delivery: Delivery) -> None:
        self.rank = _ranks(atoms)
        """By the position of an atom: where it comes when the chart is read."""
        self.number: list[int] = []
        """By the position of an atom: its step."""
        self.all: list[Step] = []
        joint = _joint_labels(atoms) if delivery == "sync" else {}
        numbers: dict[str, int] = {}
        for atom in atoms:
            event = atom.event
            label = joint[_triple(event)] if joint and event.is_paired else event.label
            if label not in numbers:
                numbers[label] = len(self.all)
                events = _halves(event) if joint and event.is_paired else (event,)
                instances = frozenset(each.instance for each in events)
                self.all.append(Step(label, events, instances, self.rank[atom.position]))
            self.number.append(numbers[label])


def _triple(event: Event) -> tuple[str, str, str]:
    return event.sender, event.receiver, event.name


def _halves(event: Event) -> tuple[Event, Event]:
    sender, receiver, name = _triple(event)
    return Event(Act.OUT, sender, name, receiver), Event(Act.IN, receiver, name, sender)


def _joint_labels(atoms: Sequence[Atom]) -> dict[tuple[str, str, str], str]:
    """The message's name; with its ends, `take(PH1,F1)`, where the name would not be enough."""
    triples = {_triple(atom.event) for atom in atoms if atom.event.is_paired}
    uses = Counter(name for _, _, name in triples)
    uses.update([TAU, "", *(atom.event.label for atom in atoms if not atom.event.is_paired)])
    return {
        (sender, receiver, name): name if uses[name] == 1 else f"{name}({sender},{receiver})"
        for sender, receiver, name in triples
    }


def _ranks(atoms: Sequence[Atom]) -> list[int]:
    """The written order if that can happen; if not, both ends of each arrow together."""
    first: dict[int | None, Atom] = {}
    for atom in atoms:
        if atom.message is not None:
            first.setdefault(atom.message, atom)
    if all(atom.event.act is Act.OUT for atom in first.values()):
        return [atom.position for atom in atoms]
    return [first.get(atom.message, atom).position for atom in atoms]
