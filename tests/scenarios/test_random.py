"""Every answer, against brute force, on small random charts and terms."""

from collections import Counter
from functools import cache
from random import Random

import pytest

from lotus_tui.model.chart import Act
from lotus_tui.model.errors import InputError
from lotus_tui.model.machine import Kind
from lotus_tui.scenarios import (
    Filter,
    expansion,
    explain,
    explore,
    races,
    to_machine,
    whole_term,
)
from tests.scenarios import reference
from tests.scenarios.charts import random_chart, written

SEEDS = range(300)
DELIVERIES = ["async", "fifo", "sync"]

pytestmark = pytest.mark.parametrize("delivery", DELIVERIES)


@cache
def case(seed, delivery):
    chart = random_chart(Random(seed))
    return chart, explore(chart, delivery), *reference.traces(chart, delivery)


def word_of(trace):
    return tuple((e.instance, e.label) for moment in trace.moments for e in moment.events)


def listed(listing):
    return [listing.at(index) for index in range(listing.count)]


def check_pairing(trace):
    inputs = [m for m in trace.moments if m.events[0].act is Act.IN and m.events[0].is_paired]
    assert len({moment.sent_at for moment in inputs}) == len(inputs)
    arrows = [(trace.moments[moment.sent_at].events[0], moment.events[0]) for moment in inputs]
    arrows += [moment.events for moment in trace.moments if len(moment.events) == 2]
    for sent, taken in arrows:
        assert (sent.act, sent.id, sent.label[3:]) == (Act.OUT, taken.id, taken.label[2:])
    assert all(moment.sent_at < trace.moments.index(moment) for moment in inputs)


def test_counts_and_listing(delivery):
    for seed in SEEDS:
        _, space, complete, deadlocks = case(seed, delivery)
        assert (space.traces, space.deadlocks) == (len(complete), len(deadlocks)), seed
        traces = listed(space.select())
        assert [t.deadlocks for t in traces] == [True] * len(deadlocks) + [False] * len(complete)
        assert {word_of(trace) for trace in traces if trace.deadlocks} == deadlocks, seed
        assert {word_of(trace) for trace in traces if not trace.deadlocks} == complete, seed
        for trace in traces:
            check_pairing(trace)
            assert bool(trace.blocked or trace.in_transit) == trace.deadlocks, seed
            assert bool(explain(trace)) == trace.deadlocks, seed


def random_filter(random, chart):
    events = list(chart.events)

    def name():
        event = random.choice(events)
        sign = {Act.OUT: "!", Act.IN: "?"}.get(event.act, "")
        return random.choice([event.label, sign + event.name, event.name])

    contains = tuple(name() for _ in range(random.randint(0, 2)))
    before = tuple((name(), name()) for _ in range(random.choice([0, 1, 1, 2])))
    return Filter(random.choice([None, None, True, False]), contains, before)


def passes(word, wanted, chart):
    def first(name):
        labels = set()
        for e in chart.events:
            if name in (e.label, e.name, {Act.OUT: "!", Act.IN: "?"}.get(e.act, "") + e.name):
                labels.add(e.label)
        return next((at for at, (_, label) in enumerate(word) if label in labels), None)

    pairs = [(first(a), first(b)) for a, b in wanted.before]
    return all(first(name) is not None for name in wanted.contains) and all(
        a is not None and b is not None and a < b for a, b in pairs
    )


def test_filters_and_groups(delivery):
    for seed in SEEDS:
        chart, space, complete, deadlocks = case(seed, delivery)
        for wanted in (Filter(), random_filter(Random(seed), chart)):
            expected = {
                (kind, word)
                for kind, words in ((True, deadlocks), (False, complete))
                for word in words
                if wanted.deadlocks in (None, kind) and passes(word, wanted, chart)
            }
            if wanted != Filter():
                found = [(t.deadlocks, word_of(t)) for t in listed(space.select(wanted))]
                assert sorted(found) == sorted(expected), seed
            groups = space.charts(wanted)
            shown = [(trace.deadlocks, word_of(trace)) for trace in listed(groups)]
            assert set(shown) <= expected, seed
            sizes = [
                ((kind, reference.chart_of(word)), groups.size(index))
                for index, (kind, word) in enumerate(shown)
            ]
            alike = Counter((kind, reference.chart_of(word)) for kind, word in expected)
            assert sorted(sizes) == sorted(alike.items()), seed


def ends_of(machine, state, word=()):
    leaving = [machine.transitions[number] for number in machine.outgoing(state)]
    assert len({step.action for step in leaving}) == len(leaving)
    is_final = machine.states[state].kind is Kind.FINAL
    if is_final or not leaving:
        yield not is_final, list(word)
    for step in leaving:
        yield from ends_of(machine, step.target, (*word, step.action))


def test_machine(delivery):
    for seed in SEEDS[::2]:
        chart, space, _, _ = case(seed, delivery)
        machine = to_machine(chart, delivery)
        expected = [(trace.deadlocks, trace.labels) for trace in listed(space.select())]
        assert sorted(ends_of(machine, machine.initial)) == sorted(expected), seed


def test_expansion(delivery):
    terms = {seed: expansion(case(seed, delivery)[1], 100) for seed in SEEDS}
    terms = {seed: term for seed, term in terms.items() if term is not None}
    assert len(terms) > len(SEEDS) / 2
    for seed, term in terms.items():
        assert reference.traces(written(term), delivery) == case(seed, delivery)[2:], seed


def test_whole_term(delivery):
    refused = 0
    for seed in SEEDS:
        chart, _, complete, deadlocks = case(seed, delivery)
        try:
            term = whole_term(chart)
        except InputError:
            refused += 1
        else:
            assert reference.traces(written(term), delivery) == (complete, deadlocks), seed
    assert refused < len(SEEDS) / 4


def test_races(delivery):
    for seed in SEEDS[::2]:
        chart = random_chart(Random(seed), terms=0, ordered=0)
        found = races(chart, explore(chart, delivery))
        expected = set() if delivery == "sync" else reference.races(chart, delivery)
        assert {(race.first, race.second) for race in found} == expected, seed
        for race in found:
            travelling = [race.trace.moments[at].events[0] for at in race.trace.in_transit]
            assert race.second.label[2:] in [event.label[3:] for event in travelling], seed
