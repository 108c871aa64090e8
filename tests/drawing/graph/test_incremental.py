from dataclasses import replace

from lotus_tui.drawing.graph import Diagram, lay_out, redraw, step_cell
from lotus_tui.drawing.graph import incremental as editing
from tests.drawing.samples import assert_faithful, chain, sketch, with_cells, with_node


def typed_in(text, width=78):
    """The picture after drawing the parts of `text` one at a time."""
    parts, picture = text.split(";"), lay_out(Diagram(), width)
    for count in range(1, len(parts) + 1):
        before, picture = picture, redraw(picture, sketch(";".join(parts[:count])), width)
        assert before.cells.items() <= picture.cells.items()
    assert_faithful(picture)
    return picture


def test_a_chain_typed_in_runs_straight_and_wraps():
    picture = typed_in(";".join(f"s{n} step s{n + 1}" for n in range(14)))
    assert picture.width <= 78
    assert picture.cells[0][1] == picture.cells[4][1] < picture.cells[14][1]
    assert not any(route.corners for route in picture.routes.values())


def test_a_ladder_makes_way_for_the_next_state():
    assert not typed_in("a tick a; a go b").routes[1].corners


def test_untouched_edges_keep_their_routes_under_new_keys():
    picture = typed_in("a go b; b on c; c back a; b off d")
    edges = [replace(edge, key=key) for key, edge in enumerate(picture.diagram.edges[1:])]
    after = redraw(picture, replace(picture.diagram, edges=tuple(edges)), 78)
    assert list(after.routes.values()) == list(picture.routes.values())[1:]


def test_a_new_state_without_a_transition_goes_beside_the_one_named():
    picture = lay_out(with_cells(sketch("a; b"), {0: (2, 0), 1: (2, 10)}), 78)
    rows = [redraw(picture, sketch("a; b; c"), 78, near).cells[2][1] for near in (0, 1)]
    assert rows == [0, 10]


def test_a_state_dropped_on_another_gives_way():
    picture = lay_out(chain(3), 78)
    after = redraw(picture, with_node(picture.diagram, 2, cell=picture.cells[0]), 78)
    assert after.cells[0] == picture.cells[0]
    assert after.cells[2] == (picture.cells[0][0], 2)
    assert_faithful(after)


def test_edges_beyond_the_budget_are_cut_until_there_is_more_room(monkeypatch):
    picture = lay_out(chain(3), 78)
    diagram = sketch("s0 step s1; s1 step s2;" + ";".join(f"s2 r{n} s0" for n in range(3)))
    with monkeypatch.context() as patch:
        patch.setattr(editing, "_STEPS_PER_EDIT", 0)
        starved = redraw(picture, diagram, 78)
    assert starved.stub_count == 3
    assert "► s0" in "".join(starved.lines())
    assert_faithful(starved)
    assert redraw(starved, replace(diagram, edges=diagram.edges[:3]), 78).stub_count == 0


def test_a_source_with_no_room_is_named_too(monkeypatch):
    monkeypatch.setattr(editing, "_STEPS_PER_EDIT", 0)
    picture = typed_in(";".join(["a go b"] + [f"a r{n} b" for n in range(40)]))
    assert "a ─r39─► b" in picture.lines()


def test_steps_snap_into_line_and_hop_over_states():
    picture = lay_out(with_cells(sketch("a; b; c"), {0: (2, 0), 1: (10, 0), 2: (7, 3)}), 78)
    assert step_cell(picture, 0, -1, 0) == (-2, 0)
    assert step_cell(picture, 0, 0, -1) == (2, -2)
    assert step_cell(picture, 2, 1, 0) == (10, 3)
    assert step_cell(picture, 0, 1, 0) == (18, 0)


def test_lines_make_way_to_a_state_that_labels_have_walled_in():
    square = "a request b; a cancel c; b cancel d; c request d; b enter e; e cancel f; d enter f"
    picture = typed_in(square + "; e exit a; f exit c; d retry b")
    assert not any(len(route.names) > 1 for route in picture.routes.values())
