"""Whatever draws a picture, its characters read back as exactly the diagram's transitions."""

from dataclasses import replace
from random import Random

import pytest

from lotus_tui.drawing.graph import Diagram, Edge, Shape, lay_out, redraw, step_cell
from tests.drawing.reader import read
from tests.drawing.samples import (
    LABELS,
    assert_faithful,
    in_ascii,
    random_diagram,
    random_node,
    with_node,
)


def sample(seed, most_states, density):
    random = Random(seed)
    states = random.randint(1, most_states)
    diagram = random_diagram(random, states, random.randint(0, int(density * states) + 1))
    return random, in_ascii(diagram) if seed % 2 else diagram


@pytest.mark.parametrize("batch", range(10))
def test_small_machines(batch):
    for seed in range(25 * batch, 25 * batch + 25):
        random, diagram = sample(seed, 6, 0.6)
        picture = lay_out(diagram, random.choice([40, 78, 78, 120]))
        assert_faithful(picture, diagram)
        assert not any(len(route.names) > 1 for route in picture.routes.values())


@pytest.mark.parametrize("seed", range(8))
def test_larger_machines(seed):
    _, diagram = sample(seed, 25, 0.6)
    assert_faithful(lay_out(diagram, 116), diagram)


@pytest.mark.parametrize("batch", range(3))
def test_dense_machines_with_their_wires_cut(batch):
    cuts = 0
    for seed in range(5 * batch, 5 * batch + 5):
        random, diagram = sample(seed, 12, 2.5)
        picture = lay_out(diagram, random.choice([10, 80]))
        assert_faithful(picture, diagram)
        cuts += picture.stub_count
    assert cuts


def edited(random, picture):
    diagram = picture.diagram
    nodes, edges = list(diagram.nodes), list(diagram.edges)
    key, other = (random.choice(nodes).key for _ in range(2))
    new = max(node.key for node in nodes) + 1
    some = random.randrange(len(edges)) if edges else None
    match random.choice("nnttttdDmmrslgi"):
        case "n":
            nodes.append(random_node(random, new))
            edges += [Edge(0, key, new, random.choice(LABELS))] * random.randint(0, 1)
        case "d" if edges:
            del edges[some]
        case "D" if len(nodes) > 1:
            nodes = [node for node in nodes if node.key != key]
            edges = [edge for edge in edges if key not in (edge.source, edge.target)]
        case "m":
            stepped = step_cell(picture, key, random.randint(-1, 1), random.randint(-1, 1))
            dropped = (random.randint(-5, 50), random.randint(-3, 12))
            return with_node(diagram, key, cell=random.choice([stepped, dropped]))
        case "r":
            return with_node(diagram, key, name=random_node(random, key).name)
        case "s":
            return with_node(diagram, key, shape=random.choice(list(Shape)))
        case "l" if edges:
            edges[some] = replace(edges[some], label=random.choice(LABELS))
        case "g" if edges:
            edges[some] = replace(edges[some], target=other)
        case "i":
            nodes = [replace(node, initial=node.key == key) for node in nodes]
        case _:
            edges.append(Edge(0, key, other, random.choice(LABELS)))
    return Diagram(tuple(nodes), tuple(replace(edge, key=n) for n, edge in enumerate(edges)))


@pytest.mark.parametrize("seed", range(24))
def test_after_random_edits(seed):
    random, diagram = sample(seed, 5, 0.5)
    picture = lay_out(diagram, 78)
    for _ in range(15):
        diagram = edited(random, picture)
        diagram = in_ascii(diagram) if seed % 2 else diagram
        picture = redraw(picture, diagram, 78)
        assert_faithful(picture, diagram)


@pytest.mark.parametrize(
    "lines",
    [
        ["(a)─go─ ─►(b)"],
        ["(a)─go─◄(b)"],
        ["(a)─go─►(b) go"],
        ["(a)─go─go─►(b)"],
        ["(a)─go─►(b)│"],
        ["(a) (b)", " │   ▲", "go───┘"],
    ],
)
def test_the_reader_refuses_a_broken_picture(lines):
    with pytest.raises(AssertionError):
        read(lines, ["a", "b"], ["go"])
