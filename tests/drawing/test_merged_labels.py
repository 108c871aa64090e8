import pytest

from lotus_tui.drawing.graph import diagram_of
from lotus_tui.drawing.merged_labels import bundled
from tests.machines import sketch


@pytest.mark.parametrize(
    ("actions", "labels"),
    [
        ("p.0.sit p.1.sit", ["p.{0,1}.sit"]),
        ("a a.b", ["{a,a.b}"]),
        ("put.1 put.2 get", ["{put.1,put.2,get}"]),
        ("only", ["only"]),
        ("a" * 20 + " " + "b" * 20, ["a" * 20, "b" * 20]),
    ],
)
def test_parallel_transitions_share_a_line(actions, labels):
    machine = sketch("; ".join(f"s {action} t" for action in actions.split()) + "; t back s")
    diagram, lines = bundled(diagram_of(machine))
    assert [edge.label for edge in diagram.edges] == [*labels, "back"]
    assert set(lines) == set(range(machine.transition_count))
    assert set(lines.values()) == {edge.key for edge in diagram.edges}
