"""Chains for tests and benchmarks: written out in a line, or large and of a known shape."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from lotus_tui.analysis.markov import answer
from lotus_tui.model.column import Column
from lotus_tui.model.machine import Label, Machine, Property
from tests.machines import sketch


def written(text, **kinds):
    """`written("a go b 1/2; a stay a 1/2")`: as `sketch`, with a probability for the guard."""
    machine = sketch(text, **kinds)
    return machine.with_columns(
        probability=Column.of(Fraction(each) if each else None for each in machine.guards),
        guard=Column.constant("", machine.transition_count),
    )


def ask(machine, query, exact=False, job=None, **flags):
    return answer(machine, Property(query, **flags), exact=exact, job=job)


def weighted(size, source, target, weight, initial=0, **labels):
    """Each transition's probability is its share of the whole-number weights at its source."""
    source, target = np.asarray(source, np.int32), np.asarray(target, np.int32)
    weight = np.broadcast_to(weight, len(source)).astype(np.int64)
    sums = np.zeros(size, np.int64)
    np.add.at(sums, source, weight)
    pairs = Column.of(zip(weight.tolist(), sums[source].tolist(), strict=True))
    actions = Column.constant("step", len(source))
    return replace(
        Machine.generated(
            "M", np.zeros(size, np.uint8), source, actions, target, initial=initial
        ).with_columns(
            probability=Column(pairs.codes, tuple(Fraction(*pair) for pair in pairs.values))
        ),
        labels=tuple(Label(name, np.atleast_1d(ids)) for name, ids in labels.items()),
    )


def gambler(size, win, lose, start):
    """From 0, ruin, to `size`, the goal."""
    inner = np.arange(1, size)
    ends = np.r_[inner, inner], np.r_[inner + 1, inner - 1]
    weight = np.repeat([win, lose], size - 1)
    return weighted(size + 1, *ends, weight, start, goal=size, ruin=0, over=[0, size])


def haddad_monmege(depth):
    """Two arms that fall back to the middle at each step. The goal's chance is 7/10."""
    arms = [(state, state - 1) for state in range(1, depth)]
    arms += [(state, state + 1) for state in range(depth + 1, 2 * depth)]
    edges = [(depth, depth - 1, 7), (depth, depth + 1, 3)]
    edges += [(state, end, 1) for state, onward in arms for end in (onward, depth)]
    return weighted(2 * depth + 1, *zip(*edges, strict=True), depth, goal=0, over=[0, 2 * depth])


def random_walk(side):
    """Until it meets a border. The goal is one of them, and the start is near the middle."""
    cells = np.arange(side * side).reshape(side, side)
    inner = cells[1:-1, 1:-1].ravel()
    target = (inner[:, None] + [-side, -1, 1, side]).ravel()
    border = np.setdiff1d(cells, inner)
    start = int(cells[side // 2, side // 2])
    return weighted(side * side, np.repeat(inner, 4), target, 1, start, goal=cells[0], over=border)


def random_graph(size, seed=0, degree=4, exits=0.01):
    """One large component; the share `exits` of all states are where it ends, half as goals."""
    random, last = np.random.default_rng(seed), size - 2 * max(1, int(size * exits / 2))
    source = np.repeat(np.arange(last), degree)
    target = random.integers(size, size=len(source))
    weight = random.integers(1, 10, len(source))
    over = np.arange(last, size)
    return weighted(size, source, target, weight, goal=over[::2], over=over)


def nearly_acyclic(size, seed=0):
    """Steps go a little way forward, but every tenth state can also go back by up to three."""
    random, last = np.random.default_rng(seed), size - 50
    forward, back = np.repeat(np.arange(last), 2), np.arange(9, last, 10)
    source = np.r_[forward, back]
    target = source + np.r_[random.integers(1, 51, 2 * last), -random.integers(1, 4, len(back))]
    target[: 2 * last : 4] = forward[::4] + 1
    over = np.arange(last, size)
    return weighted(size, source, target, random.integers(1, 10, len(source)), goal=over[::2])
