from random import Random

import pytest

from lotus_tui.drawing.graph import around, diagram_of
from lotus_tui.model.machine import Machine, State
from lotus_tui.model.transitions import Transition
from tests.drawing.samples import LABELS, assert_faithful


def machine_of(count, steps):
    return Machine.build(
        "M", [State(f"s{n}") for n in range(count)], [Transition(*s) for s in steps]
    )


@pytest.mark.parametrize("batch", range(4))
def test_every_transition_is_drawn_or_counted(batch):
    for seed in range(25 * batch, 25 * batch + 25):
        random = Random(seed)
        count, ascii_only = random.choice([2, 6, 40]), bool(seed % 2)
        ends = [random.choices(range(count), k=2) for _ in range(random.randint(1, 4) * count)]
        machine = machine_of(count, [(a, random.choice(LABELS), b) for a, b in ends])
        showing, height = random.randrange(len(ends)), random.choice([8, 18, 30])
        picture = around(machine, random.choice(ends[showing]), 78, height, ascii_only, showing)
        assert_faithful(picture)
        assert picture.width <= 78 and picture.height <= height
        assert showing in picture.routes
        whole, drawn = diagram_of(machine, ascii_only), picture.diagram.edges
        assert set(drawn) <= set(whole.edges)
        for node in picture.diagram.nodes:
            own = {edge for edge in whole.edges if node.key in (edge.source, edge.target)}
            assert node.more == len(own - set(drawn))


@pytest.mark.parametrize("spread", [0, 1, 500], ids=["loops", "parallel", "fan"])
def test_hundreds_of_transitions_on_one_state(spread):
    steps = [(0, f"a{n}", spread and 1 + n % spread) for n in range(500)]
    picture = around(machine_of(501, steps), 0, 78, 18, showing=444)
    assert_faithful(picture)
    assert not picture.routes[444].stub
    assert len(picture.routes) >= 5 and picture.height <= 18


def test_ways_in_are_on_the_left_and_ways_out_on_the_right():
    machine = machine_of(99, [(n, "go", n + 1) for n in range(98)])
    assert around(machine, 50, 44, 9).lines() == ["(s49 +1)──go─►( s50  )──go─►(s51 +1)"]


def test_a_state_with_no_transitions():
    assert around(machine_of(3, []), 1, 78, 18).lines() == ["(s1)"]
