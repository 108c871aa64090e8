"""All-transitions suites, beside a plain breadth-first generator.

Run from the root of the checkout: python -m benchmarks.suites

Times are processor time, of one run. Ours is the whole operation, with its report. The plain
generator makes a test for each transition not yet covered: a shortest way to it, and on to an end.
"""

import random
import time

import scipy.sparse.csgraph  # noqa: F401 (loaded before the clock starts)

from lotus_tui import Kind, Machine, Project, State, Transition, perform
from lotus_tui.analysis.testing.flow_graph import FlowGraph
from lotus_tui.model.job import Job

TRANSITIONS = 10_000


def machine_of(size, edges, ends=True):
    states = [State(str(number)) for number in range(size - 1)]
    states.append(State("last", Kind.FINAL if ends else Kind.PLAIN))
    steps = [Transition(a, f"t{number}", b) for number, (a, b) in enumerate(edges)]
    return Machine.build("M", states, steps)


def scattered(size, ends=True, reach=None):
    """A chain, and random transitions that jump at most `reach` states."""
    draw = random.Random(1).randint
    reach = reach or size
    edges = [(state, state + 1) for state in range(size - 1)]
    while len(edges) < TRANSITIONS:
        state = draw(0, size - 2)
        edges.append((state, draw(max(0, state - reach), min(size - 1, state + reach))))
    return machine_of(size, edges if ends else [*edges[:-1], (size - 1, 0)], ends)


def grid(side):
    across = [(at, at + 1) for at in range(side * side) if (at + 1) % side]
    return machine_of(side * side, across + [(at, at + side) for at in range(side * side - side)])


def ladder(size):
    """Two ways forward from each state, and one halfway back to the start."""
    rungs = [((at, at + 1), (at, at + 1), (at + 1, at // 2)) for at in range(size - 1)]
    return machine_of(size, [edge for rung in rungs for edge in rung])


def tree(size):
    return machine_of(size, [((state - 1) // 2, state) for state in range(1, size)])


MACHINES = [
    ("random, 2,000 states", lambda: scattered(2000)),
    ("random, 5,000 states", lambda: scattered(5000)),
    ("random, no end state", lambda: scattered(3000, ends=False)),
    ("long, with short jumps", lambda: scattered(5000, reach=10)),
    ("71x71 grid", lambda: grid(71)),
    ("ladder", lambda: ladder(TRANSITIONS // 3 + 1)),
    ("binary tree", lambda: tree(TRANSITIONS + 1)),
    ("chain", lambda: scattered(TRANSITIONS + 1)),
]


def breadth_first(machine):
    graph, covered, steps = FlowGraph.of(machine, Job()), set(), 0
    for step in graph.reachable_edges:
        if step not in covered:
            test = [
                *graph.path_to(graph.source[step]),
                step,
                *graph.path_to_end(graph.target[step]),
            ]
            covered.update(test)
            steps += len(test)
    return steps


def ours(machine):
    data = perform("tests", Project("P", (machine,))).data
    assert data["covered"] == machine.transition_count
    return data["steps"]


def timed(work, machine):
    start = time.process_time()
    return work(machine), time.process_time() - start


if __name__ == "__main__":
    print("| Machine | Transitions | Time | Time / plain | Steps | Steps / plain |")
    print("|---|---|---|---|---|---|")
    for name, make in MACHINES:
        machine = make()
        steps, seconds = timed(ours, machine)
        plain_steps, plain_seconds = timed(breadth_first, machine)
        print(
            f"| {name} | {machine.transition_count:,} | {seconds:.2f} s "
            f"| {seconds / plain_seconds:.1f} | {steps:,} | {steps / plain_steps:.3f} |",
            flush=True,
        )
