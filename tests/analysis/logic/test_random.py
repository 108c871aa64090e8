"""Random machines and claims against the plain reference, with every witness replayed."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from lotus_tui.analysis.logic import TerminalSets, counterexample, product
from lotus_tui.analysis.logic.normal_form import Terms
from lotus_tui.graphs import digraph, search
from lotus_tui.model.job import Job
from lotus_tui.model.logic import Fluent, Happened, Operation, Progress
from lotus_tui.model.machine import Machine, State
from lotus_tui.model.transitions import Transition
from tests.analysis.logic import reference

ACTIONS = ["a", "b", "c"]
ATOMS = [
    *(Happened(frozenset(actions)) for actions in ("a", "b", "c", "ab")),
    Fluent("F", frozenset("a"), frozenset("b")),
    Fluent("G", frozenset("c"), frozenset("ab"), initially=True),
]
UNARY = ["!", "X", "[]", "[]", "<>", "<>"]
BINARY = ["&&", "||", "->", "<->", "U", "W"]


@pytest.fixture(params=["small", "large"])
def random(request, monkeypatch):
    """Half of the cases take the ways meant for large graphs."""
    if request.param == "large":
        monkeypatch.setattr(digraph, "SMALL", 0)
        monkeypatch.setattr(product, "_NARROW_NODES", 0)
        monkeypatch.setattr(product, "BATCH", 8)
        monkeypatch.setattr(search, "BATCH", 16)
    return Random(request.param)


def any_machine(random, most=4):
    size = random.randint(1, most)
    steps = [
        Transition(state, random.choice([*ACTIONS, *ACTIONS, "tau"]), random.randrange(size))
        for state in range(size)
        for _ in range(random.choice([0, 1, 1, 2, 2, 2, 2, 2]))
    ]
    random.shuffle(steps)
    states = [State(str(number)) for number in range(size)]
    machine = Machine.build("M", states, steps, random.randrange(size))
    return replace(machine, blocked=frozenset(ACTIONS))


def any_formula(random, depth=3):
    if not depth or random.random() < 0.1:
        return random.choice(ATOMS) if random.random() < 0.97 else random.random() < 0.5
    operator = random.choice(UNARY + BINARY)
    count = 1 if operator in UNARY else 2
    return Operation(operator, tuple(any_formula(random, depth - 1) for _ in range(count)))


def cases(random, count, *, safety):
    while count:
        formula = any_formula(random)
        if Terms(formula).is_safety == safety:
            count -= 1
            yield any_machine(random), formula


def assert_violates(found, formula):
    prefix, cycle = reference.replay(found.run)
    if cycle:
        endings = [cycle]
    elif found.stops:
        assert not found.run.machine.outgoing(found.run.end)
        endings = [["tau"]]
    else:
        endings = [[one, two] for one in [*ACTIONS, "tau"] for two in [*ACTIONS, "tau"]]
    assert not any(reference.value(formula, prefix, ending) for ending in endings)


def test_safety_fails_by_a_shortest_bad_prefix(random):
    verdicts = Counter()
    for machine, formula in cases(random, 300, safety=True):
        found = counterexample(machine, formula, Job(), fair_choice=random.random() < 0.5)
        words = (word for word, _ in reference.walks(machine, 5) if word)
        bad = next((word for word in words if reference.settled(formula, word) is False), None)
        if found:
            assert found.run.cycle_from is None
            assert not found.stops
            assert_violates(found, formula)
        if bad:
            assert len(found.run.steps) <= len(bad)
        verdicts[found is None] += 1
    assert min(verdicts[True], verdicts[False]) > 60


def test_without_fair_choice_any_cycle_counts(random):
    verdicts = Counter()
    for machine, formula in cases(random, 300, safety=False):
        if found := counterexample(machine, formula, Job(), fair_choice=False):
            assert found.run.cycle_from is not None
            assert_violates(found, formula)
        else:
            assert all(reference.value(formula, *lasso) for lasso in reference.lassos(machine, 6))
        verdicts[found is None] += 1
    assert min(verdicts[True], verdicts[False]) > 60


def test_under_fair_choice_only_typical_runs_count(random):
    verdicts = Counter()
    for machine, formula in cases(random, 150, safety=False):
        found = counterexample(machine, formula, Job())
        openings = list(reference.walks(machine, 4))
        if found:
            assert_violates(found, formula)
            openings.insert(0, (found.run.trace, found.run.states))
            if found.run.cycle_from is not None:
                assert found.run.end in reference.terminal_actions(machine)
        futures = (
            (word, *reference.typical_future(machine, states[-1], random))
            for word, states in openings
        )
        holds = all(reference.value(formula, word + way, cycle) for word, way, cycle in futures)
        assert holds == (found is None), (list(machine.transitions), formula)
        verdicts[holds] += 1
        verdicts["by fairness"] += holds and bool(
            counterexample(machine, formula, Job(), fair_choice=False)
        )
    assert min(verdicts[True], verdicts[False]) > 30
    assert verdicts["by fairness"] > 3


def test_progress_fails_in_the_nearest_starving_terminal_set(random):
    verdicts = Counter()
    for _ in range(300):
        machine = any_machine(random, most=9)
        wanted, given = (frozenset(random.sample(ACTIONS, random.randint(1, 2))) for _ in "12")
        sets, terminal = TerminalSets(machine, Job()), reference.terminal_actions(machine)
        starving = {state for state, actions in terminal.items() if not actions & wanted}
        conditional = sets.violating(Progress("P", wanted, given))
        for found, failing in [
            (sets.violating(Progress("P", wanted)), starving),
            (conditional, {state for state in starving if terminal[state] & given}),
            (sets.lacking_any_action(), {state for state in terminal if len(terminal[state]) < 3}),
        ]:
            assert bool(found) == bool(failing)
            verdicts[found is None] += 1
            if found:
                prefix, cycle = reference.replay(found.run)
                distance = reference.distances(machine, machine.initial)
                assert found.run.end in failing
                assert len(prefix) == min(distance[state] for state in failing)
                assert found.actions == terminal[found.run.end]
                assert bool(cycle) == bool(machine.outgoing(found.run.end))
                assert found.starved
                assert not found.starved & found.actions
        if conditional:
            assert given & set(reference.replay(conditional.run)[1])
    assert min(verdicts[True], verdicts[False]) > 100
