"""`prob`, and `spread` and `normalise`, which mend the sums that it refuses."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Annotated

import numpy as np

from lotus_tui.model import distribution
from lotus_tui.model.errors import InputError, listing
from lotus_tui.model.machine import Machine, Property
from lotus_tui.model.text import counted
from lotus_tui.plugins.registry import operation
from lotus_tui.plugins.results import Context, Finding, Result, Tone

_STEPS_LISTED = 200

_States = Annotated[Sequence[str], "A state to change; may repeat. Without it, all."]


@operation("prob", writes=True)
def prob(
    context: Context,
    queries: Sequence[str] = (),
    *,
    exact: Annotated[bool, "Answer in exact fractions."] = False,
    from_: Annotated[str | None, "Start in this state."] = None,
    after: Annotated[str | None, "Start where this action first ends."] = None,
    avoid_state: Annotated[Sequence[str], "Count only runs that keep out of this state."] = (),
    avoid_action: Annotated[Sequence[str], "Count only runs without this action."] = (),
    path: Annotated[bool, "Show the likeliest path to each goal."] = False,
    save: Annotated[bool, "Add the queries to the model's properties; -o writes it."] = False,
) -> Result:
    """Answer probabilistic queries, such as 'P=? [ F "done" ]'.

    With no query, it answers the properties saved with the model. The exit status is 1 if a
    bound, as in 'P>=0.9 [ F "done" ]', does not hold.

    $ lotus prob example:channel 'P=? [ F "done" ]' --exact
    """
    from lotus_tui.analysis.markov import parse_query

    for query in queries:
        parse_query(query)
    machine = context.drawn_machine if save else context.machine
    flags = Property("", from_, after, tuple(avoid_state), tuple(avoid_action))
    asked = [_with_flags(each, flags) for each in [*map(Property, queries)] or machine.properties]
    if not asked:
        raise InputError(
            f"""{machine.name} has no saved properties; give a query, as 'P=? [ F "final" ]'"""
        )
    findings, rows = zip(*(_answered(context, each, exact, path) for each in asked), strict=True)
    if not save:
        return Result(findings, {"results": list(rows)})
    saved = tuple(each for each in dict.fromkeys(asked) if each not in machine.properties)
    changed = replace(machine, properties=machine.properties + saved)
    note = Finding(f"added {len(saved)} to the properties of {machine.name}")
    return Result([*findings, note], {"results": list(rows)}, changed=[changed])


def _with_flags(prop: Property, flags: Property) -> Property:
    return Property(
        prop.query,
        prop.start if flags.start is None else flags.start,
        prop.after if flags.after is None else flags.after,
        tuple(dict.fromkeys(prop.avoid_states + flags.avoid_states)),
        tuple(dict.fromkeys(prop.avoid_actions + flags.avoid_actions)),
    )


def _answered(
    context: Context, prop: Property, exact: bool, path: bool
) -> tuple[Finding, dict[str, object]]:
    from lotus_tui.analysis.markov import answer, fraction_text, likeliest_run

    found = answer(context.machine, prop, exact=exact, job=context.job)
    number = "inf" if found.number == math.inf else found.number
    row: dict[str, object] = {"query": prop.query, "value": number, "text": found.text}
    text, tone, run = f"{described(prop)}: {found.text}", Tone.PLAIN, None
    if isinstance(found.value, bool):
        row |= {"value": found.value, "number": number}
        tone = Tone.GOOD if found.value else Tone.BAD
    if exact:
        row["exact"] = "inf" if found.exact is None else fraction_text(found.exact)
    if path:
        row["path"] = None
        if likeliest := likeliest_run(context.machine, prop, context.job):
            run, chance = likeliest
            row["path"] = {"trace": run.trace, "probability": chance}
            steps = listing(run.trace, _STEPS_LISTED) or "no steps"
            text += f"; likeliest path ({f'{chance:.6g}' if chance else 'under 1e-308'}): {steps}"
    return Finding(text, tone, run), row


def described(prop: Property) -> str:
    """The query, with where it starts and what it avoids."""
    avoided = ", ".join(prop.avoid_states + prop.avoid_actions)
    clauses = {"from": prop.start, "after": prop.after, "avoiding": avoided}
    return " ".join([prop.query, *(f"{word} {what}" for word, what in clauses.items() if what)])


@operation("spread", writes=True)
def spread(context: Context, *, state: _States = ()) -> Result:
    """Give the ways out of each state equal probabilities.

    $ lotus spread example:vending -m Machine -o even.xml
    """
    return _edited(context.drawn_machine, state, distribution.spread, "spread")


@operation("normalise", writes=True)
def normalise(context: Context, *, state: _States = ()) -> Result:
    """Scale the probabilities out of each state so that they add up to 1.

    Transitions that have none share what the others leave.

    $ lotus normalise example:channel --state lost -o scaled.xml
    """
    return _edited(context.drawn_machine, state, distribution.normalise, "normalised")


def _edited(
    machine: Machine,
    names: Sequence[str],
    edit: Callable[[Machine, Iterable[int]], Machine],
    done: str,
) -> Result:
    edited = edit(machine, [*map(machine.find_state, names)] or range(machine.state_count))
    differs = edited.probabilities.codes != machine.probabilities.codes
    states = list(machine.names.take(np.unique(machine.source[differs])))
    text = f"{done} the probabilities of {counted(len(states), 'state')}: {listing(states)}"
    finding = Finding(text if states else "no probability needed changing")
    return Result([finding], {"changed": states}, changed=[edited])
