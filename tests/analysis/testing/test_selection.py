import random
import re
from itertools import product

import pytest

from lotus_tui import Machine, State, Transition, load
from lotus_tui.analysis.testing import generate
from lotus_tui.analysis.testing.selection import parse_purpose, serves


def loops(*actions):
    return Machine.build("M", [State("s")], [Transition(0, action, 0) for action in actions])


def test_purposes_agree_with_regular_expressions():
    meanings = {"a": "a", "B": "b", "!a": "[^a]", "! c": "[^c]", "*": ".*"}
    traces = ["".join(each) for size in range(5) for each in product("abc", repeat=size)]
    rng, machine = random.Random(1), loops(*"abc")
    for _ in range(150):
        words = rng.choices(list(meanings), k=rng.randint(1, 5))
        purpose = parse_purpose(", ".join(words), machine)
        pattern = re.compile("".join(map(meanings.get, words)))
        assert list(filter(purpose.matches, traces)) == list(filter(pattern.fullmatch, traces))


def test_any_accepting_purpose_keeps_a_test_unless_one_rejects_it():
    texts = ["a,*", "b,* & accept", "*,c&REJECT"]
    purposes = [parse_purpose(text, loops(*"abc")) for text in texts]
    assert [each for each in ("ab", "ba", "ac", "ca") if serves(purposes, each)] == ["ab", "ba"]
    assert serves(purposes[2:], "ca")


def test_labels_may_hold_commas_and_differ_only_in_case():
    purpose = parse_purpose("pay(1,2),Go", loops("pay(1,2)", "go", "Go"))
    assert purpose.matches(["pay(1,2)", "Go"])
    assert not purpose.matches(["pay(1,2)", "go"])


def kept(select, keep):
    suite = generate(load("example:channel")["Channel"], "paths", select=select, keep=keep)
    return [" ".join(test.trace[1:]) for test in suite.tests]


@pytest.mark.parametrize(
    ("select", "keep", "expected"),
    [
        ("most-probable", None, ["arrive ack"]),
        ("most-probable", "2", ["arrive ack", "lose retry arrive ack"]),
        ("min-probability", "6%", ["arrive ack", "lose retry arrive ack"]),
        ("min-probability", "0.061", ["arrive ack"]),
        ("similarity", "50", ["lose retry arrive ack", "lose retry lose giveUp"]),
        ("similarity", "75%", ["arrive ack", "lose retry arrive ack", "lose retry lose giveUp"]),
        ("similarity", "0.5", ["lose retry arrive ack", "lose retry lose giveUp"]),
        ("weighted-similarity", "75", ["arrive ack", "lose retry arrive ack", "lose giveUp"]),
        ("weighted-similarity", "25", ["arrive ack"]),
    ],
)
def test_selection(select, keep, expected):
    assert kept(select, keep) == expected
