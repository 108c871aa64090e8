"""Exploration, shortest paths and the subset construction, against NetworkX and by hand."""

from itertools import product
from random import Random

import networkx
import numpy as np
import pytest

from lotus_tui.graphs.digraph import Digraph
from lotus_tui.graphs.explore import Search, closure, determinise, explore, shortest_path
from lotus_tui.graphs.search import search
from lotus_tui.model.errors import CancelledError, LimitError
from lotus_tui.model.job import Job


def counting(state):
    return [("up", state + 1)]


def test_states_are_numbered_breadth_first_and_keep_their_transitions():
    graph = {"p": [("a", "r"), ("b", "q")], "r": [("c", "s"), ("d", "p")], "q": [], "s": []}
    space = explore("p", graph.get, Job())
    assert space.states == list(space.numbers) == ["p", "r", "q", "s"]
    assert space.sources.tolist() == [0, 0, 1, 1]
    assert list(space.by_state()) == [[("a", 1), ("b", 2)], [("c", 3), ("d", 0)], [], []]


def test_an_endless_exploration_stops_at_the_limit_or_when_cancelled():
    with pytest.raises(LimitError, match="more than 10 states"):
        explore(0, counting, Job(max_states=10))
    job = Job(on_progress=lambda text: job.cancel())
    with pytest.raises(CancelledError):
        shortest_path(0, counting, lambda state: state < 0, job)


@pytest.mark.parametrize("seed", range(10))
def test_both_searches_find_shortest_paths(seed):
    edges = np.random.default_rng(seed).integers(12, size=(20, 2))
    peer = networkx.DiGraph(edges.tolist())
    start = int(edges[0, 0])
    distance = networkx.single_source_shortest_path_length(peer, start)
    tree = search(Digraph(12, *edges.T.copy()), start=start)

    def successors(node):
        return [(edge, target) for edge, (source, target) in enumerate(edges) if source == node]

    for goal in range(12):
        path = shortest_path(start, successors, lambda node, goal=goal: node == goal, Job())
        assert (path is not None) == (goal in distance) == tree.reached[goal]
        if path is not None:
            assert len(path) == distance[goal] and path == tree.path_to(goal)
            assert [start, *edges[path, 1]] == [*edges[path, 0], goal]


def test_a_search_yields_a_state_before_it_asks_for_its_successors():
    assert next(iter(Search([7, 8], lambda state: 1 / 0, Job()))) == 7


def test_the_closure_follows_silent_cycles():
    assert closure([2], [[2], [0], [0, 3], []]) == (0, 2, 3)


@pytest.mark.parametrize("seed", range(10))
def test_the_subset_construction_keeps_the_traces(seed):
    random = Random(seed)
    visible = [[(random.choice("ab"), random.randrange(5)) for _ in range(2)] for _ in range(5)]
    silent = [random.sample(range(5), random.randrange(2)) for _ in range(5)]
    space = determinise(0, visible, silent, Job())
    table = list(map(dict, space.by_state()))
    assert sum(map(len, table)) == len(space.labels)
    for trace in product("ab", repeat=4):
        state, subset = 0, closure([0], silent)
        for action in trace:
            subset = closure([t for s in subset for a, t in visible[s] if a == action], silent)
            assert (action in table[state]) == bool(subset)
            if not subset:
                break
            state = table[state][action]
            assert space.states[state] == subset


def test_select_can_cut_the_subset_construction_short():
    visible, silent = [[("a", 1)], [("a", 2)], []], [[], [], []]
    space = determinise(0, visible, silent, Job(), lambda subset, by: {} if 1 in subset else by)
    assert space.states == [(0,), (1,)]
