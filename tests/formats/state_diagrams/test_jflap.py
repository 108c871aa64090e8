import pytest

from tests.formats.state_diagrams.reading import (
    finals,
    initial,
    machine_in,
    refusal,
    steps,
)

AUTOMATON = """<?xml version="1.0"?><structure>&#13;
<type>fa</type><automaton>
<state id="0" name="even"><x>10.0</x><y>20.0</y><final/></state>
<state id="1"><initial/></state>
<transition><from>0</from><to>1</to><read>0,1</read></transition>
<transition><from>1</from><to>0</to><read/></transition>
</automaton></structure>"""


@pytest.mark.parametrize("name", ["a.jff", "a.xml"])
def test_a_finite_automaton(name):
    machine, warnings = machine_in(name, AUTOMATON)
    assert steps(machine) == ["even -0,1-> q1", "q1 -tau-> even"]
    assert (initial(machine), finals(machine), warnings) == ("q1", ["even"], [])
    assert machine.looks[0].position == (10, 20)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        (">fa<", ">pda<", 2, "pushdown"),
        ("<to>0", "<to>7", 6, "'7'"),
        ('id="1"', 'id="0"', 4, "an id of its own"),
        ("?><", '?><!DOCTYPE s [<!ENTITY e "x">]><', 1, "entities"),
    ],
)
def test_anything_else_is_refused_at_its_line(old, new, line, words):
    error = refusal("a.jff", AUTOMATON.replace(old, new))
    assert (error.line, words in error.message) == (line, True), error
