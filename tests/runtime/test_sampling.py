from collections import Counter
from fractions import Fraction

import pytest

from lotus_tui.model.column import Column
from lotus_tui.model.errors import InputError
from lotus_tui.runtime.sampling import Sampler
from tests.machines import sketch


def weighted(text, *weights):
    values = [None if weight is None else Fraction(weight) for weight in weights]
    return sketch(text).with_columns(probability=Column.of(values))


def test_walks_go_by_probability_and_share_what_is_left():
    sampler = Sampler(weighted("s a t; s b t; s c t; s d t", "0.6", 0, None, None), 1)
    counts = Counter(action for _ in range(10_000) for action in sampler.walk())
    assert counts == pytest.approx({"a": 6000, "c": 2000, "d": 2000}, abs=150)


@pytest.mark.parametrize(
    "machine",
    [
        sketch("s a t; t b s", final="t"),
        sketch("s a t; t b s", error="t"),
        sketch("s a t"),
        sketch("s a t; t b t; t c t"),
        weighted("s a t; t b t; t c s", 1, 1, 0),
    ],
)
def test_where_a_walk_ends(machine):
    sampler = Sampler(machine, 1)
    assert (sampler.walk(), sampler.cut_short) == (["a"], 0)


def test_the_length_limit():
    sampler = Sampler(sketch("s a t; t b s"), 1, 3)
    assert (sampler.walk(), sampler.cut_short) == (["a", "b", "a"], 1)


def test_the_seed_told_repeats_the_walk():
    machine = sketch("s a t; s b t; t c s")
    first = Sampler(machine)
    assert first.walk() == Sampler(machine, first.seed).walk()


def test_a_wrong_sum_is_refused():
    with pytest.raises(InputError, match=r"state s add up to 0\.9"):
        Sampler(weighted("s a t; s b t", "0.5", "0.4"))
