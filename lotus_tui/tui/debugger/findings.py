"""Acting on what the console shows: replaying a run, or taking an offered remedy."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from lotus_tui.model.errors import InputError
from lotus_tui.model.machine import Machine
from lotus_tui.model.program import Process
from lotus_tui.model.run import Run
from lotus_tui.plugins.results import Finding
from lotus_tui.runtime.simulation import follow
from lotus_tui.tui.debugger.simulate import replay
from lotus_tui.tui.dialogs.reader import show_trace
from lotus_tui.tui.operations.commands import perform_words
from lotus_tui.tui.shell.commands import command, key_of
from lotus_tui.tui.shell.workbench import Workbench


@command("console", "Open the console", "o")
def open_console(bench: Workbench) -> None:
    if bench.focus is bench.console:
        bench.focus = None
    else:
        bench.focus = bench.console


def _has_run(bench: Workbench) -> str | None:
    finding = bench.console.finding
    return None if finding and (finding.run or finding.trace) else "this line has no trace"


def _has_remedy(bench: Workbench) -> str | None:
    finding = bench.console.finding
    return None if finding and finding.remedy else "this line offers no remedy"


@command(
    "replay-finding",
    "Replay the trace in the graph",
    "enter",
    _has_run,
    modes="console",
    hint="replay",
)
async def replay_finding(bench: Workbench, *, as_chart: bool = False) -> None:
    finding = bench.console.finding
    assert finding is not None
    if finding.run:
        _return_to_source(bench, finding)
        run = _in_open_model(bench, finding.run)
        await bench.prepare()
        replay(bench, run, as_chart=as_chart)
    elif finding.trace:
        await show_trace(bench, finding.text.strip(), finding.trace)


command(
    "replay-chart",
    "Show the trace as a sequence chart",
    "m",
    _has_run,
    modes="console",
    hint="as a chart",
)(partial(replay_finding, as_chart=True))


def _return_to_source(bench: Workbench, finding: Finding) -> None:
    """Show the project that a finding is about."""
    document, _ = bench.console.origin(finding)
    if document not in bench.documents:
        raise InputError(f"{document.title} is no longer open")
    bench.show(document, document.showing)


def _in_open_model(bench: Workbench, run: Run) -> Run:
    """Show the run's machine. If it has been edited since, the run is found again in it."""
    name = run.machine.name
    if run.machine in bench.document.project.models:
        bench.show(bench.document, name)
        return run
    if name not in bench.document.project.names:
        raise InputError(f"{name} is no longer in this project")
    model = bench.document.project.entry(name)
    if isinstance(model, Process):
        if bench.console.origin(bench.console.finding)[1].program is not model.program:
            raise InputError(f"the source has changed since; {key_of('check')} checks it again")
        bench.show(bench.document, name)
        return run
    if not isinstance(model, Machine):
        # The run is one of the machine that a chart was turned into.
        project = bench.document.project.adding(replace(run.machine, name=f"{name}_machine"))
        model = project.models[-1]
        assert isinstance(model, Machine)
        bench.show(bench.document, model.name)
        bench.record("machine", project)
    states = [run.machine.names[state] for state in run.states]
    again = follow(model, run.trace, states)
    bench.show(bench.document, model.name)
    return replace(again, cycle_from=run.cycle_from)


@command(
    "remedy",
    "Remove the states that the line names",
    "d",
    _has_remedy,
    modes="console",
    hint="remove them",
)
async def apply_remedy(bench: Workbench) -> None:
    finding = bench.console.finding
    assert finding is not None
    _return_to_source(bench, finding)
    bench.focus = None
    await perform_words(bench, finding.remedy)


@command("leave", "Back to the model", "escape", modes="console project queries", hint="back")
def leave(bench: Workbench) -> None:
    bench.focus = None
