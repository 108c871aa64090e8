import numpy as np
import pytest

from lotus_tui.analysis.equivalence import minimise, subset_count, traces
from lotus_tui.analysis.equivalence.lts import Lts
from lotus_tui.graphs.explore import targets_by_label
from lotus_tui.languages.fsp import parse_program
from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind


@pytest.mark.parametrize("errors_stop", [False, True])
def test_the_counts_are_those_of_the_subset_construction(monkeypatch, errors_stop):
    monkeypatch.setattr(subset_count, "_SUBSETS_WORTH_A_PRODUCT", 1)
    for seed in range(20):
        random = np.random.default_rng(seed)
        kinds = np.array([0] * 11 + [Kind.ERROR], np.uint8)
        actions = random.choice(3, 40, p=[0.1, 0.45, 0.45])
        graph = Lts.of(kinds, random.integers(12, size=40), actions, random.integers(12, size=40))
        _, subsets = traces.subset_graph(
            graph, lambda subset, kinds=kinds: kinds[subset[-1]], Job(), errors_stop=errors_stop
        )
        stops = (kinds == Kind.ERROR) & errors_stop
        *_, last = (1, len(subsets[0])), *subset_count.counts_from(graph, subsets[:1], stops, Job())
        assert last == (len(subsets), sum(map(len, subsets)))


def test_an_explosion_is_refused_before_its_subsets_are_built(monkeypatch):
    monkeypatch.setattr(traces, "_SIGN_OF_EXPLOSION", 100)
    built = []
    monkeypatch.setattr(
        "lotus_tui.graphs.explore.targets_by_label",
        lambda *given: built.append(given) or targets_by_label(*given),
    )
    text = "P = ({a,b} -> P | a -> Q[1]), Q[i:1..25] = ({a,b} -> Q[i+1]), Q[26] = (c -> P)."
    with pytest.raises(LimitError):
        minimise(parse_program(text).machine("P", Job()), "trace", Job(50_000))
    assert len(built) < 200
