"""Short ways to write and run machines with guards and actions."""

from fractions import Fraction

from lotus_tui.model.machine import Kind, Machine, State
from lotus_tui.model.transitions import Transition
from lotus_tui.runtime.execution import Execution


def program(*steps, final=""):
    """Each step is `(source, action, target)`, then any guard. The first state is initial."""
    names = list(dict.fromkeys(name for step in steps for name in (step[0], step[2])))
    states = [State(name, Kind.FINAL if name == final else Kind.PLAIN) for name in names]
    transitions = [
        Transition(names.index(source), action, names.index(target), *guard)
        for source, action, target, *guard in steps
    ]
    return Machine.build("M", states, transitions)


def exact(**variables):
    return {name: Fraction(v) if type(v) is int else v for name, v in variables.items()}


def after(action, *inputs, **variables):
    execution = Execution(program(("a", action, "b")), exact(**variables))
    execution.take(0, inputs)
    return execution


def why_not(guard, **variables):
    """None if the guard holds."""
    disabled = Execution(program(("a", "go", "b", guard)), exact(**variables)).disabled
    return disabled[0][1] if disabled else None
