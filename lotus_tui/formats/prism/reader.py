"""Opening a `.tra` file and the `.lab` beside it, by the name of either."""

from __future__ import annotations

from lotus_tui.formats.prism.lab_reader import labelled
from lotus_tui.formats.prism.tra_reader import read_transitions
from lotus_tui.model.project import Project
from lotus_tui.model.source import Source


def read_tra(source: Source) -> Project:
    machine = read_transitions(source)
    if labels := source.beside(".lab"):
        machine = labelled(machine, labels)
    else:
        source.warn(f"there is no {source.stem}.lab beside it, so state 0 is taken as initial")
    return Project(source.stem, (machine,))


def read_lab(source: Source) -> Project:
    transitions = source.beside(".tra")
    if not transitions:
        message = f"this holds only labels; put the transitions beside it, in {source.stem}.tra"
        raise source.error(message, 1, 1)
    return Project(source.stem, (labelled(read_transitions(transitions), source),))
