"""Random chains and random queries agree with the exact reference."""

import math
from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

from lotus_tui.analysis.markov import answer, likeliest_run, linear_solvers
from lotus_tui.graphs import digraph
from lotus_tui.model.errors import InputError
from lotus_tui.model.machine import Kind, Label, Machine, Property, State
from lotus_tui.model.transitions import Transition
from tests.analysis.markov.reference import Reference

SEEDS = range(80)
WEIGHTS = ([1, 2, 3], [0, 1, 1, 5], [1, 1, 10**7, 10**15])


def random_chain(random):
    size, weights, steps = random.randint(2, 8), random.choice(WEIGHTS), []
    for source in range(size):
        shares = random.choices(weights, k=random.choice([0, 1, 2, 2, 3, 4] if source else [3]))
        shares[:1] = [share or 1 for share in shares[:1]]
        for share in shares:
            chance = None if len(shares) == 1 and source % 2 else Fraction(share, sum(shares))
            steps.append(
                Transition(source, random.choice("ab"), random.randrange(size), "", chance)
            )
    random.shuffle(steps)
    states = [State(f"s{n}", random.choice([Kind.PLAIN] * 3 + list(Kind))) for n in range(size)]
    machine = Machine.build("M", states, steps, initial=random.choice([0, 0, size - 1]))
    ids = machine.ids[::-1] + 10
    return replace(machine, ids=ids, labels=(Label("even", ids[::2]),))


def random_condition(random, machine, depth=2):
    """Its text, and the test of a situation that it stands for."""
    if depth and random.random() < 0.4:
        (a, f), (b, g) = (random_condition(random, machine, depth - 1) for _ in range(2))
        return random.choice(
            [
                (f"!{a}", lambda at: not f(at)),
                (f"({a} & {b})", lambda at: f(at) and g(at)),
                (f"({a} | {b})", lambda at: f(at) or g(at)),
                (f"({a} => {b})", lambda at: not f(at) or g(at)),
            ]
        )
    state, action = random.randrange(machine.state_count), random.choice(list(machine.actions))
    return random.choice(
        [
            *[(f'"s{state}"', lambda at: at[0] == state)] * 3,
            *[(f'did("{action}")', lambda at: at[1] == action)] * 2,
            ('"even"', lambda at: at[0] % 2 == 0),
            ('"init"', lambda at: at[0] == machine.initial),
            ('"final"', lambda at: machine.kinds[at[0]] == Kind.FINAL),
            ('"error"', lambda at: machine.kinds[at[0]] == Kind.ERROR),
            ('"deadlock"', lambda at: not machine.outgoing(at[0]) and not machine.kinds[at[0]]),
        ]
    )


class Case:
    def __init__(self, seed):
        random = Random(seed)
        machine = self.machine = random_chain(random)

        def sometimes(names, chance):
            return (random.choice(list(names)),) if random.random() < chance else ()

        start, after = sometimes(machine.names, 0.3), sometimes(machine.actions, 0.4)
        avoided = sometimes(machine.names, 0.25), sometimes(machine.actions, 0.15)
        self.flags = Property("", *(start or [None]), *(after or [None]), *avoided)
        self.reference = Reference(machine, *avoided)
        origin = machine.find_state(*start) if start else machine.initial
        self.starts = Reference(machine).first_ends(origin, *after) if after else {origin: 1}
        (a, holds_a), (self.b, holds_b) = (random_condition(random, machine) for _ in range(2))
        self.a, self.constraint = f"!{a}", self.reference.where(lambda at: not holds_a(at))
        self.goal, self.anywhere = map(self.reference.where, (holds_b, lambda at: True))
        self.steps = random.randrange(6)

    def asking(self, query):
        return replace(self.flags, query=query)

    def queries(self):
        a, b, k, goal, reference = self.a, self.b, self.steps, self.goal, self.reference
        yield "P", f"X {b}", reference.next(goal)
        yield "P", f"F {b}", reference.until(self.anywhere, goal)
        yield "P", f"F<{k + 1} {b}", reference.until(self.anywhere, goal, k)
        yield "P", f"{a} U {b}", reference.until(self.constraint, goal)
        yield "P", f"{a} U<={k} {b}", reference.until(self.constraint, goal, k)
        yield "P", f"G {a}", reference.always(self.constraint)
        yield "P", f"G<={k} {a}", reference.always(self.constraint, k)
        yield "S", b, reference.long_run(goal)
        yield "T", f"F {b}", reference.steps_to(goal)

    def weighted(self, values):
        return [share * values[self.reference.at(state)] for state, share in self.starts.items()]


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=0)


@pytest.fixture(params=["small", "factored", "iterated"])
def each_solver(request, monkeypatch):
    """Sends these small chains the ways that large ones go."""
    if request.param != "small":
        monkeypatch.setattr(digraph, "SMALL", 0)
        monkeypatch.setattr("lotus_tui.analysis.markov.chain.SMALL", 0)
    if request.param == "iterated":
        monkeypatch.setattr(linear_solvers, "_LARGE_COMPONENT", 1)
        monkeypatch.setattr(linear_solvers, "width", lambda moves: math.inf)


def cases():
    return (case for case in map(Case, SEEDS) if case.starts)


@pytest.mark.usefixtures("each_solver")
def test_numbers_agree_in_every_state():
    undecided = 0
    for case in cases():
        everywhere = [case.reference.at(state) for state in range(case.machine.state_count)]
        for letter, body, values in case.queries():
            found = answer(case.machine, prop := case.asking(f"{letter}=? [ {body} ]"))
            expected = sum(case.weighted(values))
            assert found.value == close(float(expected)), prop
            assert list(found.per_state) == close([float(values[at]) for at in everywhere]), prop
            undecided += expected not in (0, 1, math.inf)
    assert undecided > 120


def test_fractions_agree_and_bounds_are_decided_exactly():
    for case in cases():
        for letter, body, values in case.queries():
            expected = sum(case.weighted(values))
            found = answer(case.machine, prop := case.asking(f"{letter}=? [ {body} ]"), exact=True)
            assert found.exact == (None if expected == math.inf else expected), prop
            if expected == math.inf:
                continue
            lower = expected * (1 - Fraction(1, 10**30))
            verdicts = {f"={expected}": True, f"<{expected}": False, f">{lower}": expected > 0}
            for bound, holds in verdicts.items():
                prop = case.asking(f"{letter}{bound} [ {body} ]")
                assert answer(case.machine, prop).value is holds, prop


def test_an_action_that_cannot_happen_is_no_place_to_start():
    impossible = [case for case in map(Case, SEEDS) if not case.starts]
    assert impossible
    for case in impossible:
        with pytest.raises(InputError, match="probability 0 of ever happening"):
            answer(case.machine, case.asking("P=? [ X true ]"))


@pytest.mark.parametrize("bounded", [False, True])
def test_likeliest_runs_replay_and_are_maximal(bounded):
    replayed = 0
    for case in filter(lambda case: case.starts, map(Case, range(600))):
        steps = case.steps % 3 if bounded else None
        prop = case.asking(f"P=? [ {case.a} U{f'<={steps}' if bounded else ''} {case.b} ]")
        best = max(case.weighted(case.reference.likeliest(case.constraint, case.goal, steps)))
        found = likeliest_run(case.machine, prop)
        assert (found is None) == (best == 0), prop
        if found:
            run, chance = found
            assert [case.machine.source[step] for step in run.steps] == run.states[:-1]
            assert chance == close(float(best)), prop
            assert float(replay(case, run, steps)) == close(chance), prop
            replayed += 1
    assert replayed > 150


def replay(case, run, most_steps):
    """The run's probability from where the property starts, checking that it satisfies it."""
    at = run.states.index(case.machine.find_state(case.flags.start)) if case.flags.start else 0
    if case.flags.after:
        at = run.trace.index(case.flags.after, at) + 1
    assert most_steps is None or len(run.steps) - at <= most_steps
    here, chance = case.reference.at(run.states[at]), case.starts[run.states[at]]
    for step in (case.machine.transitions[number] for number in run.steps[at:]):
        assert here in case.constraint - case.goal and step.action not in case.flags.avoid_actions
        here = case.reference.at(step.target, step.action)
        chance *= 1 if step.probability is None else step.probability
    assert here in case.goal
    return chance
