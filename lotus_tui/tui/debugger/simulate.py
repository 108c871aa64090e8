"""Simulating the machine on show, and replaying runs in it."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from lotus_tui.model.errors import InputError
from lotus_tui.model.program import Process
from lotus_tui.model.run import Run
from lotus_tui.model.text import counted
from lotus_tui.operations.simulate import load_run, run_writers
from lotus_tui.operations.traces import TRACE_FILES
from lotus_tui.plugins.results import Finding, Tone
from lotus_tui.runtime.simulation import Simulation
from lotus_tui.tui.dialogs.file_picker import file_to_open, file_to_write, write_with
from lotus_tui.tui.dialogs.prompt import among, ask, whole_number
from lotus_tui.tui.machine import needs
from lotus_tui.tui.shell.commands import command, key_of
from lotus_tui.tui.shell.workbench import Workbench

MODE = "simulate"
_TRACE_FILES = {".json": "trace with its states", ".csv": "one line of actions"}


def _walkable(bench: Workbench) -> str | None:
    return needs.model(bench) if bench.machines.is_source else needs.state(bench)


def replay(bench: Workbench, run: Run, *, as_chart: bool = False) -> None:
    """Show a run at its end, from where the user can step back through it."""
    begin(bench, Simulation(run.machine, run.steps), as_chart=as_chart)
    bench.machines.replayed = run


def begin(bench: Workbench, simulation: Simulation, *, as_chart: bool = False) -> None:
    view = bench.machines
    view.simulation, view.replayed = simulation, None
    view.transition, view.as_chart, bench.focus = None, as_chart, None
    view.choices.point_ahead()
    view.recentre()


@command("simulate", "Simulate, step by step", "s", _walkable, modes="edit table", hint="simulate")
async def simulate(bench: Workbench) -> None:
    view, entry = bench.machines, bench.document.entry
    if isinstance(entry, Process) and not view.exists:
        from lotus_tui.runtime.on_the_fly import UnbuiltSimulation

        system = await bench.work("compiling", partial(entry.program.system, entry.name))
        begin(
            bench,
            UnbuiltSimulation(system) if system else Simulation(await view.compiled.build(entry)),
        )
    else:
        begin(bench, Simulation(view.machine))
    if view.machine.has_guards:
        bench.notify(
            f"guards are ignored; esc and then {key_of('execute')} heeds them, with variables"
        )


def _simulation(bench: Workbench) -> Simulation:
    return bench.machines.choices.simulation


def _something_enabled(bench: Workbench) -> str | None:
    if _simulation(bench).enabled:
        return None
    return f"the run has stopped; {key_of('step-back')} steps back, {key_of('restart')} restarts"


@command(
    "take",
    "Take the transition under the cursor",
    "enter",
    _something_enabled,
    modes=MODE,
    hint="take",
)
async def take(bench: Workbench) -> None:
    choices, execution = bench.machines.choices, bench.machines.execution
    transition = choices.transition
    assert transition is not None
    if execution:
        await _execute(bench, transition)
    else:
        _simulation(bench).take(transition)
    choices.point_ahead()


async def _execute(bench: Workbench, transition: int) -> None:
    execution = bench.machines.execution
    assert execution is not None
    inputs = [await ask(bench, prompt, str) for prompt in execution.reads(transition)]
    with _printing(bench):
        execution.take(transition, inputs)


@contextmanager
def _printing(bench: Workbench) -> Iterator[None]:
    """Put in the console whatever an execution prints meanwhile."""
    view = bench.machines
    before = len(view.execution.output) if view.execution else 0
    try:
        yield
    finally:
        if view.execution and (printed := view.execution.output[before:]):
            bench.console.add([Finding(line) for line in printed])


@command(
    "take-number",
    "Take the transition with that number",
    "1 2 3 4 5 6 7 8 9",
    _something_enabled,
    modes=MODE,
)
async def take_number(bench: Workbench) -> None:
    place, enabled = (
        int(bench.last_key) if bench.last_key.isdecimal() else 1,
        _simulation(bench).enabled,
    )
    if not 1 <= place <= len(enabled):
        return bench.notify(f"only {counted(len(enabled), 'transition')} enabled", Tone.WARNING)
    bench.machines.choices.cursor = place - 1
    return await take(bench)


@command("take-name", "Take a transition by name or number", "/", _something_enabled, modes=MODE)
async def take_name(bench: Workbench) -> None:
    simulation = _simulation(bench)
    actions = [simulation.machine.actions[step] for step in simulation.enabled]
    transition = await ask(bench, "take", simulation.enabled_called, complete=among(actions))
    bench.machines.choices.cursor = simulation.enabled.index(transition)
    await take(bench)


@command(
    "random-step", "Take a random step", "r space", _something_enabled, modes=MODE, hint="random"
)
def random_step(bench: Workbench) -> None:
    with _printing(bench):
        _after_random(bench, _simulation(bench).random_steps(1), 1)


@command(
    "random-steps",
    "Take many random steps",
    "R",
    _something_enabled,
    modes=MODE,
    hint="many",
    place="spare",
)
async def random_steps(bench: Workbench) -> None:
    count = await ask(bench, "how many steps", whole_number, text="20")
    # The walk is made on a copy, so that the screen never reads a run that is changing.
    walker = copy.deepcopy(_simulation(bench), {id(bench.machines.machine): bench.machines.machine})
    with _printing(bench):
        try:
            taken = await bench.work("walking", partial(walker.random_steps, count))
        except InputError:
            # An action failed. The steps before it stand, so the user can see where.
            bench.machines.simulation = walker
            raise
        bench.machines.simulation = walker
    _after_random(bench, taken, count)


def _after_random(bench: Workbench, taken: int, wanted: int) -> None:
    simulation = _simulation(bench)
    bench.machines.choices.point_ahead()
    if taken < wanted and not simulation.stop:
        execution = bench.machines.execution
        reads = execution and any(map(execution.reads, execution.enabled))
        why = (
            "the next step reads a value, so take it by hand"
            if reads
            else "every way out of here has probability 0"
        )
        bench.notify(why, Tone.WARNING)


def _shift(steps: int, bench: Workbench) -> None:
    bench.machines.trace.go_to(_simulation(bench).position + steps)


command("step-back", "Step back", "left h backspace", modes=MODE, hint="back")(partial(_shift, -1))
command("step-forward", "Step forward again", "right l", modes=MODE)(partial(_shift, 1))


@command(
    "restart",
    "Restart; the trace stays until another step is taken",
    "0 home",
    modes=MODE,
    hint="restart",
)
def restart(bench: Workbench) -> None:
    bench.machines.trace.go_to(0)


@command("to-end", "Jump to the end of the trace", "end G", modes=MODE)
def to_end(bench: Workbench) -> None:
    bench.machines.trace.go_to(len(_simulation(bench).steps))


@command("jump", "Jump to a step of the trace", "g", modes=MODE)
async def jump(bench: Workbench) -> None:
    last = len(_simulation(bench).steps)
    bench.machines.trace.go_to(await ask(bench, f"step (0 to {last:,})", whole_number))


@command(
    "run-chart",
    "Show the run as a sequence chart, or the graph again",
    "m",
    modes=MODE,
    hint="chart",
)
def toggle_chart(bench: Workbench) -> None:
    bench.machines.as_chart = not bench.machines.as_chart


def _scroll(key: str, bench: Workbench) -> None:
    view = bench.machines
    if view.as_chart:
        view.run_chart.scroll_by(key)
    else:
        view.graph.pan(0, (1 if key == "pagedown" else -1) * (view.graph.inner_height // 2))


command("scroll-run-down", "Scroll the picture down", "pagedown", modes=MODE)(
    partial(_scroll, "pagedown")
)
command("scroll-run-up", "Scroll the picture up", "pageup", modes=MODE)(partial(_scroll, "pageup"))


@command("save-trace", "Save the trace", "w", modes=MODE, hint="save")
async def save_trace(bench: Workbench) -> None:
    run = _simulation(bench).run
    kinds = _TRACE_FILES | {extension: name for extension, (name, _) in TRACE_FILES.items()}
    path = await file_to_write(bench, "Save the trace", kinds, f"{run.machine.name}-trace")
    await write_with(bench, path, partial(run_writers, run))


@command("load-trace", "Load a trace", "L", modes=MODE, hint="load", place="spare")
async def load_trace(bench: Workbench) -> None:
    path = await file_to_open(bench, "Load a trace", _TRACE_FILES)
    machine = bench.machines.machine
    run = await bench.work("loading", lambda _: load_run(machine, path, bench.encoding))
    if execution := bench.machines.execution:
        # Each step is executed again, so that guards are checked and variables follow.
        execution.jump(0)
        for step in run.steps:
            await _execute(bench, step)
    else:
        replay(bench, run)


@command("stop-simulating", "Stop simulating", "escape s", modes=MODE, hint="stop")
def stop(bench: Workbench) -> None:
    view = bench.machines
    view.simulation, bench.focus = None, view.suite if view.suite.runs else None
