"""The rules that are easy to get wrong, one by one, and the limits."""

from dataclasses import replace
from functools import reduce

import pytest

from lotus_tui.analysis.logic import counterexample, lacking_actions
from lotus_tui.model.errors import CancelledError, LimitError
from lotus_tui.model.job import Job
from lotus_tui.model.logic import Fluent, Happened, Operation
from tests.analysis.logic.reference import replay
from tests.machines import sketch


def op(operator, *operands):
    parts = (Happened(frozenset([each])) if isinstance(each, str) else each for each in operands)
    return Operation(operator, tuple(parts))


def recurs(operand):
    return op("[]", op("<>", operand))


def witness(machine, formula, **options):
    found = counterexample(machine, formula, Job(), **options)
    return found and replay(found.run)


def test_fair_choice_takes_every_branch_in_the_end():
    machine = sketch("p a p; p b p")
    assert witness(machine, recurs("b")) is None
    assert witness(machine, recurs("b"), fair_choice=False) == ([], ["a"])


def test_fair_choice_also_takes_every_sequence_of_branches():
    twice = op("&&", "b", op("X", "b"))
    assert witness(sketch("p a p; p b p"), recurs(twice)) is None


@pytest.mark.parametrize("final", ["", "q"])
def test_a_run_that_stops_counts_only_under_fair_choice(final):
    machine = replace(sketch("p a q", final=final), blocked=frozenset("b"))
    found = counterexample(machine, op("<>", "b"), Job())
    assert (found.run.trace, found.stops) == (["a"], True)
    assert witness(machine, op("<>", "b"), fair_choice=False) is None
    assert witness(machine, op("[]", op("->", "a", op("X", "b")))) is None


def test_tau_is_a_position_that_leaves_fluents_alone():
    machine = sketch("p a q; q tau r; r b p")
    on = Fluent("ON", frozenset("a"), frozenset("b"))
    assert witness(machine, op("X", "b")) == (["a", "tau"], [])
    assert witness(machine, op("X", on)) is None


def test_an_action_that_the_machine_lacks_happens_freely():
    machine = sketch("p a q; q b p")
    formula = op("[]", op("->", "a", op("X", op("!", "z"))))
    assert lacking_actions(machine, formula) == ["z"]
    assert witness(machine, formula) == (["a", "z"], [])
    assert witness(machine, recurs("z")) is None
    assert counterexample(machine, recurs("z"), Job(), fair_choice=False).run.machine is machine


@pytest.mark.parametrize("fair_choice", [True, False])
def test_many_assumptions_and_many_promises_stay_cheap(fair_choice):
    names = [f"a{number}" for number in range(30)]
    machine = sketch("; ".join(f"p {name} {name}; {name} done p" for name in names))
    answered = op("[]", op("&&", *(op("->", name, op("<>", "done")) for name in names)))
    assumed = op("->", op("&&", *map(recurs, names)), recurs("done"))
    for formula in answered, assumed:
        assert not counterexample(machine, formula, Job(max_states=500), fair_choice=fair_choice)


def after(steps, operand):
    return reduce(lambda inner, _: op("X", inner), range(steps), operand)


@pytest.mark.parametrize("fair_choice", [True, False])
def test_a_formula_that_blows_up_is_refused(fair_choice):
    formula = op("<>", op("&&", "a", after(40, "b")))
    with pytest.raises(LimitError, match="too many cases"):
        counterexample(sketch("p a p; p b p"), formula, Job(), fair_choice=fair_choice)


def test_a_formula_nested_too_deeply_is_refused():
    with pytest.raises(LimitError, match="too many cases"):
        counterexample(sketch("p a p"), after(5000, "a"), Job())


def test_the_state_limit_and_cancelling_apply():
    machine, formula = sketch("p a p; p b p"), op("<>", op("&&", "a", after(6, "b")))
    with pytest.raises(LimitError, match="--max-states"):
        counterexample(machine, formula, Job(max_states=20))
    job = Job()
    job.cancel()
    with pytest.raises(CancelledError):
        counterexample(machine, formula, job)
