"""Relabelling, hiding, priority and properties, as functions and as commands."""

from dataclasses import replace
from fractions import Fraction

import pytest

from lotus_tui.analysis.operators import as_property, hide, matching, relabel
from lotus_tui.model.errors import InputError
from lotus_tui.model.machine import TAU, Kind, Machine, State
from lotus_tui.model.transitions import Transition
from lotus_tui.plugins import files
from tests.machines import GUARDS, random_machine, sketch

DOOR = sketch("shut door.open ajar; ajar door.close shut; shut doorbell rung; rung wait shut", "D")


def triples(machine):
    names = machine.names
    return sorted(f"{names[t.source]} {t.action} {names[t.target]}" for t in machine.transitions)


def test_a_prefix_matches_only_up_to_a_dot():
    assert matching(["a", "a.x", "ab", "b.a", "c.1.y", "c.10"], ["a", "c.1"]) == {
        "a",
        "a.x",
        "c.1.y",
    }


def test_relabelling_is_simultaneous_copies_and_fuses():
    names = {"a": ["b"], "b": ["a", "c"], "d": ["c"], "unused": ["x", "y"]}
    for seed in range(50):
        machine = replace(random_machine(seed, 3, 14, guards=GUARDS), blocked=frozenset({"unused"}))
        result = relabel(machine, names)
        found = [(t.source, t.action, t.target, t.guard) for t in result.transitions]
        assert set(found) == {
            (t.source, new, t.target, t.guard)
            for t in machine.transitions
            for new in names.get(t.action, [t.action])
        }
        fused = [step for step in found if step[1] == "c" and "b" in machine.alphabet]
        assert len(fused) == len(set(fused))
        assert result.alphabet == {n for old in machine.alphabet for n in names.get(old, [old])}


def test_hiding_keeps_probabilities_adding_up():
    halves = [Transition(0, action, 0, probability=Fraction(1, 2)) for action in "ab"]
    hidden = hide(Machine.build("M", [State("s")], halves), "ab")
    assert (list(hidden.actions), sum(hidden.probabilities)) == ([TAU, TAU], 1)


def test_a_property_is_completed_over_its_whole_alphabet_and_never_ends():
    machine = replace(sketch("0 a 1", final="1"), blocked=frozenset("b"))
    result = as_property(machine)
    assert triples(result) == ["0 a 1", "0 b ERROR", "1 a ERROR", "1 b ERROR"]
    assert result.kinds.tolist() == [Kind.PLAIN, Kind.PLAIN, Kind.ERROR]
    assert result.is_property
    assert triples(as_property(result)) == triples(result)
    assert as_property(sketch("0 a 0")).state_count == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [("s a t; t b s; t b t", "state t .* on b"), ("s a t; t tau s", "state t .* tau")],
)
def test_a_property_must_be_deterministic(text, message):
    with pytest.raises(InputError, match=message):
        as_property(sketch(text))


@pytest.mark.parametrize(
    ("words", "name", "actions"),
    [
        ("hide door", "D_hidden", "tau tau doorbell wait"),
        ("hide door --keep", "D_hidden", "door.open door.close tau tau"),
        ("relabel g/door x/door.open y/door.open", "D_relabelled", "x y g.close doorbell wait"),
        ("prioritise door", "D_prioritised", "door.open door.close"),
        ("prioritise door --low --name Quiet", "Quiet", "doorbell wait"),
    ],
)
def test_the_commands_make_a_new_model(lotus, words, name, actions):
    files.save(DOOR, "door.xml")
    command, *rest = words.split()
    assert lotus(command, "door.xml", *rest, "-o", "made.xml").status == 0
    assert list(files.load("made.xml")[name].actions) == actions.split()


def test_the_property_command_saves_a_property(lotus):
    files.save(DOOR, "door.xml")
    assert lotus("property", "door.xml", "-o", "made.xml").status == 0
    made = files.load("made.xml")["D_property"]
    assert (made.is_property, made.transition_count) == (True, 12)


@pytest.mark.parametrize(
    ("command", "word", "message"),
    [("hide", "wiat", "wait"), ("relabel", "wait", "NEW/OLD"), ("relabel", "tau/wait", "use hide")],
)
def test_the_commands_explain_a_wrong_argument(lotus, command, word, message):
    files.save(DOOR, "door.xml")
    outcome = lotus(command, "door.xml", word)
    assert outcome.status == 2
    assert message in outcome.err
