"""Step intervals, W and negated paths, against a sum over every path."""

from fractions import Fraction
from random import Random

import pytest

from lotus_tui.analysis.markov import answer
from lotus_tui.model.machine import Machine, Property, State
from lotus_tui.model.transitions import Transition
from tests.analysis.markov.chains import ask, written

A, B = '("s0" | "s1" | "s2")', '("s2" | "s3")'


def chain(random):
    steps = []
    for state in range(5):
        shares = random.choice([[1], [Fraction(1, 3), Fraction(2, 3)]])
        steps += [
            Transition(state, "on", random.randrange(5), probability=Fraction(p)) for p in shares
        ]
    return Machine.build("M", [State(f"s{state}") for state in range(5)], steps)


def paths(machine, length):
    found = [([machine.initial], Fraction(1))]
    for _ in range(length):
        found = [
            ([*states, int(machine.target[step])], chance * machine.probabilities[step])
            for states, chance in found
            for step in machine.outgoing(states[-1])
        ]
    return found


def until(states, left, right, first, last):
    return any(states[at] in right and left >= set(states[:at]) for at in range(first, last + 1))


@pytest.mark.parametrize("seed", range(30))
def test_bounded_paths(seed):
    random = Random(seed)
    machine, first = chain(random), random.randint(0, 4)
    last = random.randint(first, 6)
    a, b, everywhere = {0, 1, 2}, {2, 3}, set(range(5))
    meanings = {
        f"{A} U[{first},{last}] {B}": lambda run: until(run, a, b, first, last),
        f"!({A} U[{first},{last}] {B})": lambda run: not until(run, a, b, first, last),
        f"F={last} {B}": lambda run: run[last] in b,
        f"G[{first},{last}] {A}": lambda run: a >= set(run[first : last + 1]),
        f"!!(!G[{first},{last}] {A})": lambda run: not a >= set(run[first : last + 1]),
        f"{A} W<={last} {B}": lambda run: until(run, a, b, 0, last) or a >= set(run[: last + 1]),
        f"{A} W[{first},{last}] {B}": lambda run: (
            not until(run, a - b, everywhere - a - b, first, last)
        ),
    }
    for path, is_true in meanings.items():
        expected = sum(chance for states, chance in paths(machine, 6) if is_true(states))
        assert ask(machine, f"P=? [ {path} ]", exact=True).exact == expected, path
        assert ask(machine, f"P=? [ {path} ]").value == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize("seed", range(15))
def test_a_lower_bound_is_the_unbounded_query_some_steps_later(seed):
    machine = chain(Random(seed))
    later = [
        answer(machine, Property(f"P=? [ {A} U {B} ]", f"s{at}"), exact=True) for at in range(5)
    ]
    expected = sum(p * later[run[3]].exact for run, p in paths(machine, 3) if max(run[:3]) <= 2)
    for when in (">=3", ">2"):
        assert ask(machine, f"P=? [ {A} U{when} {B} ]", exact=True).exact == expected
        assert ask(machine, f"P=? [ !({A} U{when} {B}) ]", exact=True).exact == 1 - expected


def test_a_periodic_chain_is_followed_past_its_size():
    ring = written("a on b 1; b on c 1; c on a 1")
    assert [ask(ring, f'P=? [ F={steps} "a" ]').value for steps in (999, 1000, 1001)] == [1, 0, 0]


def test_a_nested_bound_that_ties_is_decided_exactly():
    fork = written("a x b 1/10; a y b 2/10; a z c 7/10")
    for bound, expected in (">=0.3", 1), (">0.3", 0), ("=3/10", 1), ("<0.3", 0):
        assert ask(fork, f'P=? [ F<=0 P{bound} [ X "b" ] ]').value == expected


def test_names_comments_and_the_extremes_of_a_chain():
    fork = written("a x b 1/4; a y c 3/4")
    for query in '"left": Pmin=? [ F "b" ]; // a comment', 'Pmax=?[F"b"]':
        assert ask(fork, query).value == 0.25
