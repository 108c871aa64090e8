"""`check --guards`: the unfolded machine is checked, and the findings are put on the drawn one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from lotus_tui.model.errors import InputError, listing
from lotus_tui.model.machine import Machine
from lotus_tui.plugins.results import Context, Finding, Result, Tone
from lotus_tui.runtime.instance import instantiate
from lotus_tui.runtime.interpreter import transition_name

_LISTED = 20


def with_guards(context: Context, check: Callable[[Machine], Result]) -> Result:
    drawn = context.machine
    instance = instantiate(drawn, dict(context.project.variables), context.job)
    if instance.machine.has_guards:
        raise InputError(f"the guards of {drawn.name} cannot be heeded: {instance.obstacle}")
    result = check(instance.machine)
    findings = [
        replace(each, run=instance.on_drawn(each.run)) if each.run else each
        for each in result.findings
    ]
    if instance.unfolding is None:
        return replace(result, findings=findings)
    unreached = np.setdiff1d(np.arange(drawn.state_count), instance.unfolding.states)
    unfired = np.setdiff1d(np.arange(drawn.transition_count), instance.unfolding.steps).tolist()
    states, steps = (
        list(drawn.names.take(unreached)),
        [transition_name(drawn, each) for each in unfired],
    )
    # The remedies are edits of the machine that was checked.
    findings = [replace(each, remedy=()) for each in findings]
    if states:
        findings.append(Finding(f"never reached: {listing(states, _LISTED)}", Tone.WARNING))
    findings += [Finding(f"can never fire: {each}", Tone.WARNING) for each in steps[:_LISTED]]
    data = {**result.data, "unreachable": states, "impossible": steps}
    return replace(result, findings=findings, data=data)
