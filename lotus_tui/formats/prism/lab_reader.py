"""Reading a `.lab` file: a line that numbers the labels, then each labelled state's numbers."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from lotus_tui.formats.pacing import report
from lotus_tui.formats.prism.labels import deadlocks
from lotus_tui.formats.prism.lines import FILLED_LINE, NUMBER, WORD, first_line, no_such_state
from lotus_tui.formats.prism.names import unescaped
from lotus_tui.model.column import Indices, indices
from lotus_tui.model.errors import error_at
from lotus_tui.model.machine import Kind, Label, Machine
from lotus_tui.model.source import Source

_DECLARATION = re.compile(rf'\s*+({NUMBER})\s*+=\s*+"([^"]++)"\s*+')
_STATE_LINE = re.compile(rf"({NUMBER})\s*+:((?:\s*+{NUMBER}(?!\S))*+)\s*+")
_EXPECTED_HEADER = 'a .lab file begins by numbering its labels, as in 0="init" 1="deadlock"'


def labelled(machine: Machine, source: Source) -> Machine:
    """`machine` with the initial state, kinds and labels of the file."""
    members = _members(source, machine.state_count)
    initial = members.pop("init", indices())
    if not len(initial) and machine.state_count:
        source.warn('no state is labelled "init", so state 0 is taken as initial')
    kinds = machine.kinds.copy()
    for name, kind in ("error", Kind.ERROR), ("final", Kind.FINAL):
        # A state has one kind, so "final" stays a label if it overlaps "error".
        if name in members and not kinds[members[name]].any():
            kinds[members.pop(name)] = kind
    machine = replace(machine, kinds=kinds)
    # PRISM gives its deadlocks a self-loop. The label is then all that tells them apart.
    if "deadlock" in members and deadlocks(machine)[members["deadlock"]].all():
        del members["deadlock"]
    return replace(
        machine,
        initial=int(initial[0]) if len(initial) else 0,
        labels=tuple(Label(name, states) for name, states in members.items()),
    )


def _members(source: Source, states: int) -> dict[str, Indices]:
    header = first_line(source, _EXPECTED_HEADER)
    names = _declared(source, header)
    members: dict[str, list[int]] = {name: [] for name in names.values()}
    for count, line in enumerate(FILLED_LINE.finditer(source.text, header.end())):
        if not count % 10_000:
            report(source, line.start(), len(source.text))
        row = _state_line(source, line, states)
        state = int(row[1])
        for word in WORD.finditer(source.text, *row.span(2)):
            if (name := names.get(int(word[0]))) is None:
                message = f"there is no label {word[0]}; declare it on the first line"
                raise error_at(source, word.start(), message)
            if name == "init" and members[name] and members[name][0] != state:
                raise error_at(source, word.start(), _several_initial(members[name][0], state))
            members[name].append(state)
    return {name: np.unique(indices(found)) for name, found in members.items()}


def _declared(source: Source, header: re.Match[str]) -> dict[int, str]:
    names: dict[int, str] = {}
    at = header.start(1)
    while at < header.end():
        declaration = _DECLARATION.match(source.text, at, header.end())
        if not declaration:
            raise error_at(source, at, _EXPECTED_HEADER)
        if int(declaration[1]) in names:
            raise error_at(source, at, f"two labels have the number {declaration[1]}; change one")
        names[int(declaration[1])] = unescaped(declaration[2])
        at = declaration.end()
    return names


def _state_line(source: Source, line: re.Match[str], states: int) -> re.Match[str]:
    row = _STATE_LINE.fullmatch(source.text, *line.span(1))
    if not row:
        message = "expected a state and the numbers of its labels, as in 7: 0 2"
        raise error_at(source, line.start(1), message)
    if int(row[1]) >= states:
        raise error_at(source, row.start(), no_such_state(int(row[1]), states))
    return row


def _several_initial(first: int, second: int) -> str:
    return (
        f'states {first} and {second} are both labelled "init"; a machine has one initial state, '
        "so keep the label on one"
    )
