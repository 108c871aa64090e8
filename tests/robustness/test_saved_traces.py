"""Saved traces, as other programs leave them."""

from pathlib import Path

import pytest

from lotus_tui import save
from tests.machines import sketch

JOINED, APART = "caf\u00e9", "cafe\u0301"


def replayed(lotus, machine, text):
    save(sketch(machine), "machine.xml")
    Path("trace.csv").write_text(text, encoding="utf-8")
    return lotus("simulate", "machine.xml", "--trace", "trace.csv", "--json")


@pytest.mark.parametrize(("own", "saved"), [(JOINED, APART), (APART, JOINED)])
def test_an_accent_may_be_saved_either_way(lotus, own, saved):
    assert replayed(lotus, f"a {own} a", saved).json["trace"] == [own]


@pytest.mark.parametrize("saved", [JOINED, APART])
def test_the_exact_spelling_wins(lotus, saved):
    assert replayed(lotus, f"a {JOINED} a; a {APART} a", saved).json["trace"] == [saved]


def test_an_empty_file_is_not_a_run_of_no_steps(lotus):
    assert replayed(lotus, "a x a", "\n").json["trace"] == []
    outcome = replayed(lotus, "a x a", "")
    assert outcome.status == 2 and "is empty" in outcome.err
