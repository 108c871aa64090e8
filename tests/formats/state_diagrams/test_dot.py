import pytest

from tests.formats.state_diagrams.reading import (
    finals,
    initial,
    machine_in,
    nesting,
    refusal,
    steps,
)


def graph(body):
    return "d.dot", f"digraph G {{\n{body}\n}}\n"


@pytest.mark.parametrize(
    "marker",
    [
        "[shape=point]",
        "[style=invis]",
        '[shape=none, label=""]',
        "[shape=plain]",
        '[label="" width=0]',
    ],
)
def test_a_start_marker_names_the_initial_state_and_is_none(marker):
    machine, warnings = machine_in(*graph(f"a -> b; b [shape=doublecircle]; i {marker}; i -> b"))
    assert (list(machine.names), initial(machine), finals(machine)) == (["a", "b"], "b", ["b"])
    assert not warnings


@pytest.mark.parametrize(
    ("body", "begins", "note"),
    [
        ("subgraph cluster_x { b }\na -> b", "b", ":2: there is no start marker"),
        ("i [shape=point]\ni -> a [label=begin]", "a", ":3: this edge only marks"),
        ("{ node [shape=point] i j }\ni -> a; j -> b", "start", "several arrows"),
        ("node [shape=plaintext]; a -> b", "a", "no start marker"),
        ("i [shape=point]; a -> i -> b", "i", "no start marker"),
    ],
)
def test_a_doubtful_start_gets_a_note(body, begins, note):
    machine, [warning] = machine_in(*graph(body))
    assert initial(machine) == begins and note in warning


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('a -> b -> c [label="x [y] / z"]', ["a -x [y] / z-> b", "b -x [y] / z-> c"]),
        ("a:p:n -> { b c }; d, e -> a", ["a -tau-> b", "a -tau-> c", "d -tau-> a", "e -tau-> a"]),
        ("EDGE [label=x] { edge [label=y] a -> b } b -> a", ["a -y-> b", "b -x-> a"]),
        (r'a -> b [label="say \"" + "hi\"\l\T&gt;\\n"]', ['a -say "hi" a>\\n-> b']),
        ("a -> b [label=<x<sub>1</sub><br/>&lt; 2>]", ["a -x1 < 2-> b"]),
        ("a -> b [dir=back][xlabel=x]; a -> b [style=invis]", ["b -x-> a"]),
        (
            'a [shape=record label="{a|out}"] b [label=B] c [label=B] a->b->c',
            ["a -tau-> B", "B -tau-> B_2"],
        ),
        ("/* a -> x */ ação -> -1.5 // -> y\n# -> z", ["ação -tau-> -1.5"]),
    ],
)
def test_the_language(body, expected):
    assert steps(machine_in(*graph(body))[0]) == expected


def test_defaults_reach_only_nodes_made_later():
    assert finals(machine_in(*graph("a; node [shape=doublecircle]; a -> b"))[0]) == ["b"]


def test_a_strict_graph_has_one_edge_between_two_nodes():
    text = 'strict digraph "Door" { a -> b [label=x]; a -> b [label=y] }'
    machine, _ = machine_in("notes.txt", text)
    assert (machine.name, steps(machine)) == ("Door", ["a -y-> b"])


def test_clusters_are_composite_states():
    body = "a -> b; subgraph cluster_0 { label=Outer; b; subgraph cluster_inner { c } } {d}"
    assert nesting(machine_in(*graph(body))[0]) == {"b": ["Outer"], "c": ["inner", "Outer"]}


@pytest.mark.parametrize(
    ("file", "line", "words"),
    [
        (("d.gv", "\ngraph { a -- b }"), 2, "undirected"),
        (graph("a -- b"), 2, "written ->"),
        (graph('a -> b\nb -> c [label="x]'), 3, "no closing quote"),
        (graph("a -> 2nd"), 2, "double quotes"),
        (graph("a -> ;"), 2, "expected"),
        (graph("{" * 3000 + "}" * 3000), 2, "100 deep"),
        (graph("->".join(["{" + " ".join(map(str, range(1001))) + "}"] * 2)), 2, "1,000,000"),
    ],
)
def test_a_mistake_is_refused_at_its_line(file, line, words):
    error = refusal(*file)
    assert (error.line, words in error.message) == (line, True), error
