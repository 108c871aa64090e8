"""The shared array and graph routines, against NetworkX and plain Python."""

import random

import networkx
import numpy as np
import pytest

from lotus_tui.analysis.testing.min_cost_flow import least_cost_flow
from lotus_tui.graphs import arrays, digraph
from lotus_tui.model.job import Job

SEEDS = range(40)


@pytest.fixture(params=[(1000, 1000), (0, 1000), (0, 0)], ids=["plain", "SciPy", "huge"])
def every_route(request, monkeypatch):
    monkeypatch.setattr(digraph, "SMALL", request.param[0])
    monkeypatch.setattr(digraph, "HUGE", request.param[1])


def some_graph(seed):
    draw = np.random.default_rng(seed)
    size = int(draw.integers(1, 15))
    tails, heads = draw.integers(size, size=(2, draw.integers(2 * size)))
    peer = networkx.empty_graph(size, networkx.DiGraph)
    peer.add_edges_from(zip(tails.tolist(), heads.tolist(), strict=True))
    return size, tails, heads, peer


def test_components_are_strong_and_no_edge_leads_to_a_higher_one(every_route):
    for size, tails, heads, peer in map(some_graph, SEEDS):
        component = digraph.strong_components(size, tails, heads, Job())
        found = [np.flatnonzero(component == n).tolist() for n in range(component.max() + 1)]
        assert sorted(found) == sorted(map(sorted, networkx.strongly_connected_components(peer)))
        assert (component[tails] >= component[heads]).all()
        terminal = np.flatnonzero(digraph.in_terminal_set(component, tails, heads))
        assert set(terminal) == set().union(*networkx.attracting_components(peer))


def test_all_that_the_seeds_lead_to_is_reached(every_route):
    for size, tails, heads, peer in map(some_graph, SEEDS):
        seeds = {0, size // 2}
        found = digraph.reachable(arrays.marked(size, list(seeds)), tails, heads, Job())
        expected = seeds.union(*(networkx.descendants(peer, each) for each in seeds))
        assert set(np.flatnonzero(found)) == expected


@pytest.mark.parametrize("scale", [1, 1 << 29], ids=["one key", "several keys"])
def test_repeated_rows_are_those_after_the_first_of_their_kind(scale, monkeypatch):
    monkeypatch.setattr(arrays, "ROWS_AT_ONCE", 5)
    for seed in SEEDS:
        draw = np.random.default_rng(seed)
        columns = draw.integers(3, size=(3, seed)) * scale
        if seed % 2:
            columns[0].sort()
        suspect = draw.random(seed) < 0.8
        rows = [tuple(row) for row in columns.T]
        firsts = {rows[at]: at for at in reversed(np.flatnonzero(suspect))}
        found = arrays.repeated_rows(list(columns), suspect, Job())
        assert sorted(found) == sorted(set(np.flatnonzero(suspect)) - set(firsts.values()))
        distinct = arrays.distinct_rows(*columns).tolist()
        assert distinct == [rows.index(row) for row in sorted(set(rows))]


def test_a_flow_meets_the_supplies_as_cheaply_as_the_simplex_method():
    for seed in SEEDS:
        draw, size = random.Random(seed).randrange, 2 + seed // 2
        ends = [(at, (at + 1) % size) for at in range(size)]
        ends += [(draw(size), draw(size)) for _ in range(2 * size)]
        links = [(tail, head, draw(tail >= head, 6)) for tail, head in ends]
        supply = [draw(-4, 5) for _ in range(size - 1)]
        supply.append(-sum(supply))
        tails, heads, costs = np.array(links).T
        flows = least_cost_flow(np.array(supply), tails, heads, costs, Job())
        peer = networkx.MultiDiGraph()
        peer.add_nodes_from((node, {"demand": -own}) for node, own in enumerate(supply))
        peer.add_weighted_edges_from(links)
        assert flows.min() >= 0 and flows @ costs == networkx.network_simplex(peer)[0]
        sent = np.bincount(tails, flows, size) - np.bincount(heads, flows, size)
        assert sent.tolist() == supply
