"""Random machines are minimised and compared as the definitions say, and each reason is true."""

from itertools import combinations
from random import Random

import pytest

from lotus_tui.analysis.equivalence import (
    bloom_partition,
    compare,
    determinise,
    minimise,
    strong,
    weak,
)
from lotus_tui.model.machine import TAU, Machine
from lotus_tui.model.transitions import Transition
from tests.analysis.equivalence.reference import Reference
from tests.machines import random_machine

BISIMULATIONS = ("strong", "branching", "weak")
SEEDS = range(80)


def some_machine(seed, most=12):
    random = Random(seed)
    states = random.randint(1, most)
    return random_machine(
        random,
        states,
        random.randint(states - 1, 2 * states + 1),
        actions=random.choice([["a"], ["a", TAU], ["a", "b", TAU], ["a", "b", TAU, TAU, TAU]]),
        finals=random.choice([0, 0, 0, 2]),
        errors=random.choice([0, 0, 0, 1]),
        connected=random.random() < 0.9,
    )


def similar_pair(seed):
    """Two machines that are near enough for their differences to be subtle."""
    random, one = Random(seed), some_machine(seed, most=7)
    if seed % 3 == 0:
        other = minimise(one, random.choice(["branching", "weak", "trace"]))
    else:
        state, action = random.randrange(one.state_count), random.choice(["a", TAU])
        implied = sorted(Reference(one).after([(0, state)], [action]))
        target = random.choice(implied)[1] if implied and seed % 3 == 1 else one.initial
        steps = [*one.transitions, Transition(state, action, target)]
        other = Machine.build("N", one.states, steps, one.initial)
    return random.sample([one, other], 2)


@pytest.fixture(params=[0, 2, 1000], ids=["arrays", "mixed", "loops"])
def every_route(request, monkeypatch):
    """Small machines take the routes meant for wide and deep ones."""
    monkeypatch.setattr(strong, "NARROW", request.param)
    monkeypatch.setattr(strong, "DEEP", 1 if request.param == 2 else 1000)
    monkeypatch.setattr(bloom_partition, "FEW_STATES", request.param)
    monkeypatch.setattr(weak, "LEAF_BITS", min(request.param, 9))


@pytest.mark.parametrize("by", BISIMULATIONS)
def test_the_minimum_is_equivalent_and_has_no_two_states_alike(by, every_route):
    for seed in SEEDS:
        machine = some_machine(seed)
        small = minimise(machine, by)
        reference = Reference(machine, small)
        related = reference.bisimilar(by)
        states = reference.reachable(reference.initial[1])
        assert tuple(reference.initial) in related, seed
        assert len(states) == small.state_count, seed
        assert related.isdisjoint(combinations(states, 2)), seed
        assert small.alphabet == machine.alphabet
        for state, name in enumerate(small.names):
            assert ((0, machine.find_state(name)), (1, state)) in related, seed


def test_the_trace_minimum_has_the_same_traces_and_no_choice():
    for seed in SEEDS:
        machine = some_machine(seed, most=7)
        small = minimise(machine, "trace")
        reference = Reference(machine, small)
        one, other = ([each] for each in reference.initial)
        assert reference.shortest_lone_trace(one, other) is None, seed
        assert reference.shortest_lone_trace(other, one) is None, seed
        offers = [(step.source, step.action) for step in small.transitions]
        assert len(set(offers)) == len(offers) and TAU not in small.actions.used(), seed
        assert len(Reference(small).bisimilar("strong")) == small.state_count, seed
        assert len(set(small.names)) == small.state_count, seed
        if not machine.kinds.any():
            assert list(determinise(machine).transitions) == list(small.transitions)


@pytest.mark.parametrize("by", [*BISIMULATIONS, "trace", "inclusion"])
def test_verdicts_and_their_reasons(by):
    seen = set()
    for seed in range(250):
        machines = similar_pair(seed)
        reference, found = Reference(*machines), compare(*machines, by)
        one, other = ([each] for each in reference.initial)
        sides = [(one, other)] if by == "inclusion" else [(one, other), (other, one)]
        lengths = [reference.shortest_lone_trace(*each, by == "strong") for each in sides]
        shortest = min(filter(None, lengths), default=None)
        related = reference.bisimilar(by) if by in BISIMULATIONS else None
        holds = tuple(reference.initial) in related if related else not shortest
        assert found.holds == holds == (found.difference is None), seed
        seen.add("holds" if holds else "trace" if shortest else "moves")
        if shortest:
            assert len(found.difference.trace) == shortest, seed
            check_trace(reference, found.difference, by)
        elif not holds:
            assert found.same_traces, seed
            check_rounds(reference, found.difference, by)
    assert seen == {"holds", "trace"} | ({"moves"} if by in BISIMULATIONS else set())


def check_runs(difference):
    for run in difference.runs:
        assert [run.machine.transitions[step].source for step in run.steps] == run.states[:-1]


def check_trace(reference, difference, by):
    check_runs(difference)
    performed = [action for action in difference.run.trace if action != TAU or by == "strong"]
    assert performed == list(difference.trace)
    assert not reference.after([reference.initial[1 - difference.side]], performed, by == "strong")
    assert by != "inclusion" or difference.side == 0


def check_rounds(reference, difference, by):
    check_runs(difference)
    if by == "branching" and tuple(reference.initial) not in reference.bisimilar("weak"):
        by = "weak"
    related, at = reference.bisimilar(by), list(reference.initial)
    for played in difference.rounds:
        mover, other = at[played.side], at[1 - played.side]
        target, answer = (played.side, played.target), (1 - played.side, played.answer)
        assert target in reference.after([mover], [played.action], by == "strong")
        answers = reference.answers(by, related, mover, played.action, other)
        assert not any((target, each) in related for each in answers)
        if played.answer is None:
            assert not answers and played is difference.rounds[-1]
            break
        done = [] if played.is_cut_short else [played.action]
        assert answer in reference.after([other], done, by == "strong")
        at[played.side], at[1 - played.side] = mover if played.is_cut_short else target, answer
        assert tuple(at) not in related
    else:
        assert reference.kind[at[0]] != reference.kind[at[1]]
    assert difference.runs[1 - difference.side].end == at[1 - difference.side][1]
