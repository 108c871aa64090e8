"""Reading a text as a file, and saying in short what came of it."""

import pytest

from lotus_tui.model.errors import LotusError
from lotus_tui.model.grouping import enclosing
from lotus_tui.model.machine import Kind
from lotus_tui.model.source import Source
from lotus_tui.plugins.files import reader_for


def project_in(name, text):
    source = Source(name, text.encode())
    return reader_for(source).read(source), source.job.warnings


def machine_in(name, text):
    """The machine and the warnings, which are the same however Windows saved the text."""
    project, warnings = project_in(name, text)
    again, warned = project_in(name, "\ufeff" + text.replace("\n", "\r\n"))
    assert (steps(again.models[0]), warned) == (steps(project.models[0]), warnings)
    return project.models[0], warnings


def refusal(name, text):
    with pytest.raises(LotusError) as caught:
        project_in(name, text)
    assert caught.value.file == name
    return caught.value


def steps(machine):
    names = machine.names
    return [f"{names[t.source]} -{t.label}-> {names[t.target]}" for t in machine.transitions]


def initial(machine):
    return machine.names[machine.initial]


def finals(machine):
    return [state.name for state in machine.states if state.kind is Kind.FINAL]


def nesting(machine):
    """The composite states around each state that has any, innermost first."""
    around = {s.name: [g.name for g in enclosing(machine, s.look)] for s in machine.states}
    return {name: groups for name, groups in around.items() if groups}
