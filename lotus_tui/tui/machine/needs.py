"""What commands need before they can run. Each returns the reason when it is lacking."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lotus_tui.model.machine import Kind
from lotus_tui.tui.shell.commands import key_of

if TYPE_CHECKING:
    from lotus_tui.tui.shell.workbench import Workbench


def model(bench: Workbench) -> str | None:
    if bench.document.entry:
        return None
    program = bench.document.project.program
    if program and program.fault:
        return f"the source has an error in line {program.fault.line}; {key_of('fsp')} opens it"
    return f"the project is empty; {key_of('add-component')} adds a component"


def machine(bench: Workbench) -> str | None:
    if bench.machines.exists:
        return None
    if bench.machines.is_source:
        return f"it is not built; {key_of('build')} builds it, and {key_of('edit-text')} edits it"
    return model(bench) or "this is a chart, not a machine"


def behaviour(bench: Workbench) -> str | None:
    """A machine, or a process whether built or not."""
    return model(bench) if bench.machines.is_source else machine(bench)


def drawable(bench: Workbench) -> str | None:
    if not bench.machines.is_source:
        return None
    return f"this comes from FSP; {key_of('copy-process')} makes a copy to draw on"


def readable_chart(bench: Workbench) -> str | None:
    chart = bench.charts.chart
    return f"its text has an error; {key_of('edit-text')} opens it" if chart.fault else None


def state(bench: Workbench) -> str | None:
    if bench.machines.machine.state_count:
        return machine(bench)
    return machine(bench) or f"there is no state yet; {key_of('new-state')} makes one"


def simple_state(bench: Workbench) -> str | None:
    if bench.machines.group is None:
        return drawable(bench)
    return f"this is a composite state; {key_of('open-group')} opens it"


def way_out(bench: Workbench) -> str | None:
    view = bench.machines
    if not view.machine.state_count or (kind := Kind(view.machine.kinds[view.state])) is Kind.PLAIN:
        return None
    word = kind.name.lower()
    return f"nothing can leave the {word} state; {key_of(word)} makes it plain again"


def whole_picture(bench: Workbench) -> str | None:
    if bench.machines.is_whole:
        return None
    return f"only part of the machine is drawn; {key_of('whole')} draws all of it"
