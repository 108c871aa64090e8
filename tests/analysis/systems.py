"""Systems of a known shape and any size, for the tests and the benchmark."""

from lotus_tui.model.machine import Machine, State
from lotus_tui.model.transitions import Transition


def numbered(name, state_count, triples):
    states = [State(str(number)) for number in range(state_count)]
    return Machine.build(name, states, [Transition(*triple) for triple in triples])


def cycle(name, actions):
    count = len(actions)
    return numbered(name, count, [(at, own, (at + 1) % count) for at, own in enumerate(actions)])


def table(guests):
    """Dining philosophers: about 6 ** guests states, and one deadlock."""
    meal = ["sit", "right.get", "left.get", "eat", "left.put", "right.put", "leave"]
    machines = []
    for at in range(guests):
        hands = [f"guest.{at}.left", f"guest.{(at + 1) % guests}.right"]
        uses = [(0, f"{hand}.get", 1) for hand in hands] + [(1, f"{hand}.put", 0) for hand in hands]
        machines.append(cycle(f"guest.{at}", [f"guest.{at}.{action}" for action in meal]))
        machines.append(numbered(f"fork.{at}", 2, uses))
    return machines


def counter(depth):
    """One state on each of `depth` levels."""
    ups = [(at, "up", at + 1) for at in range(depth - 1)]
    downs = [(at + 1, "down", at) for at in range(depth - 1)]
    return [numbered("count", depth, ups + downs), numbered("user", 1, [(0, "up", 0)])]


def ring(stations, tokens):
    """Tokens passed round three-state stations: a wide tuple, with few of its values reachable."""
    machines = []
    for at in range(stations):
        actions = [f"pass.{at}", f"work.{at}", f"pass.{(at + 1) % stations}"]
        machines.append(
            cycle(f"station.{at}", actions[1:] + actions[:1] if at < tokens else actions)
        )
    return machines


def timed_ring(stations, tokens, laps):
    """A ring whose size is in proportion to `laps`."""
    return [*ring(stations, tokens), cycle("clock", ["tick"] * laps)]


def many_actions(actions, laps):
    """A sender walks through the actions, a receiver takes any, and a clock runs beside them."""
    names = [f"send.{at}" for at in range(actions)]
    receipts = [(0, name, 1) for name in names] + [(1, "ack", 0)]
    return [
        numbered("receiver", 2, receipts),
        cycle("sender", names),
        cycle("clock", ["tick"] * laps),
    ]


def scatter(states, choices, components=3):
    """Every step is shared, and each component has `choices` ways to take it."""
    triples = [
        (at, "go", (at * choices + choice) % states)
        for at in range(states)
        for choice in range(choices)
    ]
    return [numbered(f"die.{at}", states, triples) for at in range(components)]
