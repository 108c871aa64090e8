import pytest

from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind
from tests.languages.fsp.compiling import (
    alphabet,
    first_actions,
    last_machine,
    program_of,
    size,
    terminates,
)

PARTS = "A = (a->x->A). B = (b->y->B). P(N=0) = (p[N]->P). set S = {u,v} ||AB = (A||B). "


def system_of(text):
    return program_of(PARTS + text).system("C", Job())


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ("S:A", "u:A v:A"),
        ("S::A", "{u,v}::A"),
        ("S.w:A", "u.w:A v.w:A"),
        ("S::k:A", "{u,v}::k:A"),
        ("n[i:1..2]:P(i)", "n.1:P(1) n.2:P(2)"),
        ("forall [i:1..2] if i>1 then P(i)", "P(2)"),
        ("if 0 then A else B", "B"),
        ("(k:AB || A || A)", "k:A k:B A A#2"),
    ],
)
def test_components_and_their_names(body, names):
    assert [each.name for each in system_of(f"||C = {body}.").components] == names.split()


def test_labelling_copies_and_sharing_doubles():
    assert size(PARTS + "||C = S:A.") == (4, 8)
    assert size(PARTS + "||C = S::A.") == (2, 4)


def test_labelling_comes_before_sharing_and_relabelling():
    assert alphabet(PARTS + "||C = k:A/{r/k.a}.") == "k.x r"
    assert alphabet(PARTS + "||C = k:A/{r/a}.") == "k.a k.x"
    assert alphabet(PARTS + "||C = {s}::k:A/{r/s.k.a}.") == "r s.k.x"


def test_fused_actions_synchronise_unless_the_composite_is_named():
    assert first_actions(PARTS + "||C = (A||B)/{c/a,c/b}.") == ["c"]
    assert first_actions(PARTS + "||C = AB/{c/a,c/b}.") == ["c", "c"]


@pytest.mark.parametrize(
    ("inner", "count"),
    [
        ("||D = (A||B).", 2),
        ("compose ||D = (A||B).", 1),
        (r"||D = (A||B)\{a}.", 1),
        ("||D = (A||B)<<{a}.", 1),
    ],
)
def test_only_a_plain_composite_is_flattened(inner, count):
    assert len(system_of(inner + " ||C = (D).").components) == count


def test_recursion_with_a_parameter():
    assert alphabet(PARTS + "||C(N=2) = if N>0 then (P(N) || C(N-1)).") == "p.1 p.2"


def test_priority_acts_before_hiding_and_keeps_the_alphabet():
    assert first_actions(PARTS + r"||C = (k:A||B) << {k} \ {k.a}.") == ["tau"]
    assert first_actions(PARTS + "||C = (k:A||B) >> {k}.") == ["b"]
    assert alphabet(PARTS + "||C = (A||B) << {a,x}.") == "a b x y"


def test_a_system_holds_whole_labels():
    system = system_of("||C = (k:A||B) << {k} @ {b}.")
    assert (system.priority.actions, system.hidden) == ({"k.a", "k.x"}, {"k.a", "k.x", "y"})


def test_a_minimised_composite_or_a_primitive_has_no_system():
    assert system_of("minimal ||C = (A||B).") is None
    assert system_of("C = STOP.") is None


def test_termination():
    assert terminates("A = (a->END). B = (a->STOP). ||C = (A||B).")
    assert not terminates("A = (a->END). B = (o->STOP). ||C = (A||B).")
    assert not terminates("Z = END. ||C = (Z).")


def test_a_labelled_property_is_still_a_property():
    (copy,) = system_of("property Q = (a->b->Q). ||C = k:Q.").components
    assert copy.is_property
    assert Kind.ERROR in copy.kinds


def test_a_composite_property_is_determinised_first():
    machine = last_machine("A = (a->b->A | a->c->A). property ||C = (A).")
    assert (machine.is_property, machine.state_count, machine.transition_count) == (True, 3, 6)


def test_minimal_bypasses_silent_states_only_in_a_composite():
    body = r"A = (a->Q), Q = (h->b->A | h->c->A)\{h}."
    assert size("minimal " + body) == (4, 5)
    assert size(body + " minimal ||C = (A).") == (3, 4)


def test_bypassing_keeps_a_step_into_endless_silence():
    text = r"A = (a->Q), Q = (h->b->A | h->L), L = (h->h->L)\{h}. minimal ||C = (A)."
    assert first_actions(text) == ["a", "a"]
