"""Compiling primitive FSP processes with large indexed families, beside Python loops.

Run from the root of the checkout: python -m benchmarks.fsp

Each peer is written by hand for its one process, and lists the same transitions with the same
labels. Times are processor time, the best of three.
"""

import time

from lotus_tui.languages.fsp import parse_program
from lotus_tui.model.job import Job
from lotus_tui.model.source import gc_paused

GRID = """P = C[0][0], C[i:0..N][j:0..N] = (when (i<N) right -> C[i+1][j]
| when (j<N) up -> C[i][j+1] | when (i>0 && j>0) back[i%7] -> C[i-1][j-1] | reset -> C[0][0])."""
VARIABLE = "P = V[0], V[v:0..N] = (read[v] -> V[v] | write[w:0..N] -> V[w])."
CHAIN = "P = Q[0], Q[i:0..N] = (get[i] -> put[i] -> Q[(i+1)%(N+1)])."


def grid(n, state):
    i, j = state
    if i < n:
        yield "right", (i + 1, j)
    if j < n:
        yield "up", (i, j + 1)
    if i and j:
        yield f"back.{i % 7}", (i - 1, j - 1)
    yield "reset", (0, 0)


def variable(n, state):
    yield f"read.{state[0]}", state
    for value in range(n + 1):
        yield f"write.{value}", (value, 0)


def chain(n, state):
    i, is_full = state
    yield (f"put.{i}", ((i + 1) % (n + 1), 0)) if is_full else (f"get.{i}", (i, 1))


def by_hand(successors, n):
    states, numbers, transitions = [(0, 0)], {(0, 0): 0}, []
    for source, state in enumerate(states):
        for action, target in successors(n, state):
            if numbers.setdefault(target, len(states)) == len(states):
                states.append(target)
            transitions.append((source, action, numbers[target]))
    return len(states), len(transitions)


def compiled(text, n):
    machine = parse_program(f"const N = {n} {text}").machine("P", Job())
    return machine.state_count, machine.transition_count


@gc_paused()
def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def main():
    print(f"{'family':10}{'states':>9}{'transitions':>13}{'lotus s':>9}{'peer s':>8}{'ratio':>7}")
    for text, peer, n in ((GRID, grid, 299), (VARIABLE, variable, 499), (CHAIN, chain, 49_999)):
        runs = [(timed(compiled, text, n), timed(by_hand, peer, n)) for _ in range(3)]
        (ours, size), (theirs, expected) = map(min, zip(*runs, strict=True))
        assert size == expected
        row = f"{peer.__name__:10}{size[0]:9,}{size[1]:13,}"
        print(f"{row}{ours:9.2f}{theirs:8.2f}{ours / theirs:6.1f}x", flush=True)


if __name__ == "__main__":
    main()
