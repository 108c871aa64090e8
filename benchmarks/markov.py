"""Reachability in large chains, beside Storm's plain solver.

Run from the root of the checkout, with stormpy installed: python -m benchmarks.markov

Times are processor time, the best of three. Both start from a model in memory and answer for
every state; ours includes checking the sums, building the matrix and proving the error bound.
"""

import time
from dataclasses import replace

import numpy as np
import stormpy
from stormpy.datastructures import BitVector, SparseMatrixBuilder
from stormpy.models import SparseDtmc, SparseModelComponents, StateLabeling

from lotus_tui.analysis.markov import answer
from lotus_tui.model.machine import Property
from tests.analysis.markov.chains import nearly_acyclic, random_graph, random_walk

QUERY = 'P=? [ F "goal" ]'
REPEATS = 3
CHAINS = [
    ("nearly acyclic", lambda: nearly_acyclic(500_000)),
    ("500x500 random walk", lambda: random_walk(500)),
    ("random graph", lambda: random_graph(100_000)),
]


def for_storm(machine):
    rows = [{} for _ in range(machine.state_count)]
    ends = machine.source.tolist(), machine.target.tolist()
    for source, target, chance in zip(*ends, machine.probabilities, strict=True):
        rows[source][target] = rows[source].get(target, 0) + float(chance)
    builder = SparseMatrixBuilder(machine.state_count, machine.state_count)
    for source, row in enumerate(rows):
        for target, chance in sorted(row.items()) or [(source, 1)]:
            builder.add_next_value(source, target, chance)
    labelling = StateLabeling(machine.state_count)
    labels = {label.name: label.ids.tolist() for label in machine.labels}
    for name, states in (labels | {"init": [machine.initial]}).items():
        labelling.add_label(name)
        labelling.set_states(name, BitVector(machine.state_count, states))
    return SparseDtmc(SparseModelComponents(builder.build(), labelling))


def timed(work):
    times = []
    for _ in range(REPEATS):
        start = time.process_time()
        result = work()
        times.append(time.process_time() - start)
    return min(times), result


def row(name, machine):
    model, (formula,) = for_storm(machine), stormpy.parse_properties(QUERY)
    # A copy of the machine has nothing cached.
    ours, found = timed(lambda: answer(replace(machine), Property(QUERY)))
    # Without this, stormpy picks its sound mode, which can be far slower.
    plain = stormpy.Environment()
    storms, checked = timed(lambda: stormpy.model_checking(model, formula, environment=plain))
    positive = found.per_state > 0
    theirs = np.array([checked.get_value(state) for state in range(machine.state_count)])
    apart = np.abs(theirs[positive] / found.per_state[positive] - 1).max()
    return (
        f"| {name} | {machine.state_count:,} | {machine.transition_count:,} | {ours:.2f} s "
        f"| {storms:.2f} s | {ours / storms:.2f} | {apart:.0e} |"
    )


if __name__ == "__main__":
    print("| Chain | States | Transitions | lotus | Storm | Ratio | Largest relative difference |")
    print("|---|---:|---:|---:|---:|---:|---:|")
    for name, make in CHAINS:
        print(row(name, make()), flush=True)
