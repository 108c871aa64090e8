"""Declaring variables, and running the machine with them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace

from lotus_tui.model.project import Value
from lotus_tui.tui.debugger.simulate import begin
from lotus_tui.tui.dialogs.form import form
from lotus_tui.tui.machine import needs
from lotus_tui.tui.shell.commands import command, key_of
from lotus_tui.tui.shell.fields import Field
from lotus_tui.tui.shell.workbench import Workbench

_VALUE = 'A number, true, false or "text".'


async def _ask_values(
    bench: Workbench, title: str, values: Mapping[str, Value], missing: Iterable[str], advice: str
) -> dict[str, Value]:
    """The variables that have a value once the form is filled in."""
    from lotus_tui.runtime.execution import parse_assignment, parse_value, value_text

    fields = [Field(name, help=f"{name} is used but not declared. {_VALUE}") for name in missing]
    fields += [Field(name, value_text(value), help=advice) for name, value in values.items()]
    new = Field("(new)", help="Another variable, as in:  credit = 0")

    def accept() -> dict[str, Value]:
        given = {each.name: parse_value(each.value) for each in fields if each.value.strip()}
        return given | dict([parse_assignment(new.value)] if new.value.strip() else [])

    return await form(bench, title, [*fields, new], accept)


async def _undeclared(bench: Workbench) -> list[str]:
    from lotus_tui.runtime.execution import names_used

    declared = dict(bench.document.project.variables)
    view = bench.machines
    used = await view.work("reading the guards", lambda job: names_used(view.machine, job))
    return [name for name in used if name not in declared]


@command("variables", "Declare the project's variables", "V", modes="edit table")
async def declare(bench: Workbench) -> None:
    project = bench.document.project
    advice = f"{_VALUE} Empty it to remove the variable."
    given = await _ask_values(
        bench, "Variables", dict(project.variables), await _undeclared(bench), advice
    )
    # True equals 1 in Python, so the values are compared as written.
    if repr(tuple(given.items())) != repr(project.variables):
        bench.record("variables", replace(project, variables=tuple(given.items())))


@command(
    "execute",
    "Execute, with variables and guards",
    "R",
    needs.state,
    modes="edit table",
    hint="execute",
    place="spare",
)
async def execute(bench: Workbench) -> None:
    from lotus_tui.runtime.execution import Execution

    if await _undeclared(bench):
        await declare(bench)
    view, values = bench.machines, dict(bench.document.project.variables)
    begin(bench, await view.work("starting", lambda _: Execution(view.machine, values)))


def _executing(bench: Workbench) -> str | None:
    return (
        None
        if bench.machines.execution
        else f"a simulation has no variables; stop, and press {key_of('execute')}"
    )


@command(
    "set-variables",
    "Change variables, for this run only",
    "v V",
    _executing,
    modes="simulate",
    hint="variables",
)
async def set_variables(bench: Workbench) -> None:
    execution = bench.machines.execution
    assert execution is not None
    now = dict(execution.variables)
    for name, value in (
        await _ask_values(bench, "Variables, for this run", now, [], _VALUE)
    ).items():
        if repr(now.get(name)) != repr(value):
            execution.set(name, value)
    bench.machines.choices.point_ahead()
