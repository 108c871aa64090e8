"""Composing and checking, beside SPIN and beside the tests' plain reference.

Run from the root of the checkout: python -m benchmarks.compose [classroom] [table] [shapes]

Each run is a fresh process. A shape's small size is run ten times around its large one, so that
both meet the same changes in the machine's speed. Times are processor time; memory is the peak.
"""

import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from lotus_tui.analysis.check import check
from lotus_tui.analysis.compose import compose
from tests.analysis import reference, systems

GUESTS = 8
SMALL_RUNS = 10

FSP = f"""
range Seat = 0..{GUESTS - 1}
DINER = (arrive -> own.take -> other.take -> dine -> other.drop -> own.drop -> depart -> DINER).
STICK = (take -> drop -> STICK).
||DINNER = (seat[s:Seat]:DINER
    || forall [s:Seat] {{seat[s].other, seat[(s+1)%{GUESTS}].own}}::STICK).
"""

# The same states and transitions. Each printf is one step.
PROMELA = """
#define NEIGHBOUR (_pid + GUESTS - 1) % GUESTS
bit taken[GUESTS];
active [GUESTS] proctype guest() {
  do
  :: skip;
     d_step { !taken[NEIGHBOUR] -> taken[NEIGHBOUR] = 1 };
     d_step { !taken[_pid] -> taken[_pid] = 1 };
     printf("");
     taken[_pid] = 0;
     taken[NEIGHBOUR] = 0;
     printf("")
  od
}
""".replace("GUESTS", str(GUESTS))

# A builder and its sizes: one that the reference can manage, a small one, and ten times that.
SHAPES = {
    "deep counter": ("counter", [20_000], [20_000], [200_000]),
    "80 components": ("timed_ring", [79, 1, 8], [79, 2, 10], [79, 2, 100]),
    "5,000 actions": ("many_actions", [500, 2], [5000, 2], [5000, 20]),
    "nondeterminism": ("scatter", [7, 6], [13, 6], [28, 6]),
}


class Cost(NamedTuple):
    output: str
    seconds: float
    megabytes: float


def cost_of(command, folder=None, expected=0):
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) != expected:
        sys.exit(f"{command} failed")
    per_megabyte = 1 << (20 if sys.platform == "darwin" else 10)
    return Cost(output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / per_megabyte)


def measure(engine, system):
    """The counts and time that a worker reports, and the cost of its whole process."""
    cost = cost_of([sys.executable, "-m", "benchmarks.compose", "work", engine, json.dumps(system)])
    return *json.loads(cost.output), cost


def work(engine, system):
    builder, *sizes = json.loads(system)
    machines = getattr(systems, builder)(*sizes)
    start = time.process_time()
    if engine == "lotus":
        verdict = check(compose(machines, "System"))
        counts = verdict.states, verdict.transitions
    else:
        initial, _, steps = reference.plain_compose(machines)
        counts = len(reference.distances(initial, [(s, t) for s, _, t, _ in steps])), len(steps)
    print(json.dumps([counts, time.process_time() - start]))


def spin_cost():
    """Of the compiled verifier alone: generating and compiling it are not counted."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "table.pml").write_text(PROMELA)
        cost_of(["spin", "-o3", "-a", "table.pml"], folder)
        cost_of(["cc", "-w", "-O2", "-DSAFETY", "-DNOREDUCE", "-DBFS", "-opan", "pan.c"], folder)
        return cost_of(["./pan", "-E", "-w24"], folder)


def compare_classroom():
    """Nearly all start-up, so the peer is Python importing the libraries and doing nothing."""
    ours = [sys.executable, "-m", "lotus_tui", "check", "example:lab_philosophers"]
    bare = [sys.executable, "-c", "import click, lark, numpy, rich.console"]
    pairs = [(cost_of(ours, expected=1).seconds, cost_of(bare).seconds) for _ in range(15)]
    own, peer = map(median, zip(*pairs, strict=True))
    print(f"lotus check on a classroom file, median of {len(pairs)}: {own:.2f} s")
    print(f"  {own / peer:.2f}x the {peer:.2f} s of importing its libraries")


def compare_table():
    lotus = [sys.executable, "-m", "lotus_tui", "check"]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.lts")
        path.write_text(FSP)
        # The first run also fills the cache of parsers.
        first = [cost_of([*lotus, path, "--first"], expected=1) for _ in range(2)][-1]
        ours = cost_of([*lotus, path, "--json"], expected=1)
    found = json.loads(ours.output)["models"]["DINNER"]
    states, transitions = found["states"], found["transitions"]
    print(f"{GUESTS} philosophers: {states:,} states, {transitions:,} transitions, whole process")
    print(f"  lotus {ours.seconds:5.2f} s {ours.megabytes:4.0f} MB; --first {first.seconds:.2f} s")
    if not (shutil.which("spin") and shutil.which("cc")):
        print("  SPIN is not measured: it needs spin and cc")
        return
    spin = spin_cost()
    if not re.search(rf"\b{states} states, stored", spin.output):
        sys.exit(f"SPIN explored other states:\n{spin.output}")
    print(f"  SPIN  {spin.seconds:5.2f} s {spin.megabytes:4.0f} MB")
    print(f"  lotus takes {ours.seconds / spin.seconds:.2f}x SPIN's time")


def compare_shapes():
    *_, idle = measure("lotus", ["table", 2])
    for shape, (builder, *sizes) in SHAPES.items():
        tiny, small, large = ([builder, *size] for size in sizes)
        print(shape, flush=True)
        compare_sizes(small, large, idle.megabytes)
        compare_with_reference(tiny)


def compare_sizes(small, large, idle_megabytes):
    before = [measure("lotus", small) for _ in range(SMALL_RUNS // 2)]
    (states, transitions), seconds, cost = measure("lotus", large)
    runs = before + [measure("lotus", small) for _ in range(SMALL_RUNS // 2)]
    (_, small_transitions), _, small_cost = runs[0]
    small_seconds = statistics.mean(run[1] for run in runs)
    growth = (cost.megabytes - idle_megabytes) / max(1, small_cost.megabytes - idle_megabytes)
    print(
        f"  {states:,} states, {transitions:,} transitions: "
        f"{seconds:.2f} s, {cost.megabytes:.0f} MB\n"
        f"  {transitions / small_transitions:.1f}x the transitions take "
        f"{seconds / small_seconds:.1f}x the time and {growth:.1f}x the added memory"
    )


def compare_with_reference(system):
    counts, seconds, _ = measure("lotus", system)
    plain_counts, plain_seconds, _ = measure("plain", system)
    if plain_counts != counts:
        sys.exit(f"{system}: counted {counts}, but the reference counted {plain_counts}")
    print(f"  at {counts[0]:,} states, {seconds / plain_seconds:.2f}x the plain reference's time")


def main(arguments):
    comparisons = {"classroom": compare_classroom, "table": compare_table, "shapes": compare_shapes}
    if arguments[:1] == ["work"]:
        work(*arguments[1:])
    elif set(arguments) <= comparisons.keys():
        for name in arguments or comparisons:
            comparisons[name]()
    else:
        sys.exit(__doc__)


if __name__ == "__main__":
    main(sys.argv[1:])
