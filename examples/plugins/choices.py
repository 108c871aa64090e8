"""Finds nondeterminism: states where one action leads to several places."""

from collections import Counter

from lotus_tui import Change, Context, Finding, Machine, Result, Tone, listener, operation, panel


def ambiguous(machine: Machine) -> list[tuple[str, str]]:
    moves = {(step.source, step.action, step.target) for step in machine.transitions}
    targets = Counter((source, action) for source, action, _ in sorted(moves))
    return [(machine.states[at].name, action) for (at, action), n in targets.items() if n > 1]


@operation("choices", key="ctrl+d")
def choices(context: Context, *, ignore: str = "") -> Result:
    """Find states where one action leads to several places."""
    found = [pair for pair in ambiguous(context.machine) if pair[1] != ignore]
    findings = [Finding(f"{action} is ambiguous in {state}", Tone.BAD) for state, action in found]
    return Result(findings or [Finding("deterministic", Tone.GOOD)], {"ambiguous": found})


@listener("component")
def warn_when_drawn(change: Change) -> str | None:
    if isinstance(change.old, Machine) and isinstance(change.new, Machine):
        for state, action in set(ambiguous(change.new)) - set(ambiguous(change.old)):
            return f"{action} now leads to several places from {state}"
    return None


@panel("Choices")
def list_while_drawing(context: Context) -> list[str]:
    found = ambiguous(context.drawn_machine)
    return [f"{state}: {action}" for state, action in found] or ["none is ambiguous"]
