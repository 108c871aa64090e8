"""Checking on decision diagrams, beside SPIN; and shapes on which diagrams do well or badly.

Run from the root of the checkout: python -m benchmarks.symbolic [table] [shapes]

Each run is a whole `lotus check`. Times are processor time; memory is the peak.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.compose import GUESTS, cost_of, spin_cost
from lotus_tui.model.text import rounded

CHECK = [sys.executable, "-m", "lotus_tui", "check"]
RUNS = 5

# A text, the status that `check` ends with, and values of N.
SHAPES = {
    "a ring of philosophers": (
        """P = (sit -> r.get -> l.get -> eat -> l.put -> r.put -> rise -> P).
        F = (get -> put -> F).
        ||S = forall [i:0..N-1] (p[i]:P || {p[i].l, p[(i+1)%N].r}::F).""",
        1,
        [100, 400],
    ),
    "a counter that all share": (
        """U = (ask -> enter -> leave -> U).
        C = C[0], C[n:0..N/2] = (when (n < N/2) u[1..N].enter -> C[n+1]
                                |when (n > 0) u[1..N].leave -> C[n-1]).
        ||S = (u[1..N]:U || C).
        progress FIRST = {u[1].enter}""",
        0,
        [20, 60],
    ),
    "cells that swap distinct values": (
        """CELL(I=0) = HAS[I],
        HAS[v:0..N-1] = (swap[I][v][w:0..N-1] -> HAS[w] | swap[(I+N-1)%N][w:0..N-1][v] -> HAS[w]).
        ||S = forall [i:0..N-1] CELL(i).""",
        0,
        [7, 9],
    ),
    "a square grid of neighbours": (
        """CELL(X=0, Y=0) = OFF,
        OFF = (on[X][Y] -> off[X][Y] -> OFF
              |{on[X-1][Y], on[X+1][Y], on[X][Y-1], on[X][Y+1]} -> OFF).
        ||S = forall [x:1..N][y:1..N] CELL(x, y).""",
        0,
        [8, 11],
    ),
}


def compare_with_spin():
    runs = [cost_of([*CHECK, "example:table"], expected=1) for _ in range(RUNS)]
    seconds = median(each.seconds for each in runs)
    print(f"100 philosophers, with the trace: {seconds:.2f} s, {runs[-1].megabytes:.0f} MB")
    if not (shutil.which("spin") and shutil.which("cc")):
        print("  SPIN is not measured: it needs spin and cc")
        return
    spin = median(spin_cost().seconds for _ in range(3))
    print(f"  {seconds / spin:.2f}x the {spin:.2f} s of SPIN's verifier for {GUESTS}")


def compare_shapes():
    for shape, (text, status, sizes) in SHAPES.items():
        print(shape, flush=True)
        for size in sizes:
            with tempfile.TemporaryDirectory() as folder:
                Path(folder, "s.lts").write_text(f"const N = {size}\n{text}\n")
                cost = cost_of([*CHECK, Path(folder, "s.lts"), "--json"], expected=status)
            states = rounded(json.loads(cost.output)["models"]["S"]["states"])
            print(f"  N={size}: {states} states, {cost.seconds:.1f} s, {cost.megabytes:.0f} MB")


if __name__ == "__main__":
    comparisons = {"table": compare_with_spin, "shapes": compare_shapes}
    for name in sys.argv[1:] or comparisons:
        comparisons[name]()
