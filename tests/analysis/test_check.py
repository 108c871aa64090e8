from fractions import Fraction
from random import Random

import pytest

from lotus_tui.analysis.check import check
from lotus_tui.graphs import search
from lotus_tui.model.column import Column
from lotus_tui.model.errors import CancelledError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind, Machine
from tests.analysis.reference import distances, replay
from tests.machines import GUARDS, random_machine, sketch


@pytest.fixture(params=[(10**9, 64), (0, 1 << 17), (6, 16)], ids=["singly", "batches", "switching"])
def machines(request, monkeypatch):
    monkeypatch.setattr(search, "NARROW", request.param[0])
    monkeypatch.setattr(search, "BATCH", request.param[1])
    return map(some_machine, range(150))


def some_machine(seed):
    random = Random(seed)
    states = random.randint(1, 25)
    machine = random_machine(
        random,
        states,
        random.randint(0, 4 * states),
        guards=GUARDS,
        finals=random.randint(0, 2),
        errors=random.randint(0, 2),
        connected=seed % 3 == 0,
    )
    chances = [None] if seed % 2 else [None, Fraction(0), Fraction(1, 2), Fraction(1)]
    return machine.with_columns(
        probability=Column.of(random.choices(chances, k=len(machine.source)))
    )


def reach(machine, steps):
    return distances(machine.initial, [(step.source, step.target) for step in steps])


def test_verdicts_match_the_reference(machines):
    for machine in machines:
        steps, verdict = list(machine.transitions), check(machine)
        distance = reach(machine, steps)
        likely = reach(machine, [step for step in steps if step.probability != 0])
        plain = {state for state in distance if machine.kinds[state] == Kind.PLAIN}
        stuck = plain - {step.source for step in steps}
        errors = {state for state in distance if machine.kinds[state] == Kind.ERROR}
        triples = {(t.source, t.action, t.target) for t in steps if t.source in distance}
        assert (verdict.states, verdict.transitions) == (len(distance), len(triples))
        assert verdict.actions == len({step.action for step in steps} - {"tau"})
        assert verdict.deadlocks.tolist() == sorted(stuck)
        assert verdict.unreachable.tolist() == sorted({*range(machine.state_count)} - {*distance})
        assert verdict.zero_probability.tolist() == sorted(distance.keys() - likely)
        assert verdict.holds == (not stuck and not errors)
        for run, goals in (verdict.deadlock, stuck), (verdict.error, errors):
            assert (run is not None) == bool(goals)
            if run:
                assert replay(run) in goals
                assert len(run.steps) == min(distance[goal] for goal in goals)


def test_runs_are_shortest(machines):
    for machine in machines:
        distance = reach(machine, machine.transitions)
        for state in range(0, machine.state_count, 4):
            run = search.search(machine).run_to(state)
            expected = (state, distance[state]) if state in distance else None
            assert (run and (replay(run), len(run.steps))) == expected


@pytest.mark.parametrize(
    ("written", "bad_sum"),
    [
        ("1/3 1/3 1/3", None),
        ("0.333333 0.333333 0.333333", None),
        ("- - -", None),
        ("0.33 0.33 0.33", "0.99"),
        ("0.5 0.5 0.00001", "1.00001"),
        ("0.5 0.5 -", "1"),
        ("0 0 0", "0"),
    ],
)
def test_sums_of_probabilities(written, bad_sum):
    chances = [None if each == "-" else Fraction(each) for each in ["1", *written.split()]]
    machine = sketch("0 go 1; 1 a 0; 1 b 0; 1 c 2").with_columns(probability=Column.of(chances))
    assert check(machine).bad_sums == ({1: Fraction(bad_sum)} if bad_sum else {})


def test_an_empty_machine_holds():
    verdict = check(Machine.build("Blank"))
    assert (verdict.holds, verdict.states, verdict.transitions) == (True, 0, 0)


def test_a_cancelled_check_stops():
    job = Job()
    job.cancel()
    with pytest.raises(CancelledError):
        check(sketch("0 a 1"), job)
