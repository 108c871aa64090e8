from lotus_tui.formats.diagrams import mermaid
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind
from lotus_tui.model.source import Source
from lotus_tui.plugins.files import load
from lotus_tui.scenarios.diagram_machines import (
    CONDITIONS,
    EXPECTED,
    STEPS,
    instance_machines,
    machine_for_tests,
    plain_machine,
)


def chart(body):
    return mermaid.read(Source("d.mmd", f"sequenceDiagram;{body}".encode())).models[0]


def rows(machine):
    return [(step.source, step.label, step.target) for step in machine.transitions]


def finals(machine):
    return [number for number, state in enumerate(machine.states) if state.kind == Kind.FINAL]


def test_alt_branches_under_guards_and_rejoins():
    machine = plain_machine(chart("alt x;a->b:m n;else y;opt z;b->a:o;end;end;a->b:p"), Job())
    assert rows(machine) == [
        (0, "[x] a.b.mn", 1),
        (0, "[(y) && (z)] b.a.o", 1),
        (0, "a.b.p", 2),
        (1, "a.b.p", 2),
    ]
    assert finals(machine) == [2]


def test_a_loop_is_a_cycle_that_may_be_passed_by():
    machine = plain_machine(chart("loop x;a->b:m;b->a:n;end"), Job())
    assert (rows(machine), finals(machine)) == ([(0, "[x] a.b.m", 1), (1, "b.a.n", 0)], [0])


def test_a_counted_loop_goes_round_once_at_least_and_warns():
    machine = plain_machine(chart("loop 2 times;a->b:m;end"), job := Job())
    assert finals(machine) == [1]
    assert "does not count rounds" in job.warnings[0]


def test_par_interleaves():
    machine = plain_machine(chart("par;a->b:m;and;c->d:n;end"), Job())
    assert rows(machine) == [(0, "a.b.m", 1), (0, "c.d.n", 2), (1, "c.d.n", 3), (2, "a.b.m", 3)]


def test_markers_announce_steps_results_and_conditions():
    machine = machine_for_tests(chart("actor u;u->s:m;s->s:n;loop x;s->u:o;end"), Job())
    assert rows(machine) == [
        (0, STEPS, 1),
        (1, "u.s.m", 2),
        (2, "s.s.n", 3),
        (3, CONDITIONS, 4),
        (4, "x", 5),
        (5, EXPECTED, 6),
        (6, "s.u.o", 7),
        (7, CONDITIONS, 4),
    ]
    assert finals(machine) == []


def test_an_instance_does_not_choose_before_it_can_tell():
    diagram = chart("alt x;a->b:m;a->a:n;else y;a->b:m;b->a:o;end")
    a, b = instance_machines(diagram, Job())
    assert rows(a) == [(0, "a.b.m", 1), (1, "a.a.n", 2), (1, "b.a.o", 2)]
    assert (rows(b), finals(b)) == ([(0, "a.b.m", 1), (1, "b.a.o", 2)], [1, 2])


def test_the_example_converts_from_the_command_line(lotus, tmp_path):
    lotus("lts", "example:atm", "--form", "instances", "-o", str(tmp_path / "parts.xml"))
    assert load(tmp_path / "parts.xml").names == ["Customer", "ATM", "Bank"]
    assert load("example:atm").models[0].actors == {"Customer"}


def test_the_form_for_tests_ends_in_a_final_state():
    assert finals(machine_for_tests(chart("u->s:m"), Job())) == [2]
