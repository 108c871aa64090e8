"""State labels and saved properties in a LoTuS project."""

from pathlib import Path

import pytest

from lotus_tui.formats import lotus_xml
from lotus_tui.model.errors import InputError
from lotus_tui.model.machine import Property
from tests.formats.samples import read, written

FROZEN = Path(__file__).with_name("version_1_queries.xml").read_text("utf-8")


def test_the_frozen_file_opens_and_is_saved_unchanged():
    project, warnings = read(lotus_xml, FROZEN)
    (coin,) = project.models
    assert [(label.name, label.ids.tolist()) for label in coin.labels] == [
        ("landed", [3, 12]),
        ("never <\a>", []),
    ]
    assert coin.properties == (
        Property('P=? [ F "landed" ]'),
        Property('P>=0.5 [ F did("up") ]', "toss", "", ("tails",), ("down", "a, b")),
        Property("P=? [ unfinished"),
    )
    assert warnings == []
    assert written(lotus_xml, project) == FROZEN


def test_a_label_loses_a_state_that_was_deleted_by_hand():
    project, warnings = read(lotus_xml, FROZEN.replace('ids="3 12"', 'ids="3 99"'))
    assert project.models[0].labels[0].ids.tolist() == [3]
    assert len(warnings) == 1
    assert "no state has: 99" in warnings[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [('ids="3 12"', 'ids="3 12" by="me"'), ("<tui-avoid-state ", "<tui-avoid-states ")],
)
def test_unknown_content_is_dropped_with_a_warning(old, new):
    _, warnings = read(lotus_xml, FROZEN.replace(old, new))
    assert "keeps only" in warnings[0]


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ('ids="3 12"', 'ids="3 twelve"', 13, "ids cannot be 'twelve'"),
        ('name="landed" ', "", 13, "name is missing"),
        ('name="never &lt;�&gt;"', 'name="landed"', 14, "two labels named 'landed'"),
        (' query="P=? [ unfinished"', "", 21, "query is missing"),
    ],
)
def test_faults_are_located(old, new, line, message):
    with pytest.raises(InputError, match=message) as caught:
        read(lotus_xml, FROZEN.replace(old, new))
    assert caught.value.line == line
