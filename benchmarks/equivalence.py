"""Minimising, beside the tests' plain reference and at tenfold sizes.

Run from the root of the checkout: python -m benchmarks.equivalence

Times are processor time. Linear work shows as a ratio near 10, and quadratic work near 100.
"""

import time
from functools import partial

from lotus_tui.analysis.equivalence import minimise
from tests.analysis.equivalence import shapes
from tests.analysis.equivalence.reference import Reference

SILENT_GRAPH = partial(shapes.random_graph, silent=0.5)
GROWTH = [
    ("random graph", shapes.random_graph, "strong", 1_000_000),
    ("chain", shapes.chain, "strong", 1_000_000),
    *(
        (name, shape, by, 100_000)
        for name, shape in [
            ("random, half tau", SILENT_GRAPH),
            ("random, a quarter tau", partial(shapes.random_graph, silent=0.25)),
            ("lossy ring", shapes.lossy_ring),
            ("leaking counter", shapes.leaking_counter),
            ("silent ladder", shapes.silent_ladder),
        ]
        for by in ("branching", "weak")
    ),
]


def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return result, time.process_time() - start


def beside_the_reference():
    machine = SILENT_GRAPH(240)
    for by in ("strong", "branching", "weak"):
        _, ours = timed(minimise, machine, by)
        _, plain = timed(Reference(machine).bisimilar, by)
        print(
            f"240 transitions, {by}: {ours:.3f} s, {plain / ours:,.0f} times the reference's speed"
        )


def at_tenfold_sizes():
    for name, shape, by, size in GROWTH:
        _, before = timed(minimise, shape(size // 10), by)
        small, after = timed(minimise, shape(size), by)
        print(
            f"{name}, {by}: {size:,} transitions to {small.state_count:,} states in {after:.2f} s, "
            f"{after / before:.1f} times as long as a tenth",
            flush=True,
        )


if __name__ == "__main__":
    minimise(shapes.chain(30_000), "strong")  # Loads SciPy, which no figure should pay for.
    beside_the_reference()
    at_tenfold_sizes()
