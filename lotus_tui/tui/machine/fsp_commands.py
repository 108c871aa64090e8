"""FSP in the app: adding source, building a large process, and copying one out to draw on."""

from __future__ import annotations

from dataclasses import replace

from lotus_tui.model.program import Process
from lotus_tui.model.project import unused_name
from lotus_tui.tui.project.components import add_model
from lotus_tui.tui.shell.commands import TABLE, command
from lotus_tui.tui.shell.workbench import Workbench

MODE = "process"
_FIRST_SOURCE = "SWITCH = (on -> off -> SWITCH).\n"


def _process(bench: Workbench) -> Process:
    entry = bench.document.entry
    assert isinstance(entry, Process)
    return entry


def _a_process(bench: Workbench) -> str | None:
    return None if isinstance(bench.document.entry, Process) else "the source defines no process"


def _unbuilt(bench: Workbench) -> str | None:
    return "it is built already" if bench.machines.exists else None


@command("fsp", "Write processes in FSP", "F")
async def write_fsp(bench: Workbench) -> None:
    from lotus_tui.languages.fsp import parse_program

    document = bench.document
    program = document.project.program or parse_program(_FIRST_SOURCE)
    if not isinstance(document.entry, Process):
        bench.show(document, next(iter(program.processes), ""))
    if document.project.program is None:
        bench.record("add FSP source", replace(document.project, program=program))
    bench.focus = None
    await bench.prepare()
    if bench.machines.is_source:
        await bench.run(TABLE["edit-text"])


@command(
    "build", "Build the process, however large", "B", _a_process, _unbuilt, modes=MODE, hint="build"
)
async def build(bench: Workbench) -> None:
    await bench.machines.compiled.build(_process(bench))


@command(
    "copy-process",
    "Copy the process into a component that can be drawn on",
    "C",
    _a_process,
    modes=MODE,
    hint="copy to draw",
    place="spare",
)
async def copy_process(bench: Workbench) -> None:
    machine = await bench.machines.compiled.build(_process(bench))
    copy = replace(machine, name=unused_name(f"{machine.name}_drawn", bench.document.project.names))
    add_model(bench, "copy a process", copy)
