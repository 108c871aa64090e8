"""Registered operations in the app: a command, a form and a `:` line for each."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from lotus_tui.drawing import sizes
from lotus_tui.model import edits
from lotus_tui.model.errors import InputError
from lotus_tui.model.grouping import looks_by_id
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine
from lotus_tui.model.program import Process
from lotus_tui.model.project import Model, unused_name
from lotus_tui.plugins import invocation
from lotus_tui.plugins.discovery import load_plugins
from lotus_tui.plugins.registry import Operation, registry
from lotus_tui.plugins.results import Context, Finding, Result, Tone
from lotus_tui.tui.dialogs.form import form
from lotus_tui.tui.dialogs.prompt import confirm
from lotus_tui.tui.dialogs.reader import read
from lotus_tui.tui.machine import needs
from lotus_tui.tui.operations.form import OperationForm
from lotus_tui.tui.shell.commands import TABLE, command
from lotus_tui.tui.shell.console import is_actionable
from lotus_tui.tui.shell.document import refuse_if_held
from lotus_tui.tui.shell.workbench import Workbench

Given = dict[str, Any]
PRESENTERS: dict[str, Callable[[Workbench, Result], bool]] = {}
"""For an operation whose result has a pane of its own: shows it there, or says that it cannot."""
_IN_FOOTER = ("check", "compose")


def add_commands() -> None:
    """Give each operation a command, unless the app has its own way to do that."""
    load_plugins()
    for each in registry().operations.values():
        if each.name not in TABLE:
            hint = each.name if each.name in _IN_FOOTER else ""
            wanted = [] if each.takes == "none" else [needs.behaviour if hint else needs.model]
            declare = command(each.name, each.summary, each.key or "", *wanted, hint=hint)
            declare(_check_at_once if each.name == "check" else partial(ask_and_perform, each))


async def _check_at_once(bench: Workbench) -> None:
    await perform_words(bench, ["check"])


@command(
    "check-with",
    "Check with options: an LTL formula, progress, fair choice",
    "ctrl+k",
    needs.behaviour,
)
async def check_with_options(bench: Workbench) -> None:
    check = invocation.find_operation("check")
    formula_first = sorted(check.parameters, key=lambda each: each.name != "ltl")
    await ask_and_perform(replace(check, parameters=tuple(formula_first)), bench)


async def perform_words(
    bench: Workbench, words: Sequence[str], *, may_replace: bool = False
) -> None:
    """Run an operation as typed after the colon: `compose -m A -m B --name All`."""
    operation = invocation.find_operation(words[0])
    # A line copied from the shell names the file too.
    is_shell_line = len(words) > 1 and words[1] == bench.document.title.rstrip("*")
    arguments = words[2:] if is_shell_line and operation.takes != "none" else words[1:]
    await _perform(bench, operation, _parse(operation, arguments), may_replace)


def split_words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        raise InputError("a quotation is not closed") from None


def _parse(operation: Operation, words: Sequence[str]) -> Given:
    parser = click.Command(
        operation.name, params=invocation.click_parameters(operation), add_help_option=False
    )
    try:
        return parser.make_context(operation.name, list(words)).params
    except click.ClickException as misuse:
        raise InputError(f"{operation.name}: {misuse.format_message()}") from None


async def ask_and_perform(operation: Operation, bench: Workbench) -> None:
    questions = OperationForm(bench, operation)

    def accept() -> Given:
        return _parse(operation, questions.words())

    if not questions.fields:
        return await _perform(bench, operation, accept())
    # Some mistakes show only when the operation runs. The form then returns as it was filled in.
    while True:
        given = await form(bench, operation.summary, questions.fields, accept)
        try:
            return await _perform(bench, operation, given)
        except InputError as error:
            bench.notify(str(error), Tone.BAD)


async def _perform(
    bench: Workbench, operation: Operation, given: Given, may_replace: bool = False
) -> None:
    project, job = bench.document.project, Job(given["max_states"])
    shown = bench.document.entry
    names = given.get("model") or (
        [shown.name] if shown and operation.takes in ("one", "every") else []
    )
    models = invocation.choose(project, names, operation, job)
    context = Context(
        project, models, job, bench.stage_size[0], bench.theme.ascii_only, bench.encoding
    )
    arguments = {each.name: given[each.name] for each in operation.parameters}
    if models == (bench.charts.chart,) and bench.charts.lender and "delivery" in arguments:
        arguments["delivery"] = arguments["delivery"] or bench.charts.delivery
    output: Path | None = given.get("output")
    if output:
        refuse_if_held(output := output.expanduser(), bench.documents)
        if output.exists() and not may_replace:
            await confirm(bench, f"{output} exists. Replace it?", {"y": "replace"})

    def task(_: Job) -> Result:
        result = operation.function(context, **arguments)
        if output:
            invocation.write_result(result, context, output)
        return result

    result = await bench.work(operation.name, task, job)
    await _take_in(bench, operation, result, models)
    written = [Finding(f"wrote {output}", Tone.GOOD)] if output else []
    if operation.name in PRESENTERS and PRESENTERS[operation.name](bench, result):
        bench.console.add(written)
        return
    bench.log(*result.findings, *written)
    if any(map(is_actionable, result.findings)):
        bench.focus = bench.console
    if result.picture:
        await read(bench, operation.summary, [[(f" {line}", "")] for line in result.picture])


async def _take_in(
    bench: Workbench, operation: Operation, result: Result, used: Sequence[Model | Process]
) -> None:
    """Put the models that an operation changed or made into the project."""
    document = bench.document
    for model in (each for each in result.changed if each not in document.project.models):
        bench.show(document, model.name)
        await bench.prepare()
        if isinstance(model, Machine) and bench.machines.exists:
            await bench.machines.edit(operation.name, partial(_replaced_by, model))
        else:
            bench.record(operation.name, document.project.with_model(model))
    for model in result.made:
        if model not in document.project.models and operation.name != "convert":
            _add_made(bench, operation, model, used)


def _add_made(
    bench: Workbench, operation: Operation, model: Model, used: Sequence[Model | Process]
) -> None:
    """Composing the same components again renews the old result, unless that has been edited."""
    document = bench.document
    earlier = [
        each
        for each in document.project.models
        if operation.name == "compose"
        and _same_parts(each, model)
        and document.compositions.is_as_composed(each)
    ]
    renewed = next(
        (each for each in earlier if each.name == model.name or each is document.entry), None
    )
    name = renewed.name if renewed else unused_name(model.name, document.project.names)
    named = replace(model, name=name)
    if name != model.name:
        bench.notify(f"in the project it is {name}")
    if operation.name == "compose" and isinstance(named, Machine):
        components = tuple(each for each in used if isinstance(each, Machine))
        document.compositions.record(named, components)
    bench.show(document, name)
    bench.record(operation.name, document.project.with_model(named))


def _same_parts(*models: Model) -> bool:
    old, new = (
        [part.name for part in each.parts] if isinstance(each, Machine) else [] for each in models
    )
    return bool(old) and old == new


def _replaced_by(new: Machine, seen: Machine) -> Machine:
    """The new version, with its states where the user saw them."""
    if not sizes.can_draw(new):
        return new
    cells = {key: look.cell for key, look in looks_by_id(seen).items() if look.cell}
    return edits.place(new, cells)
