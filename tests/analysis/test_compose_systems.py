"""Priority, hiding, the first fault and blame, against the plain reference."""

from dataclasses import replace
from random import Random

import pytest

from lotus_tui.analysis.check import check
from lotus_tui.analysis.compose import (
    build,
    compose,
    explore_until_fault,
    violated,
)
from lotus_tui.analysis.operators import as_property, hide, prioritise, relabel
from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import TAU, Kind
from lotus_tui.model.program import Priority, System
from lotus_tui.model.run import Run
from tests.analysis import systems
from tests.analysis.reference import ERROR, Component, distances, plain_compose, replay
from tests.analysis.test_compose_random import random_system, tuple_of
from tests.machines import sketch

SEEDS = [seed for seed in range(200) if seed % 4 or seed < 20]


@pytest.fixture(params=[0, 10**9], ids=["in batches", "singly"])
def either_path(request, monkeypatch):
    monkeypatch.setattr("lotus_tui.analysis.compose.reachability.NARROW", request.param)
    monkeypatch.setattr("lotus_tui.analysis.compose.reachability.PLAIN_BATCH", 2)


def shaped_system(seed):
    random = Random(-seed)
    priority = Priority(frozenset(random.sample(["a", "b", "own0"], 2)), random.random() < 0.5)
    hidden = frozenset(random.sample(["a", "b", "c", "own1"], random.randint(0, 3)))
    return System("S", tuple(random_system(seed)), priority if seed % 3 else None, hidden)


def plain_build(system):
    """The depth and kind of each state, and the steps before and after hiding."""
    initial, kinds, steps = plain_compose(system.components)
    if priority := system.priority:
        winners = {step for step in steps if (step[1] in priority.actions) == priority.is_high}
        contested = {step[0] for step in winners}
        steps = winners | {step for step in steps if step[0] not in contested}
    depth = distances(initial, [(step[0], step[2]) for step in steps])
    steps = {step for step in steps if step[0] in depth}
    shown = {(s, TAU if a in system.hidden else a, t, g) for s, a, t, g in steps}
    return depth, {state: kinds[state] for state in depth}, steps, shown


def tuples_and_steps(machine, system):
    tuples = [tuple_of(machine, system.components, at) for at in range(machine.state_count)]
    return tuples, [
        (tuples[t.source], t.action, tuples[t.target], t.guard) for t in machine.transitions
    ]


def test_building_gives_the_reference_product(either_path):
    for system in map(shaped_system, SEEDS):
        _, kinds, _, steps = plain_build(system)
        machine = build(system)
        tuples, found = tuples_and_steps(machine, system)
        assert (len(tuples), dict(zip(tuples, machine.kinds, strict=True))) == (len(kinds), kinds)
        assert (len(found), set(found)) == (len(steps), steps)
        alphabets = [each.alphabet - system.hidden for each in system.components]
        assert [part.alphabet for part in machine.parts] == alphabets
        assert machine.alphabet == frozenset().union(*alphabets)


def test_reshaping_a_built_product_gives_the_same():
    for system in map(shaped_system, SEEDS):
        machine = compose(system.components, "S")
        machine = prioritise(machine, system.priority) if system.priority else machine
        machine = hide(machine, system.hidden)
        found, steps = tuples_and_steps(machine, system)[1], plain_build(system)[3]
        assert (len(found), set(found)) == (len(steps), steps)
        assert machine.alphabet == build(system).alphabet


def test_the_first_fault_is_a_nearest_one_and_no_deadlock_is_invented(either_path):
    stopped_early = 0
    for system in map(shaped_system, SEEDS):
        depth, kinds, _, steps = plain_build(system)
        faults = {s for s in kinds if kinds[s] != Kind.FINAL} - {step[0] for step in steps}
        run, part, is_whole = explore_until_fault(system)
        tuples, found = tuples_and_steps(part, system)
        assert {tuples[state] for state in check(part).deadlocks} <= faults
        assert (run is not None) == bool(faults)
        if run:
            assert tuples[replay(run)] in faults
            assert {found[step] for step in run.steps} <= steps
            assert len(run.steps) == min(depth[fault] for fault in faults)
        assert set(found) == steps if is_whole else run is not None
        stopped_early += not is_whole
    assert stopped_early > 10


def workers(seed):
    """Components with many actions of their own, and no error state."""
    draw = Random(seed)

    def worker(at):
        size, actions = draw.randint(2, 5), ["a", "b", TAU, *(f"own{at}.{n}" for n in range(4))]
        ends = [(n, n + 1) for n in range(size - 1)]
        ends += [(draw.randrange(size), draw.randrange(size)) for _ in range(draw.randint(0, 2))]
        return systems.numbered(f"W{at}", size, [(a, draw.choice(actions), b) for a, b in ends])

    return System("S", tuple(map(worker, range(3))))


@pytest.mark.parametrize(
    ("machines", "limit"),
    [
        ([systems.cycle(f"C{at}", [f"tick{at}"] * 2) for at in range(23)], "5,000,000 states"),
        (
            [systems.cycle(f"C{at}", [f"tick{at}"] * 2) for at in range(22)],
            "50,000,000 transitions",
        ),
        (systems.table(9), "5,000,000 states"),
    ],
)
def test_a_product_past_a_limit_is_refused_before_much_of_it_is_listed(machines, limit):
    reports = []
    with pytest.raises(LimitError, match=limit):
        compose(machines, "S", Job(on_progress=reports.append))
    listed = [int(each.split()[0].replace(",", "")) for each in reports if each.endswith(" states")]
    assert max(listed) < 100_000


def test_an_early_fault_is_found_within_a_limit_that_the_product_passes():
    clocks = [systems.cycle(f"C{at}", [f"tick{at}"] * 10) for at in range(12)]
    system = System("S", (*clocks, sketch("ok slip bad", "Clumsy", error="bad")))
    verdict = check(explore_until_fault(system, Job(max_states=10_000))[1])
    assert (verdict.error.trace, verdict.deadlock) == (["slip"], None)


def test_every_step_into_error_blames_those_who_can_fail_on_it():
    blamed = 0
    for system in map(shaped_system, SEEDS):
        machine, steps = build(system), plain_build(system)[2]
        parts = [Component(each) for each in system.components]
        for number, (state, action, target, _) in enumerate(tuples_and_steps(machine, system)[1]):
            causes = {a for s, a, t, _ in steps if (s, t) == (state, ERROR)}
            causes &= {TAU, *system.hidden} if action == TAU else {action}
            expected = [
                each.name
                for each, part, own in zip(system.components, parts, state, strict=True)
                if any(to in part.errors for a in causes for to, _ in part.moves[own][a])
            ]
            names = violated(machine, Run(machine, (number,)))
            assert names == (expected if target == ERROR else [])
            blamed += bool(names)
    assert blamed > 50


def test_blame_survives_nesting_renaming_and_renumbering():
    once = as_property(sketch("0 a 1", "ONCE"))
    inner = compose([sketch("0 skip 3; 0 a 1; 1 a 2", "USER"), once], "INNER")
    inner = relabel(prioritise(inner, Priority(frozenset({"a"}), True)), {"a": ["b"]})
    outer = compose([as_property(sketch("0 b 0", "ANY")), inner], "OUTER")
    assert violated(outer, check(outer).error) == ["ONCE"]


def test_a_property_is_blamed_as_a_whole_and_a_start_in_error_is_blamed_too():
    order = as_property(compose([sketch("0 a 1; 1 b 0", "A"), sketch("0 b 0", "B")], "ORDER"))
    outer = compose([order, sketch("0 b 0", "USER")], "OUTER")
    assert violated(outer, check(outer).error) == ["ORDER"]
    system = System("S", (sketch("0 a 0"), sketch("bad", "BROKEN", error="bad")))
    assert violated(system, explore_until_fault(system)[0]) == ["BROKEN"]
    plain = replace(sketch("0 a bad", error="bad"), name="PLAIN")
    assert violated(plain, check(plain).error) == ["PLAIN"]
