"""Machines of any size, in the shapes that make minimising slow."""

import numpy as np

from lotus_tui.model.column import Column
from lotus_tui.model.machine import TAU, Machine

ACTIONS = (TAU, "a", "b", "c")


def _machine(states, source, action, target, actions=ACTIONS):
    source, action, target = (np.asarray(each, np.int32) for each in (source, action, target))
    kinds = np.zeros(states, np.uint8)
    return Machine.generated("M", kinds, source, Column(action, actions), target)


def random_graph(transitions, silent=0.0, seed=1):
    random, states = np.random.default_rng(seed), transitions // 4
    visible = random.integers(1, len(ACTIONS), transitions)
    action = np.where(random.random(transitions) < silent, 0, visible)
    source = np.arange(transitions) % states
    return _machine(states, source, action, random.integers(0, states, transitions))


def chain(transitions):
    source = np.arange(transitions)
    return _machine(transitions + 1, source, np.ones(transitions), source + 1)


def lossy_ring(transitions):
    """Each step is `a` or silent, and `b` starts again. No two states are alike."""
    last = transitions // 2
    steps = np.arange(last)
    source, target = [*steps, *steps, last], [*steps + 1, *steps + 1, 0]
    return _machine(last + 1, source, [0] * last + [1] * last + [2], target)


def silent_ladder(transitions):
    """A silent path whose states each have an action of their own: quadratic in weak moves."""
    last = transitions // 2
    steps, actions = np.arange(last), (TAU, *(f"a{number}" for number in range(last)))
    source, target = [*steps, *steps], [*steps + 1, *[0] * last]
    return _machine(last + 1, source, [*[0] * last, *steps + 1], target, actions)


def leaking_counter(transitions):
    """Up by `a` and silently down, with `b` at the top."""
    top = transitions // 2
    steps = np.arange(top)
    source, target = [*steps, *steps + 1, top], [*steps + 1, *steps, 0]
    return _machine(top + 1, source, [1] * top + [0] * top + [2], target)
