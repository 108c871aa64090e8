"""The outline's first screen and a whole SVG, at tenfold sizes; Graphviz beside the SVG.

Times are processor time. Linear work shows as a ratio near 10.
"""

import shutil
import subprocess
import time
import tracemalloc
from itertools import islice

from lotus_tui.drawing.outline import Outline
from lotus_tui.formats import dot, svg
from tests.analysis.equivalence.shapes import random_graph
from tests.formats.samples import written


def timed(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def one_screen(machine):
    outline = Outline(machine, 78)
    list(islice(outline.places(outline.place_of(machine.state_count // 2)), 24))


def peak_megabytes(work, *arguments):
    tracemalloc.start()
    work(*arguments)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


if __name__ == "__main__":
    for transitions in (40_000, 400_000, 4_000_000):
        machine = random_graph(transitions)
        indexing = timed(lambda each: each.successors, machine)
        seconds = timed(one_screen, machine)
        print(f"{machine.state_count:,} states: one screen {seconds:.3f} s, index {indexing:.2f} s")
    for transitions in (2_400, 24_000):
        machine = random_graph(transitions)
        seconds, peak = timed(written, svg, machine), peak_megabytes(written, svg, machine)
        print(f"SVG of {machine.state_count:,} states: {seconds:.2f} s, {peak:.0f} MB")
    if shutil.which("dot"):
        machine, start = random_graph(240), time.monotonic()
        text = written(dot, machine).encode()
        subprocess.run(["dot", "-Tsvg"], input=text, capture_output=True, check=True)
        peer = time.monotonic() - start
        print(f"SVG of 60 states: {timed(written, svg, machine) / peer:.3f}x Graphviz's wall time")
