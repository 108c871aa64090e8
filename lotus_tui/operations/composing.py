"""`compose`."""

from __future__ import annotations

from typing import Annotated

from lotus_tui.model.errors import InputError, listing
from lotus_tui.operations.viewing import size_data, size_of
from lotus_tui.plugins.registry import operation
from lotus_tui.plugins.results import Context, Finding, Result

_NAMES_JOINED = 3


@operation("compose", takes="several", writes=True, key="p")
def compose(
    context: Context, *, name: Annotated[str | None, "Name of the new model."] = None
) -> Result:
    """Compose models in parallel.

    An action that several of them have happens in all of those at once.

    $ lotus compose example:dining --name Table -o table.xml
    """
    from lotus_tui.analysis.compose import compose as compose_machines

    machines = context.machines
    if len(machines) < 2:
        raise InputError("composing takes two models or more")
    names = [machine.name for machine in machines]
    name = name or ("||".join(names) if len(names) <= _NAMES_JOINED else "System")
    if sum("" in machine.alphabet for machine in machines) > 1:
        context.job.warn("transitions with no action synchronise too; name them tau to stop that")
    for machine in machines:
        if twice := [part.name for part in machine.parts if part.name in names]:
            context.job.warn(f"{machine.name} already holds {listing(twice)}; -m picks the models")
    product = compose_machines(machines, name, context.job)
    text = f"{name}: {size_of(product)}, composed of {listing(names)}"
    return Result([Finding(text)], {"name": name, **size_data(product)}, made=[product])
