"""`simulate`: the simulator without the screen."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from lotus_tui.model.errors import InputError, listing
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine
from lotus_tui.model.run import Run
from lotus_tui.model.source import Output
from lotus_tui.operations.check import chart_lines, place_of
from lotus_tui.operations.check_findings import explanation_of
from lotus_tui.operations.traces import trace_writers
from lotus_tui.plugins import files
from lotus_tui.plugins.registry import operation
from lotus_tui.plugins.results import Context, Finding, Result, Tone, Writer
from lotus_tui.runtime.run_chart import trace_of
from lotus_tui.runtime.simulation import Simulation, Stop, follow


def load_run(machine: Machine, path: Path, encoding: str | None = None) -> Run:
    from lotus_tui.formats import trace_file

    trace, states = trace_file.read(files.read_source(path, encoding, Job()))
    try:
        return follow(machine, trace, states)
    except InputError as misfit:
        raise InputError(misfit.message, file=str(path)) from None


def run_writers(run: Run, output: Output | None = None) -> dict[str, Writer]:
    """A run is saved to be loaded again, or as a chart."""
    from lotus_tui.formats import trace_file

    return {
        ".json": lambda: [trace_file.as_json(run)],
        ".csv": lambda: [trace_file.as_csv(run)],
        **trace_writers(lambda: [(run.machine.name, trace_of(run))], output or Output()),
    }


@operation("simulate", writes=True)
def simulate(
    context: Context,
    *,
    trace: Annotated[Path | None, "Start with the steps of this saved trace."] = None,
    choose: Annotated[Sequence[str], "Take this action; may repeat."] = (),
    random: Annotated[int, "Then take this many random steps."] = 0,
    seed: Annotated[int | None, "Seed of the random steps."] = None,
    chart: Annotated[bool, "Draw the walk as a sequence chart."] = False,
    why_not: Annotated[str | None, "Say who refuses this action at the end."] = None,
) -> Result:
    """Walk a model and say where it ends.

    Guards are ignored. -o saves the trace as .json or .csv, or its chart as .tex, .txt, .mmd or
    .puml. The exit status is 1 if the walk ends in a deadlock or an error.

    $ lotus simulate example:vending -m Machine --choose coin --choose tea --chart
    """
    machine = context.machine
    steps = load_run(machine, trace, context.encoding).steps if trace else ()
    simulation = Simulation(machine, steps, seed)
    for action in choose:
        simulation.choose(action)
    simulation.random_steps(random, context.job)
    run, stop = simulation.run, simulation.stop
    enabled = [machine.actions[step] for step in simulation.enabled]
    if stop:
        tone = Tone.GOOD if stop is Stop.FINAL else Tone.BAD
        findings = [Finding(f"{stop.value} {place_of(run)}", tone, run)]
    else:
        findings = [Finding(place_of(run), run=run), Finding(f"enabled: {listing(enabled, 40)}")]
    data: dict[str, object] = {
        "trace": run.trace,
        "states": [machine.names[state] for state in run.states],
        "state": machine.names[run.end],
        "enabled": enabled,
        "stopped": stop.value if stop else None,
        "seed": simulation.seed if random else None,
    }
    explanation = explanation_of(findings[0], context.project)
    if machine.parts:
        findings[0] = replace(findings[0], detail=explanation.lines)
    if why_not is not None:
        data["why_not"] = reasons = explanation.why_not(why_not)
        findings += map(Finding, reasons)
    if random:
        findings.append(Finding(f"seed {simulation.seed}"))
    picture = chart_lines(context, run) if chart else []
    output = Output(context.width, context.ascii_only, context.job)
    return Result(findings, data, picture, files=run_writers(run, output))
