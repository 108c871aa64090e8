"""Chains on which the usual numerical methods are quietly wrong, and the limits on work."""

import math
import sys
from decimal import Decimal, localcontext
from fractions import Fraction

import numpy as np
import pytest

from lotus_tui.analysis.markov import elimination, linear_solvers
from lotus_tui.model.errors import CancelledError, LimitError
from lotus_tui.model.job import Job
from tests.analysis.markov.chains import (
    ask,
    gambler,
    haddad_monmege,
    random_graph,
    random_walk,
    weighted,
    written,
)

REACH, STEPS = 'P=? [ F "goal" ]', 'T=? [ F "over" ]'


def close(expected):
    return pytest.approx(expected, rel=1e-9, abs=0)


@pytest.fixture
def floats_alone(monkeypatch):
    monkeypatch.setattr(elimination, "eliminate", lambda *_: pytest.fail("floats did not do"))


@pytest.mark.parametrize("depth", [20, 45, 100, 300, 2000])
def test_arms_that_almost_always_fall_back(depth):
    machine = haddad_monmege(depth)
    assert ask(machine, REACH).value == close(0.7)
    assert ask(machine, 'P=? [ G !"goal" ]').value == close(0.3)
    assert ask(machine, 'S=? [ "goal" ]').value == close(0.7)
    assert ask(machine, 'P>=0.7 [ F "goal" ]').value is True
    assert ask(machine, 'P>0.7 [ F "goal" ]').value is False
    assert ask(machine, STEPS, exact=True).exact == 3 * 2 ** (depth - 1) - 2


@pytest.mark.usefixtures("floats_alone")
def test_a_fair_game_that_settles_slowly():
    machine, stakes = gambler(5000, 1, 1, 1500), np.arange(5001)
    assert ask(machine, REACH).per_state == close(stakes / 5000)
    assert ask(machine, STEPS).per_state == close(stakes * (5000 - stakes))


@pytest.mark.parametrize("size", [100, 1000])
@pytest.mark.parametrize("query", [REACH, 'P=? [ G !"ruin" ]', 'S=? [ "goal" ]'])
def test_tiny_answers_keep_their_digits(size, query):
    chances = [float((Fraction(3, 2) ** n - 1) / (Fraction(3, 2) ** size - 1)) for n in range(size)]
    assert ask(gambler(size, 2, 3, 1), query).per_state[:-1] == close(chances)


def test_a_loop_that_is_almost_never_left():
    machine = written("a wait a 0.9999999999999; a go b 1e-13")
    assert ask(machine, 'T=? [ F "b" ]').value == close(1e13)
    assert ask(machine, 'P>=1 [ F "b" ]').value is True
    assert ask(machine, 'P=? [ F<=1000000000 "b" ]').value == close(-math.expm1(-1e-4))
    assert ask(machine, 'P=? [ G<=1000000000 "a" ]').value == close(math.exp(-1e-4))


def test_answers_beyond_floats_are_told_in_full_and_with_a_warning():
    job, machine = Job(), gambler(2000, 1, 2, 1)
    found = ask(machine, REACH, job=job)
    with localcontext(prec=9):
        assert found.text == f"{1 / Decimal(2**2000 - 1):e}"
    assert found.value == 0 and "beyond the range" in job.warnings[0]
    assert ask(machine, 'P>0 [ F "goal" ]').value is True
    assert ask(machine, 'P>1e-603 [ F "goal" ]').value is True
    assert ask(machine, 'P<1 [ F "ruin" ]').text == "true (almost 1)"
    long = ask(haddad_monmege(2000), STEPS, job=job)
    assert (long.value, long.text, len(job.warnings)) == (sys.float_info.max, "1.72219604e+602", 2)


def test_probabilities_below_floats_still_count():
    machine = written("a wait a 1; a win b 1e-400; a lose c 3e-400")
    assert ask(machine, 'P=? [ F "b" ]').value == close(0.25)
    assert ask(machine, 'P=? [ F<=2 "b" ]').text == "2e-400"


def test_near_certainty_within_steps_is_not_certainty():
    machine = written("a wait a 1/2; a go b 1/2")
    assert ask(machine, 'P>=1 [ F<=5000 "b" ]').value is False
    assert ask(machine, 'P>0 [ G<=5000 "a" ]').value is True


def test_long_run_of_a_periodic_chain():
    size = 1000
    ring = weighted(size, np.arange(size), np.roll(np.arange(size), 1), 1, goal=[3, 4, 500])
    assert ask(ring, 'S=? [ "goal" ]').value == close(3 / size)


def test_long_run_of_a_queue_that_is_hardly_ever_full():
    lower = np.arange(500)
    ends = np.r_[lower, lower + 1, 0, 500], np.r_[lower + 1, lower, 0, 500]
    queue = weighted(501, *ends, np.r_[[1] * 500, [2] * 500, 2, 1], 500, goal=500)
    assert ask(queue, 'S=? [ "goal" ]').value == close(1 / (2**501 - 1))


@pytest.mark.usefixtures("floats_alone")
def test_a_walk_from_the_middle_meets_each_border_alike():
    assert ask(random_walk(81), REACH).value == close(0.25)


def tangle(size):
    return np.repeat(np.arange(size), 4), np.random.default_rng(0).integers(size, size=4 * size)


@pytest.mark.usefixtures("floats_alone")
@pytest.mark.parametrize("weight", [1, 10**6, 10**17])
def test_a_wide_component_with_one_rare_exit(weight):
    size = 4000
    source, target = tangle(size)
    weights = np.r_[np.full(len(source), weight), 1, 2]
    ends = np.r_[source, target[0], target[0]], np.r_[target, size, size + 1]
    assert ask(weighted(size + 2, *ends, weights, goal=size), REACH).value == close(1 / 3)


@pytest.mark.usefixtures("floats_alone")
def test_a_wide_component_with_a_long_corridor_to_its_exits():
    size, last = 3000, 4000
    source, target = tangle(size)
    target[:40], corridor = size, np.arange(size, last)
    ends = np.r_[source, corridor, corridor, last - 1], np.r_[target, corridor + 1, corridor - 1]
    machine = weighted(last + 2, ends[0], np.r_[ends[1], last + 1], 1, goal=last)
    assert ask(machine, REACH).value == close(0.5)


@pytest.mark.parametrize("error", [1e-7, 0.9, math.nan])
def test_a_wrong_solver_cannot_make_a_wrong_answer(monkeypatch, error):
    honest = linear_solvers.Inverse.apply

    def wrong(*arguments):
        found = honest(*arguments)
        return found * (1 + error * np.cos(np.arange(len(found))))

    monkeypatch.setattr(linear_solvers.Inverse, "apply", wrong)
    assert ask(gambler(1000, 1, 1, 300), REACH).per_state == close(np.arange(1001) / 1000)


@pytest.mark.usefixtures("floats_alone")
def test_many_steps_in_a_large_chain_approach_the_unbounded_answer():
    machine = random_graph(2000, exits=0.2)
    bounded = ask(machine, 'P=? [ F<=1000000000 "goal" ]')
    assert bounded.per_state == close(ask(machine, REACH).per_state)


def test_too_much_work_is_refused():
    with pytest.raises(LimitError, match="fewer steps than 900,000,000"):
        ask(random_walk(100), 'P=? [ F<=900000000 "goal" ]')
    with pytest.raises(LimitError, match=r"exact fractions .* fewer steps"):
        ask(written("a wait a 1/3; a go b 2/3"), 'P=? [ F<=10000000 "b" ]', exact=True)
    machine = random_graph(5000)
    with pytest.raises(LimitError, match="exact fractions"):
        ask(machine, REACH, exact=True)


def test_a_tie_too_costly_to_settle_is_refused_and_not_guessed():
    machine = random_graph(10_000)
    with pytest.raises(LimitError, match="so close to the bound"):
        ask(machine, f'P>={ask(machine, REACH).value} [ F "goal" ]')


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("query", [REACH, 'P=? [ F<=900 "goal" ]'])
def test_solving_can_be_cancelled(query, exact):
    job = Job(on_progress=lambda _: job.cancel())
    with pytest.raises(CancelledError):
        ask(gambler(2000, 1, 1, 1500), query, exact, job)
