"""Composition and search written plainly, with sets and tuples, to compare the engine with."""

from collections import defaultdict
from itertools import product

from lotus_tui.model.machine import TAU, Kind

END, ERROR = "END", "ERROR"


class Component:
    def __init__(self, machine):
        self.alphabet = machine.alphabet
        self.finals = {at for at, kind in enumerate(machine.kinds) if kind == Kind.FINAL}
        self.errors = {at for at, kind in enumerate(machine.kinds) if kind == Kind.ERROR}
        self.moves = defaultdict(lambda: defaultdict(set))
        for step in machine.transitions:
            self.moves[step.source][step.action].add((step.target, step.guard))


def plain_compose(machines):
    """The initial state, each state's kind, and the set of (source, action, target, guard).

    A state is a tuple of state numbers, END or ERROR.
    """
    parts = [Component(machine) for machine in machines]
    initial = _or_error(parts, tuple(machine.initial for machine in machines))
    queue, seen, steps = [initial], {initial}, set()
    for state in queue:
        for action, target, guard in () if state == ERROR else _steps(parts, state):
            steps.add((state, action, target, guard))
            if target not in seen:
                seen.add(target)
                queue.append(target)
    moving = {step[0] for step in steps}
    ends = {state for state in seen - moving - {ERROR} if _terminated(parts, state)}
    merged = {state: END if state in ends else state for state in seen}
    kinds = {state: _kind(parts, state) for state in merged.values()}
    return merged[initial], kinds, {(s, a, merged[t], g) for s, a, t, g in steps}


def _or_error(parts, state):
    failed = any(own in part.errors for part, own in zip(parts, state, strict=True))
    return ERROR if failed else state


def _steps(parts, state):
    offered = [part.moves[own] for part, own in zip(parts, state, strict=True)]
    for action in set().union(*offered):
        if action == TAU:
            teams = [[at] for at in range(len(parts))]
        else:
            teams = [[at for at, part in enumerate(parts) if action in part.alphabet]]
        for team in teams:
            for choice in product(*(offered[at].get(action, ()) for at in team)):
                target = list(state)
                for at, (own, _) in zip(team, choice, strict=True):
                    target[at] = own
                yield action, _or_error(parts, tuple(target)), _joined(g for _, g in choice)


def _joined(guards):
    """Enough for guards that have no brackets and do not mix `&&` with `||`."""
    guards = [guard for guard in dict.fromkeys(guards) if guard]
    if len(guards) > 1:
        guards = [f"({guard})" if "||" in guard else guard for guard in guards]
    return " && ".join(dict.fromkeys(" && ".join(guards).split(" && ")))


def _terminated(parts, state):
    ending = [(part, own) for part, own in zip(parts, state, strict=True) if part.finals]
    if not ending or any(own not in part.finals for part, own in ending):
        return False
    covered = {action for part, _ in ending for action in part.alphabet}
    return all(part.alphabet <= covered for part in parts)


def _kind(parts, state):
    if state == ERROR:
        return Kind.ERROR
    final = state == END or all(own in part.finals for part, own in zip(parts, state, strict=True))
    return Kind.FINAL if final else Kind.PLAIN


def distances(initial, pairs):
    """How many steps away each reachable state is, given each transition's source and target."""
    targets = defaultdict(list)
    for source, target in pairs:
        targets[source].append(target)
    distance, queue = {initial: 0}, [initial]
    for state in queue:
        for target in targets[state]:
            if target not in distance:
                distance[target] = distance[state] + 1
                queue.append(target)
    return distance


def replay(run):
    """The state in which `run` ends, having asserted that each step follows from the last."""
    state = run.machine.initial
    for number in run.steps:
        step = run.machine.transitions[number]
        assert step.source == state
        state = step.target
    return state
