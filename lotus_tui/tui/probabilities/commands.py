"""Giving a machine probabilities, and asking questions about them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from lotus_tui.model import distribution
from lotus_tui.model.errors import InputError, suggestion
from lotus_tui.model.machine import Machine, Property
from lotus_tui.model.probability import exact_text, parse_probability
from lotus_tui.tui.debugger.simulate import replay
from lotus_tui.tui.dialogs.form import form
from lotus_tui.tui.dialogs.picker import Choice, narrowing, pick
from lotus_tui.tui.dialogs.prompt import ask, whole_number
from lotus_tui.tui.machine import needs
from lotus_tui.tui.machine.selection import with_fields
from lotus_tui.tui.machine.view import MachineView
from lotus_tui.tui.probabilities.pane import Queries, QueriesPane
from lotus_tui.tui.shell.commands import command, key_of
from lotus_tui.tui.shell.fields import Field
from lotus_tui.tui.shell.interface import Shell
from lotus_tui.tui.shell.pane import Pane, Slot

MODE = "queries"
_SYNTAX = 'Such as  P=? [ F "done" ],  P>=0.9 [ !"lost" U did("ack") ]  or  T=? [ F "final" ].'


def _transition(shell: Shell) -> str | None:
    return (
        f"{key_of('next-transition')} picks a transition"
        if shell.get(MachineView).transition is None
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
async def set_probability(shell: Shell) -> None:
    view = shell.get(MachineView)
    _, fields = view.properties()
    (field,) = [each for each in fields if each.name == "prob"]

    async def accept(text: str) -> None:
        field.value = text
        await view.edit("probability", partial(with_fields, view, fields))

    await ask(shell, "probability", accept, text=field.value, advice=field.help)


@command(
    "shares", "Spread probabilities evenly, or normalise them", "%", needs.state, modes="edit table"
)
async def share_out(shell: Shell) -> None:
    view = shell.get(MachineView)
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
    await view.edit(*await pick(shell, "Probabilities", narrowing(choices), rows=len(choices)))


@command(
    "queries",
    "Open or close the table of probabilistic properties",
    "P",
    needs.state,
    modes=f"edit table {MODE}",
    hint="properties",
    place="spare",
)
def toggle_table(shell: Shell) -> None:
    for pane in shell.all(Pane):
        if pane.slot is Slot.BELOW:
            pane.dismiss()
    shell.get(Queries).is_shown = shell.focus is not shell.get(QueriesPane)
    shell.focus = shell.get(QueriesPane) if shell.get(Queries).is_shown else None


def _a_property(shell: Shell) -> str | None:
    return (
        None
        if shell.get(MachineView).machine.properties
        else f"there is no property yet; {key_of('new-query')} adds one"
    )


def _chosen(shell: Shell) -> Property:
    table = shell.get(QueriesPane)
    return shell.get(MachineView).machine.properties[min(table.cursor, table.count - 1)]


async def _put(shell: Shell, place: int, *new: Property, replacing: int = 0) -> None:
    def change(machine: Machine) -> Machine:
        old = machine.properties
        return replace(machine, properties=(*old[:place], *new, *old[place + replacing :]))

    await shell.get(MachineView).edit("property", change)
    shell.get(QueriesPane).go_to(place)


def _readable(text: str) -> str:
    from lotus_tui.analysis.markov import parse_query

    parse_query(text)
    return text


@command("new-query", "New property, from a form", "n", modes=MODE, hint="new")
async def new_query(shell: Shell) -> None:
    questions = QueryForm(shell.get(MachineView).machine)
    asked = await form(shell, "How likely is it to…", questions.fields, questions.property)
    await _put(shell, shell.get(QueriesPane).count, asked)


@command("type-query", "New property, typed in PRISM's syntax", "t", modes=MODE, hint="type")
async def type_query(shell: Shell) -> None:
    query = await ask(shell, "query", _readable, advice=_SYNTAX)
    await _put(shell, shell.get(QueriesPane).count, Property(query))


@command("edit-query", "Edit the property's query", "e", _a_property, modes=MODE, hint="edit")
async def edit_query(shell: Shell) -> None:
    old = _chosen(shell)
    query = await ask(shell, "query", _readable, typed=old.query, advice=_SYNTAX)
    await _put(shell, shell.get(QueriesPane).cursor, replace(old, query=query), replacing=1)


@command("delete-query", "Delete the property", "d delete", _a_property, modes=MODE, hint="delete")
async def delete_query(shell: Shell) -> None:
    await _put(shell, shell.get(QueriesPane).cursor, replacing=1)


@command(
    "overlay", "Show each state's value on the graph", "v", _a_property, modes=MODE, hint="values"
)
def toggle_overlay(shell: Shell) -> None:
    view = shell.get(MachineView)
    shell.get(Queries).is_overlaid, view.as_table = not shell.get(Queries).is_overlaid, False


@command(
    "likeliest",
    "Replay the most probable path to the target",
    "enter",
    _a_property,
    modes=MODE,
    hint="path",
)
async def replay_likeliest(shell: Shell) -> None:
    from lotus_tui.analysis.markov import likeliest_run

    found = await shell.work(
        "searching", partial(likeliest_run, shell.get(MachineView).machine, _chosen(shell))
    )
    if found is None:
        raise InputError(
            "there is no path to show: the target cannot be reached, or the query has none"
        )
    replay(shell, found[0])
    shell.notify(f"this path has probability {found[1]:.6g}")


@command(
    "exact",
    "Switch between decimals and exact fractions",
    "x",
    _a_property,
    modes=MODE,
    hint="exact",
)
def toggle_exact(shell: Shell) -> None:
    shell.get(Queries).is_exact = not shell.get(Queries).is_exact


_COMPARISONS = ("(just the number)", ">=", ">", "<=", "<", "=", "!=")
_BUILT_IN = ("final", "error", "deadlock", "init")
_NAMING = "A state or an action; if both have the name, write  action NAME  or  state NAME."


class QueryForm:
    """A property put together from plain questions, for those who know no logic."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        names = [*_BUILT_IN, *(label.name for label in machine.labels)]
        known = list(
            dict.fromkeys([*names, *machine.names.values[:500], *machine.actions.values[:500]])
        )
        self._goal = Field(
            "reach", help=f"{_NAMING} Also final, error or deadlock.", suggestions=known
        )
        self._start = Field(
            "starting at",
            help="A state, or just after an action. Empty is the initial state.",
            suggestions=known,
        )
        self._avoid = Field(
            "never through", help="States or actions, separated by ;", suggestions=known
        )
        self._steps = Field("within steps", help="A number, or empty for no limit.")
        self._sign = Field("compare", _COMPARISONS[0], _COMPARISONS)
        self._bound = Field("with", help="A probability, such as 0.7 or 70%.")
        self.fields = [self._goal, self._start, self._avoid, self._steps, self._sign, self._bound]

    def property(self) -> Property:
        from lotus_tui.analysis.markov import quoted

        goals = [
            f"did({quoted(name)})" if is_action else quoted(name)
            for name, is_action in self._named(self._goal, with_labels=True)
        ]
        if not goals:
            raise InputError("say which state or action is to be reached")
        steps = f"<={whole_number(self._steps.value.strip())}" if self._steps.value.strip() else ""
        starts, avoided = self._named(self._start), self._named(self._avoid)
        if len(starts) > 1:
            raise InputError("there can be only one place to start")
        return Property(
            f"P{self._comparison()} [ F{steps} {' | '.join(goals)} ]",
            next((name for name, is_action in starts if not is_action), None),
            next((name for name, is_action in starts if is_action), None),
            tuple(name for name, is_action in avoided if not is_action),
            tuple(name for name, is_action in avoided if is_action),
        )

    def _comparison(self) -> str:
        compares, bound = self._sign.value != _COMPARISONS[0], self._bound.value.strip()
        if compares != bool(bound):
            raise InputError("a comparison takes both a sign and a probability")
        return self._sign.value + exact_text(parse_probability(bound)) if compares else "=?"

    def _named(self, field: Field, *, with_labels: bool = False) -> list[tuple[str, bool]]:
        """Each name in the field, and whether it is an action's."""
        words = filter(None, map(str.strip, field.value.split(";")))
        return [self._resolved(word, with_labels) for word in words]

    def _resolved(self, text: str, with_labels: bool) -> tuple[str, bool]:
        machine = self._machine
        labels = [*_BUILT_IN, *(label.name for label in machine.labels)] if with_labels else []
        kind, _, rest = text.partition(" ")
        if kind == "action" and rest in machine.alphabet:
            return rest, True
        if kind == "state" and (rest in labels or rest in machine.names):
            return rest, False
        is_action, is_state = text in machine.alphabet, text in labels or text in machine.names
        if is_action and is_state:
            raise InputError(f"{text!r} names both; write  action {text}  or  state {text}")
        if not is_action and not is_state:
            raise InputError(
                f"{text!r} is no state or action; {suggestion(text, self._goal.suggestions)}"
            )
        return text, is_action
