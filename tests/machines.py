"""Machines for tests: written out in a line, or random from a seed."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from random import Random

from lotus_tui.model.machine import TAU, Kind, Machine, State
from lotus_tui.model.transitions import Transition

ACTIONS = ("a", "b", "c", "d", "e", TAU)
GUARDS = ("x > 0", "y", "x > 0 && z", "p || q")


def sketch(text: str, name: str = "M", final: str = "", error: str = "") -> Machine:
    """`sketch("idle coin paid; paid tea done", final="done")`. The first state is initial.

    Each piece is `source action target`, then any guard; or a state's name alone.
    """
    pieces = [piece.split(maxsplit=3) for piece in text.split(";") if piece.strip()]
    names = list(dict.fromkeys(state for piece in pieces for state in piece[:3:2]))
    kinds = dict.fromkeys(final.split(), Kind.FINAL) | dict.fromkeys(error.split(), Kind.ERROR)
    transitions = [
        Transition(names.index(source), action, names.index(target), "".join(guard).strip())
        for source, action, target, *guard in (piece for piece in pieces if len(piece) > 1)
    ]
    return Machine.build(
        name, [State(own, kinds.get(own, Kind.PLAIN)) for own in names], transitions
    )


def random_machine(
    seed: int | Random,
    states: int = 6,
    transitions: int | None = None,
    *,
    name: str = "M",
    actions: Sequence[str] = ACTIONS,
    guards: Sequence[str] = (),
    finals: int = 0,
    errors: int = 0,
    probabilistic: bool = False,
    connected: bool = True,
) -> Machine:
    """A machine with self-loops, parallel and repeated transitions, and any initial state.

    It has twice as many transitions as states unless told, and at least enough to reach every
    state if `connected`. About half have one of the `guards`. As in real files, they may leave
    final and error states. With `probabilistic`, each state's probabilities add up to 1.
    """
    random = seed if isinstance(seed, Random) else Random(seed)
    order = random.sample(range(states), states)
    special = [Kind.FINAL] * finals + [Kind.ERROR] * errors
    kinds = dict(zip(reversed(order), special, strict=False))
    ends = [(order[random.randrange(at)], order[at]) for at in range(1, states) if connected]
    wanted = 2 * states if transitions is None else transitions
    ends += [(random.choice(order), random.choice(order)) for _ in range(wanted - len(ends))]
    random.shuffle(ends)
    steps = [
        Transition(source, random.choice(actions), target, _random_guard(random, guards))
        for source, target in ends
    ]
    return Machine.build(
        name,
        [State(f"s{number}", kinds.get(number, Kind.PLAIN)) for number in range(states)],
        _with_probabilities(random, steps) if probabilistic else steps,
        initial=order[0] if order else 0,
    )


def _random_guard(random: Random, guards: Sequence[str]) -> str:
    return random.choice(guards) if guards and random.random() < 0.5 else ""


def _with_probabilities(random: Random, steps: list[Transition]) -> list[Transition]:
    weights = [random.randint(1, 4) for _ in steps]
    totals = dict.fromkeys((step.source for step in steps), 0)
    for step, weight in zip(steps, weights, strict=True):
        totals[step.source] += weight
    return [
        replace(step, probability=Fraction(weight, totals[step.source]))
        for step, weight in zip(steps, weights, strict=True)
    ]
