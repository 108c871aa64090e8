"""A property's ways to ERROR are left unlisted, and composition finds them all the same."""

from dataclasses import replace
from random import Random

import pytest

from lotus_tui.analysis.check import check
from lotus_tui.analysis.compose import build, component_tables, reachability, violated
from lotus_tui.analysis.operators import as_property, relabel
from lotus_tui.languages.fsp import parse_program
from lotus_tui.model import completion
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind, Machine, State
from lotus_tui.model.program import System
from lotus_tui.model.transitions import Transition


def deterministic(name, random):
    size = random.randint(1, 4)
    kinds = [Kind.PLAIN, *random.choices([Kind.PLAIN, Kind.ERROR], [5, 1], k=size - 1)]
    alphabet = random.sample("abcde", 3)
    steps = [
        Transition(state, action, random.randrange(size))
        for state in range(size)
        for action in alphabet
        if random.random() < 0.7
    ]
    states = [State(str(number), kind) for number, kind in enumerate(kinds)]
    return replace(Machine.build(name, states, steps), blocked=frozenset(alphabet))


def facts(components):
    product = build(System("S", tuple(components)))
    names = product.names
    steps = {(names[t.source], t.action, names[t.target]) for t in product.transitions}
    blame = {
        (part.name, action, names[state])
        for part in product.parts
        for action, states in part.failures.items()
        for state in states
    }
    return steps, blame, product.transition_count, product.alphabet


@pytest.mark.parametrize(("narrow", "table"), [(999, 0), (0, 0), (0, 999)])
def test_the_product_is_that_of_the_listed_transitions(monkeypatch, narrow, table):
    monkeypatch.setattr(reachability, "NARROW", narrow)
    monkeypatch.setattr(component_tables, "_LARGEST_DIRECT_TABLE", table)
    random = Random(narrow + table)
    for _ in range(80):
        processes = [deterministic(f"P{n}", random) for n in range(random.randint(0, 2))]
        properties = [as_property(deterministic(f"Q{n}", random)) for n in range(2)]
        names = {"a": random.choice([["a"], ["x", "y"], ["b"], ["tau"]])}
        listed = [each.with_columns() for each in properties]
        assert [len(each.source) for each in listed] == [q.transition_count for q in properties]
        lazily, eagerly = ([relabel(q, names) for q in each] for each in (properties, listed))
        assert facts([*lazily, *processes]) == facts([*eagerly, *processes])


@pytest.mark.parametrize(("value", "culprits"), [("i", None), ("(i+1)%50", ["a:Q"])])
def test_checking_a_composite_lists_no_way_to_error(monkeypatch, value, culprits):
    monkeypatch.setattr(completion, "MAX_PROPERTY_TRANSITIONS", 0)
    program = parse_program(
        f"range R = 0..49 V = (in[i:R] -> out[{value}] -> V). "
        "property Q = (in[i:R] -> out[i] -> Q). ||S = (a:V || a:Q)."
    )
    machine = program.machine("S", Job(60))
    error = check(machine, Job()).error
    assert (error and violated(machine, error)) == culprits
    assert program.machine("Q", Job()).transition_count == 51 * 100
