"""Giving a machine probabilities, and asking questions about them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from lotus_tui.model import distribution
from lotus_tui.model.errors import InputError
from lotus_tui.model.machine import Machine, Property
from lotus_tui.plugins.results import Result
from lotus_tui.tui.debugger.simulate import replay
from lotus_tui.tui.dialogs.form import form
from lotus_tui.tui.dialogs.picker import Choice, narrowing, pick
from lotus_tui.tui.dialogs.prompt import ask
from lotus_tui.tui.machine import needs, properties
from lotus_tui.tui.probabilities.form import QueryForm
from lotus_tui.tui.shell.commands import command, key_of
from lotus_tui.tui.shell.workbench import Workbench

MODE = "queries"
_SYNTAX = 'Such as  P=? [ F "done" ],  P>=0.9 [ !"lost" U did("ack") ]  or  T=? [ F "final" ].'


def _transition(bench: Workbench) -> str | None:
    return (
        f"{key_of('next-transition')} picks a transition"
        if bench.machines.transition is None
        else None
    )


@command(
    "probability",
    "Set the transition's probability",
    "@",
    needs.state,
    _transition,
    modes="edit table",
)
async def set_probability(bench: Workbench) -> None:
    view = bench.machines
    _, fields = view.properties()
    (field,) = [each for each in fields if each.name == "prob"]

    async def accept(text: str) -> None:
        field.value = text
        await view.edit("probability", partial(properties.with_fields, view, fields))

    await ask(bench, "probability", accept, text=field.value, advice=field.help)


@command(
    "shares", "Spread probabilities evenly, or normalise them", "%", needs.state, modes="edit table"
)
async def share_out(bench: Workbench) -> None:
    view = bench.machines
    places = {
        f"out of {view.machine.names[view.state]}": [view.state],
        "everywhere": range(view.machine.state_count),
    }
    ways = [
        ("Spread evenly", distribution.spread, "equal shares"),
        ("Normalise", distribution.normalise, "scale so that they add up to 1"),
    ]
    choices = [
        Choice(f"{verb} {where}", (verb.lower(), partial(change, states=states)), detail)
        for verb, change, detail in ways
        for where, states in places.items()
    ]
    await view.edit(*await pick(bench, "Probabilities", narrowing(choices), rows=len(choices)))


@command(
    "queries",
    "Open or close the table of probabilistic properties",
    "P",
    needs.state,
    modes=f"edit table {MODE}",
    hint="properties",
    place="spare",
)
def toggle_table(bench: Workbench) -> None:
    view = bench.machines
    view.suite.show(Result())
    view.queries.is_shown = bench.focus is not view.query_table
    bench.focus = view.query_table if view.queries.is_shown else None


def _a_property(bench: Workbench) -> str | None:
    return (
        None
        if bench.machines.machine.properties
        else f"there is no property yet; {key_of('new-query')} adds one"
    )


def _chosen(bench: Workbench) -> Property:
    table = bench.machines.query_table
    return bench.machines.machine.properties[min(table.cursor, table.count - 1)]


async def _put(bench: Workbench, place: int, *new: Property, replacing: int = 0) -> None:
    def change(machine: Machine) -> Machine:
        old = machine.properties
        return replace(machine, properties=(*old[:place], *new, *old[place + replacing :]))

    await bench.machines.edit("property", change)
    bench.machines.query_table.go_to(place)


def _readable(text: str) -> str:
    from lotus_tui.analysis.markov import parse_query

    parse_query(text)
    return text


@command("new-query", "New property, from a form", "n", modes=MODE, hint="new")
async def new_query(bench: Workbench) -> None:
    questions = QueryForm(bench.machines.machine)
    asked = await form(bench, "How likely is it to…", questions.fields, questions.property)
    await _put(bench, bench.machines.query_table.count, asked)


@command("type-query", "New property, typed in PRISM's syntax", "t", modes=MODE, hint="type")
async def type_query(bench: Workbench) -> None:
    query = await ask(bench, "query", _readable, advice=_SYNTAX)
    await _put(bench, bench.machines.query_table.count, Property(query))


@command("edit-query", "Edit the property's query", "e", _a_property, modes=MODE, hint="edit")
async def edit_query(bench: Workbench) -> None:
    old = _chosen(bench)
    query = await ask(bench, "query", _readable, typed=old.query, advice=_SYNTAX)
    await _put(bench, bench.machines.query_table.cursor, replace(old, query=query), replacing=1)


@command("delete-query", "Delete the property", "d delete", _a_property, modes=MODE, hint="delete")
async def delete_query(bench: Workbench) -> None:
    await _put(bench, bench.machines.query_table.cursor, replacing=1)


@command(
    "overlay", "Show each state's value on the graph", "v", _a_property, modes=MODE, hint="values"
)
def toggle_overlay(bench: Workbench) -> None:
    view = bench.machines
    view.queries.is_overlaid, view.as_table = not view.queries.is_overlaid, False


@command(
    "likeliest",
    "Replay the most probable path to the target",
    "enter",
    _a_property,
    modes=MODE,
    hint="path",
)
async def replay_likeliest(bench: Workbench) -> None:
    from lotus_tui.analysis.markov import likeliest_run

    found = await bench.work(
        "searching", partial(likeliest_run, bench.machines.machine, _chosen(bench))
    )
    if found is None:
        raise InputError(
            "there is no path to show: the target cannot be reached, or the query has none"
        )
    replay(bench, found[0])
    bench.notify(f"this path has probability {found[1]:.6g}")


@command(
    "exact",
    "Switch between decimals and exact fractions",
    "x",
    _a_property,
    modes=MODE,
    hint="exact",
)
def toggle_exact(bench: Workbench) -> None:
    bench.machines.queries.is_exact = not bench.machines.queries.is_exact
