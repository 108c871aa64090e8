import subprocess
import sys

import pytest

from lotus_tui import load

CHANNEL = "example:channel"
DONE = 'P=? [ F "done" ]'


def values(outcome):
    return [result["value"] for result in outcome.json["results"]]


def test_numbers_bounds_and_infinity_in_json(lotus):
    queries = [DONE, 'P>=27/28 [ F "done" ]', 'T=? [ F "done" ]']
    outcome = lotus("prob", CHANNEL, *queries, "--exact", "--json")
    results = outcome.json["results"]
    assert outcome.status == 0 and [each["query"] for each in results] == queries
    assert values(outcome) == [27 / 28, True, "inf"]
    assert [each["exact"] for each in results] == ["27/28", "27/28", "inf"]


def test_a_bound_that_fails_sets_the_status(lotus):
    outcome = lotus("prob", CHANNEL, DONE, 'P>0.99 [ F "done" ]')
    assert outcome.status == 1 and "false (0.964285714)" in outcome.out


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (["--from", "lost"], 9 / 14),
        (["--after", "lose"], 9 / 14),
        (["--avoid-state", "lost"], 0.9),
        (["--avoid-action", "giveUp", "--avoid-action", "retry"], 0.9),
    ],
)
def test_starts_and_avoids(lotus, flags, expected):
    assert values(lotus("prob", CHANNEL, DONE, *flags, "--json")) == [pytest.approx(expected)]


def test_the_likeliest_path(lotus):
    words = ["prob", CHANNEL, 'P=? [ F "error" ]', 'S=? [ "done" ]', "--path"]
    first, second = lotus(*words, "--json").json["results"]
    trace = ["send", "lose", "giveUp"]
    assert first["path"] == {"trace": trace, "probability": pytest.approx(1 / 30)}
    assert second["path"] is None and ", ".join(trace) in lotus(*words).out


def test_saved_properties_are_answered_without_a_query(lotus):
    lotus("prob", CHANNEL, DONE, "--from", "lost", "--save", "-o", "saved.xml")
    lotus("prob", "saved.xml", DONE, "--from", "lost", "--save", "-o", "saved.xml")
    before = load(CHANNEL).models[-1].properties
    assert len(load("saved.xml").models[-1].properties) == len(before) + 1
    assert values(lotus("prob", "saved.xml", "--json"))[-1] == pytest.approx(9 / 14)


def test_no_query_and_no_saved_property(lotus):
    outcome = lotus("prob", "example:vending")
    assert outcome.status == 2 and "no saved properties" in outcome.err


def test_a_mistake_is_pointed_at(lotus):
    outcome = lotus("prob", CHANNEL, 'P=? [ F "dome" ]')
    assert outcome.status == 2 and "did you mean 'done'" in outcome.err
    assert outcome.err.splitlines()[-2:] == ['  P=? [ F "dome" ]', " " * 10 + "^"]


def test_a_bad_sum_is_refused_and_can_be_mended(lotus, tmp_path):
    (tmp_path / "short.tra").write_text("3 2\n0 1 0.2\n0 2 0.4\n")
    query = 'P=? [ F "1" ]'
    refused = lotus("prob", "short.tra", query)
    assert refused.status == 2 and "0.6" in refused.err
    for mend, expected in {"normalise": 1 / 3, "spread": 1 / 2}.items():
        assert lotus(mend, "short.tra", "-o", "mended.xml", "--json").json == {"changed": ["0"]}
        assert values(lotus("prob", "mended.xml", query, "--json")) == [pytest.approx(expected)]


def test_only_the_states_named_are_spread(lotus):
    assert lotus("spread", CHANNEL, "--state", "lost", "--json").json == {"changed": ["lost"]}


def test_a_small_model_needs_no_scipy():
    words = ["prob", CHANNEL, DONE, 'S=? [ "done" ]', 'P=? [ F<=9 "done" ]', "--path"]
    command = [sys.executable, "-X", "importtime", "-m", "lotus_tui", *words]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "markov" in imported and "scipy" not in imported
