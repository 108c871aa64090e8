"""What formulas and progress mean, by looking at runs one at a time. No automata, no arrays."""

from lotus_tui.model.logic import Fluent, Happened


def value(formula, prefix, cycle):
    """On the word `prefix`, then `cycle` for ever. Fluents have settled after one round."""
    word = [*prefix, *cycle, *cycle]
    return _values(formula, word, len(word) - len(cycle))[0]


def _atom(atom, word):
    if isinstance(atom, bool):
        return [atom] * len(word)
    if isinstance(atom, Happened):
        return [action in atom.actions for action in word]
    now, values = atom.initially, []
    for action in word:
        now = action in atom.on or (now and action not in atom.off)
        values.append(now)
    return values


def _values(formula, word, loop):
    if isinstance(formula, bool | Fluent | Happened):
        return _atom(formula, word)
    parts = [_values(each, word, loop) for each in formula.operands]
    first, last = parts[0], parts[-1]
    match formula.operator:
        case "X":
            return [*first[1:], first[loop]]
        case "[]":
            return _waiting(first, [False] * len(word), loop, for_ever=True)
        case "<>":
            return _waiting([True] * len(word), first, loop, for_ever=False)
        case "U" | "W":
            return _waiting(first, last, loop, for_ever=formula.operator == "W")
    combine = {
        "!": lambda row: not row[0],
        "&&": all,
        "||": any,
        "->": lambda row: row[0] <= row[1],
        "<->": lambda row: row[0] == row[1],
    }[formula.operator]
    return [combine(row) for row in zip(*parts, strict=True)]


def _waiting(left, right, loop, for_ever):
    values, later = [None] * len(left), for_ever
    for at in [*reversed(range(loop, len(left))), *reversed(range(len(left)))]:
        values[at] = later = right[at] or (left[at] and later)
    return values


def settled(formula, word, at=0):
    """True or False if the finite `word` shows it, and None while that is open."""
    if isinstance(formula, bool):
        return formula
    if at >= len(word):
        return None
    if isinstance(formula, Fluent | Happened):
        return _atom(formula, word)[at]
    if formula.operator == "X":
        return settled(formula.operands[0], word, at + 1)
    parts = [settled(each, word, at) for each in formula.operands]
    match formula.operator:
        case "!":
            return _not(parts[0])
        case "&&":
            return _not(_or(*map(_not, parts)))
        case "||":
            return _or(*parts)
        case "->":
            return _or(_not(parts[0]), parts[1])
        case "<->":
            return None if None in parts else parts[0] == parts[1]
    left, right = {"[]": [*parts, False], "<>": [True, *parts]}.get(formula.operator, parts)
    return _or(right, _not(_or(_not(left), _not(settled(formula, word, at + 1)))))


def _not(truth):
    return None if truth is None else not truth


def _or(*truths):
    return True if True in truths else None if None in truths else False


def moves(machine):
    table = {state: [] for state in range(machine.state_count)}
    for step in machine.transitions:
        table[step.source].append((step.action, step.target))
    return table


def walks(machine, longest):
    """Every run of up to `longest` steps, shortest first, as its actions and its states."""
    table, level = moves(machine), [([], [machine.initial])]
    for _ in range(longest + 1):
        yield from level
        level = [
            ([*word, action], [*states, target])
            for word, states in level
            for action, target in table[states[-1]]
        ]


def lassos(machine, longest):
    for word, states in walks(machine, longest):
        yield from ((word[:at], word[at:]) for at in range(len(word)) if states[at] == states[-1])


def typical_future(machine, state, random):
    """A random run, closed into a cycle so long that it shows all that a small formula can ask."""
    table, word, states = moves(machine), [], [state]
    while len(word) < 400 or states[-1] != states[80]:
        action, target = random.choice(table[states[-1]] or [("tau", states[-1])])
        word.append(action)
        states.append(target)
    return word[:80], word[80:]


def distances(machine, start):
    table, found, queue = moves(machine), {start: 0}, [start]
    for state in queue:
        for _, target in table[state]:
            if target not in found:
                found[target] = found[state] + 1
                queue.append(target)
    return found


def terminal_actions(machine):
    """For each reachable state of a terminal set, the set's visible actions."""
    table = moves(machine)
    onward = {state: distances(machine, state) for state in table}
    return {
        state: {action for each in onward[state] for action, _ in table[each]} - {"tau"}
        for state in onward[machine.initial]
        if all(state in onward[each] for each in onward[state])
    }


def replay(run):
    """Checks that `run` is one, and gives its prefix and its cycle."""
    state = run.machine.initial
    for step in map(run.machine.transitions.__getitem__, run.steps):
        assert step.source == state
        state = step.target
    if run.cycle_from is None:
        return run.trace, []
    assert run.cycle_from < len(run.steps)
    assert run.states[run.cycle_from] == state
    return run.trace[: run.cycle_from], run.trace[run.cycle_from :]
