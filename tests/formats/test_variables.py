from fractions import Fraction
from pathlib import Path

import pytest

from lotus_tui.formats import lotus_xml
from lotus_tui.model.errors import LotusError
from lotus_tui.model.project import Project
from tests.formats.samples import AWKWARD, read, written
from tests.machines import sketch

FROZEN = Path(__file__).with_name("version_1_variables.xml")


def project_with(elements):
    return f'<project tui-format="1">\n{elements}</project>'


def test_the_frozen_file_opens_with_types_and_exact_values():
    project, warnings = read(lotus_xml, FROZEN.read_bytes())
    expected = {
        "senha": Fraction(123),
        "third": Fraction(-1, 3),
        "rate": Fraction(1, 4),
        "situação": True,
        "code": "007",
        "empty": "",
        "odd": ' "a"\n\x1b',
    }
    assert (repr(dict(project.variables)), warnings) == (repr(expected), [])
    assert written(lotus_xml, project) == FROZEN.read_text("utf-8")


def test_variables_are_saved_beside_the_models():
    values = [*AWKWARD, "true", False, Fraction(0), Fraction(1, 2**900), Fraction(10**299)]
    variables = tuple((f"v{number}", value) for number, value in enumerate(values))
    project = Project("P", (sketch("idle coin paid"),), variables=variables)
    again, _ = read(lotus_xml, written(lotus_xml, project))
    assert (repr(again.variables), again.names) == (repr(variables), ["M"])


def test_a_variable_written_by_hand_needs_no_type_and_keeps_its_comment():
    text = project_with('<!-- why --><tui-variable name="x" value="2,5" unit="m"/>')
    project, warnings = read(lotus_xml, text)
    assert project.variables == (("x", Fraction(5, 2)),)
    assert "keeps only its name, type and value" in warnings[0]
    assert "<!-- why -->" in written(lotus_xml, project)


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ('name="a b" value="1"', "cannot name a variable"),
        ('name="x" value="2"', "two variables named 'x'"),
        ('name="y"', "value is missing"),
        ('name="y" type="int" value="1"', "type cannot be 'int'"),
        ('name="y" type="boolean" value="1"', "not a boolean"),
        ('name="y" type="number" value="1e999999"', "300 digits"),
    ],
)
def test_a_faulty_variable_is_refused_at_its_line(attributes, message):
    text = project_with(f'<tui-variable name="x" value="1"/>\n<tui-variable {attributes}/>')
    with pytest.raises(LotusError, match=message) as refusal:
        read(lotus_xml, text)
    assert refusal.value.line == 3
