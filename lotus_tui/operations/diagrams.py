"""`lts`: a sequence diagram as machines."""

from __future__ import annotations

from typing import Annotated, Literal

from lotus_tui.model.machine import Machine
from lotus_tui.operations.viewing import size_data, size_of
from lotus_tui.plugins.registry import operation
from lotus_tui.plugins.results import Context, Finding, Result

Form = Literal["plain", "tests", "instances"]


@operation("lts", writes=True)
def lts(
    context: Context,
    *,
    form: Annotated[Form, "One machine, one marked for tests, or one for each instance."] = "plain",
) -> Result:
    """Turn a sequence diagram into a machine with a transition for each message.

    Labels are sender.receiver.name; alt and opt branch, a loop is a cycle, and par interleaves.
    The form for tests has markers before steps, expected results and conditions.

    $ lotus lts example:atm --form instances -o parts.xml
    """
    from lotus_tui.scenarios import diagram_machines

    chart, job = context.chart, context.job
    if form == "instances":
        made = diagram_machines.instance_machines(chart, job)
    elif form == "tests":
        if not chart.actors:
            job.warn(f"{chart.name} has no actor, so no message is an expected result")
        made = [diagram_machines.machine_for_tests(chart, job)]
    else:
        made = [diagram_machines.plain_machine(chart, job)]
    findings = [Finding(f"{each.name}: {size_of(each)}") for each in made]
    findings += [_legend(made[0])] if form == "tests" else []
    sizes = [{"name": each.name, **size_data(each)} for each in made]
    return Result(findings, {"form": form, "machines": sizes}, made=made)


def _legend(machine: Machine) -> Finding:
    """The Java tool's markers are in Portuguese."""
    from lotus_tui.scenarios.diagram_machines import CONDITIONS, EXPECTED, STEPS

    meanings = {STEPS: "steps", EXPECTED: "expected results", CONDITIONS: "conditions"}
    used = (f"{word} = {meaning}" for word, meaning in meanings.items() if word in machine.alphabet)
    return Finding(f"LoTuS's markers say what follows them: {'; '.join(used) or 'there are none'}")
