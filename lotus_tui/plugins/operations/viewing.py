"""Looking at models and changing their format: `info`, `show` and `convert`."""

from __future__ import annotations

from typing import Annotated

from lotus_tui.model.errors import InputError
from lotus_tui.model.machine import Machine
from lotus_tui.model.text import counted
from lotus_tui.plugins.registry import operation
from lotus_tui.plugins.results import Context, Finding, Result

_PARTIAL_HEIGHT = 30


def size_of(machine: Machine) -> str:
    states, transitions = machine.state_count, machine.transition_count
    return f"{counted(states, 'state')}, {counted(transitions, 'transition')}"


def size_data(machine: Machine) -> dict[str, object]:
    return {"states": machine.state_count, "transitions": machine.transition_count}


@operation("info", takes="every")
def info(context: Context) -> Result:
    """List the models and their sizes."""
    findings = [Finding(f"{model.name}: {_description(model)}") for model in context.models]
    return Result(findings, {"models": {model.name: size_data(model) for model in context.models}})


def _description(machine: Machine) -> str:
    notes = [
        size_of(machine),
        "guards" if machine.has_guards else "",
        "probabilities" if machine.is_probabilistic else "",
        counted(len(machine.groups), "composite state") if machine.groups else "",
        "composed of " + " || ".join(part.name for part in machine.parts) if machine.parts else "",
    ]
    return ", ".join(filter(None, notes))


@operation("show")
def show(
    context: Context,
    *,
    width: Annotated[int | None, "Columns to fit; the terminal's by default."] = None,
    around: Annotated[str | None, "Draw only the neighbourhood of this state."] = None,
    whole: Annotated[bool, "Draw every state of a large machine."] = False,
) -> Result:
    """Draw a model as text.

    A large machine is drawn around its initial state, unless --whole is given.
    """
    from lotus_tui.drawing import graph, sizes

    if width is not None and width < 1:
        raise InputError("--width must be at least 1")
    machine, width = context.machine, width or context.width
    if around is None and (whole or sizes.reads_whole(machine)):
        sizes.check_drawable(machine)
        diagram = graph.diagram_of(machine, context.ascii_only)
        picture = graph.lay_out(diagram, width, job=context.job)
    else:
        state = machine.initial if around is None else machine.find_state(around)
        picture = graph.around(machine, state, width, _PARTIAL_HEIGHT, context.ascii_only)
        context.job.warn(
            f"{len(picture.boxes)} of {counted(machine.state_count, 'state')}, "
            f"around {machine.names[state]}; --whole draws all"
        )
    lines = picture.lines(context.ascii_only)
    return Result(picture=lines, data={"model": machine.name, "picture": lines})


@operation("convert", takes="every", writes=True)
def convert(context: Context) -> Result:
    """Write models in another format, which the extension of -o picks."""
    return Result(made=context.models, data={"models": [model.name for model in context.models]})
