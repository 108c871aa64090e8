"""Diagrams to draw, and the check that a picture says what its diagram says."""

from collections import Counter
from dataclasses import replace

from lotus_tui.drawing.graph import Diagram, Edge, Node, Shape
from lotus_tui.model.text import printable
from tests.drawing.reader import read

LABELS = ["a", "go", "put", "tick", "timeout", "heads 0.5", "[x==1] go", "phil[0].get", "支払う"]
LABELS += ["größe", "a-b", "sendAcknowledgement"]
NAMES = ["s{}", "{}", "idle{}", "状態{}", "waiting_for_{}"]


def sketch(text):
    """`a x b; b y a` has transitions x and y; a state on its own is just its name."""
    parts = [part.split() for part in text.split(";")]
    keys = {name: None for part in parts for name in part[::2]}
    keys = {name: key for key, name in enumerate(keys)}
    steps = [part for part in parts if len(part) == 3]
    return Diagram(
        tuple(Node(key, name, initial=key == 0) for name, key in keys.items()),
        tuple(Edge(n, keys[a], keys[b], label) for n, (a, label, b) in enumerate(steps)),
    )


def chain(length, label="step"):
    return sketch(";".join(f"s{n} {label} s{n + 1}" for n in range(length - 1)))


def random_node(random, key, initial=False):
    shape = random.choices(list(Shape), [8, 1, 1, 1])[0]
    return Node(key, random.choices(NAMES, [6, 3, 2, 1, 1])[0].format(key), shape, initial)


def random_diagram(random, states, extra_edges):
    """Mostly reachable, with self-loops and parallel edges as chance has them."""
    nodes = tuple(random_node(random, key, key == 0) for key in range(states))
    ends = [(random.randrange(key), key) for key in range(1, states) if random.random() < 0.93]
    ends += [(random.randrange(states), random.randrange(states)) for _ in range(extra_edges)]
    return Diagram(nodes, tuple(Edge(n, *e, random.choice(LABELS)) for n, e in enumerate(ends)))


def with_node(diagram, key, **changes):
    nodes = tuple(replace(node, **changes) if node.key == key else node for node in diagram.nodes)
    return replace(diagram, nodes=nodes)


def with_cells(diagram, cells):
    return replace(diagram, nodes=tuple(replace(n, cell=cells.get(n.key)) for n in diagram.nodes))


def in_ascii(diagram):
    return Diagram(
        tuple(replace(node, name=printable(node.name, True)) for node in diagram.nodes),
        tuple(replace(edge, label=printable(edge.label, True)) for edge in diagram.edges),
    )


def assert_faithful(picture, diagram=None):
    """Read `picture` back: in Unicode, and in ASCII too if its words are ASCII."""
    diagram = diagram or picture.diagram
    names = {node.key: node.name for node in diagram.nodes}
    labels = {edge.label for edge in diagram.edges}
    states = Counter((node.shape.value[0], node.name) for node in diagram.nodes)
    steps = Counter((names[e.source], e.label, names[e.target]) for e in diagram.edges)
    for ascii_only in {False, "".join([*names.values(), *labels]).isascii()}:
        lines = picture.lines(ascii_only)
        try:
            reading = read(lines, names.values(), labels)
            assert reading.transitions == steps
            assert reading.states == states
            assert reading.initial == [node.name for node in diagram.nodes if node.initial]
            assert reading.stubs == picture.stub_count
            assert not ascii_only or "".join(lines).isascii()
        except (AssertionError, KeyError) as error:
            error.add_note("\n".join(lines))
            raise
