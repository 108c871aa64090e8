"""Layout time, edit time and area of pictures, beside Graphviz and Graph::Easy where installed.

Run with `python benchmarks/drawing.py`. Times are CPU time; a peer's includes its start-up.
"""

from __future__ import annotations

import resource
import shutil
import subprocess
import time
from collections.abc import Iterator
from dataclasses import replace
from random import Random
from statistics import median

from lotus_tui.drawing.graph import Diagram, Edge, Node, lay_out, redraw, step_cell

WIDTH = 116
DOT = ["dot", "-Tplain"]
GRAPH_EASY = ["graph-easy", "--from=dot", "--as=ascii", "--timeout=20"]
WORDS = ["open", "close", "send", "ack", "timeout", "retry", "ok", "fail", "request", "grant"]


def diagram(ends: list[tuple[int, int]]) -> Diagram:
    count = max(map(max, ends)) + 1
    return Diagram(
        tuple(Node(key, f"s{key}", initial=key == 0) for key in range(count)),
        tuple(Edge(key, *pair, WORDS[key % len(WORDS)]) for key, pair in enumerate(ends)),
    )


def protocol(states: int, extra_edges: int) -> Diagram:
    """Long runs with short branches, and edges that lead a little way back or on."""
    random = Random(states)
    ends = [(max(key - random.choice([1, 1, 1, 2, 3]), 0), key) for key in range(1, states)]
    for source in random.choices(range(states), k=extra_edges):
        ends.append((source, min(max(source + random.randint(-5, 2), 0), states - 1)))
    return diagram(ends)


def machines() -> Iterator[tuple[str, Diagram]]:
    yield "ring", diagram([(key, (key + 1) % 8) for key in range(8)])
    yield "tree", diagram([((key - 1) // 2, key) for key in range(1, 15)])
    across = [(key, key + 1) for key in range(16) if key % 4 < 3]
    yield "grid", diagram(across + [(key, key + 4) for key in range(12)])
    for states, extra_edges in ((6, 4), (12, 7), (25, 12)):
        yield "protocol", protocol(states, extra_edges)


def edit_times(drawn: Diagram) -> list[float]:
    """Seconds to redraw and paint after moving a state or adding an edge."""
    random, picture, times = Random(0), lay_out(drawn, WIDTH), []
    for number in range(20):
        source, target = (node.key for node in random.choices(drawn.nodes, k=2))
        if number % 2:
            edited = replace(drawn, edges=(*drawn.edges, Edge(-1, source, target, "new")))
        else:
            cell = step_cell(picture, source, *random.choice([(1, 0), (-1, 0), (0, 1), (0, -1)]))
            nodes = (replace(n, cell=cell) if n.key == source else n for n in drawn.nodes)
            edited = replace(drawn, nodes=tuple(nodes))
        start = time.process_time()
        redraw(picture, edited, WIDTH).lines()
        times.append(time.process_time() - start)
    return times


def run_peer(command: list[str], drawn: Diagram) -> tuple[float, str]:
    edges = "".join(f's{e.source} -> s{e.target} [label="{e.label}"];' for e in drawn.edges)
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, input=f"digraph g {{{edges}}}", capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, done.stdout


def beside(command: list[str], drawn: Diagram, seconds: float, area: int) -> tuple[str, str]:
    """Our time and our area over the peer's; dashes where it gives no answer."""
    if not shutil.which(command[0]) or (command is GRAPH_EASY and len(drawn.nodes) > 25):
        return "-", "-"
    taken, output = run_peer(command, drawn)
    lines = output.splitlines()
    return (
        f"{seconds / taken:.2f}",
        f"{area / (len(lines) * max(map(len, lines))):.2f}" if lines else "-",
    )


def main() -> None:
    print("| machine | states | edges | size | layout ms | edit ms, median | worst ", end="")
    print("| time / dot | time / graph-easy | area / graph-easy |\n" + "|---" * 10 + "|")
    for name, drawn in machines():
        start = time.process_time()
        picture = lay_out(drawn, WIDTH)
        picture.lines()
        seconds, area = time.process_time() - start, picture.width * picture.height
        edits = edit_times(drawn)
        row = [name, len(drawn.nodes), len(drawn.edges), f"{picture.width}x{picture.height}"]
        row += [round(1000 * each) for each in (seconds, median(edits), max(edits))]
        row += [beside(DOT, drawn, seconds, area)[0], *beside(GRAPH_EASY, drawn, seconds, area)]
        print("|", " | ".join(map(str, row)), "|", flush=True)


if __name__ == "__main__":
    main()
