"""Logs as other tools and people write them."""

import pytest

from lotus_tui.formats import logs
from lotus_tui.model.source import Source


def read(text, **options):
    source = Source("log.txt", text.encode())
    log = logs.read(source, logs.Options(**options))
    return [list(case.actions) for case in log.cases], " ".join(source.job.warnings)


@pytest.mark.parametrize("between", [" ", "  ", " -> ", "->", " → ", " => ", " > ", "-->"])
def test_arrows_or_blanks_separate_events_with_a_note(between):
    traces = [["log-in", "pay", "leave"], ["log-in"], ["log-in", "leave"]]
    found, note = read("\r\n".join(map(between.join, traces)))
    assert found == traces and "separate the events" in note


def test_between_arrows_an_action_may_have_blanks():
    assert read("take fork -> eat\ntake fork")[0] == [["take fork", "eat"], ["take fork"]]


def test_a_lone_action_stays_whole_if_written_by_us_or_known_or_asked_for():
    traces = [["take fork"], ["a->b"]]
    assert read("".join(map(logs.line_of, traces))) == (traces, "")
    assert read("take fork\na->b", known_actions=frozenset({"take fork", "a->b"})) == (traces, "")
    assert read("take fork\na->b", layout="traces") == (traces, "")


def test_a_column_of_events_gets_a_note():
    assert "each line has one event" in read("a\nb\na\nb\n")[1]


@pytest.mark.parametrize(
    "times",
    [
        "start_time,completion_time",
        "Start Timestamp,Complete Timestamp",
        "started_at,finished_at",
        "starttime,end",
        "start_date,end_date",
        "data de início,data de término",
    ],
)
def test_events_are_sorted_by_completion(times):
    rows = "1,long,2024-01-01 09:00,2024-01-01 12:00\n1,short,2024-01-01 10:00,2024-01-01 11:00"
    assert read(f"case,activity,{times}\n{rows}")[0] == [["short", "long"]]


EVENT = """<event><string key="concept:name" value="pay"/><string key="my role" value="clerk"/>
<string key="lifecycle:transition" value="{}"/></event>"""
XES = f"""<log xmlns="http://www.xes-standard.org/">
<global scope="event"><string key="my role" value=""/></global>
<classifier name="Stages" keys="concept:name lifecycle:transition"/>
<classifier name="Quoted" keys="'my role' concept:name"/>
<classifier name="Declared" keys="my role concept:name"/>
<trace>{EVENT.format("start")}{EVENT.format("complete")}</trace></log>"""


@pytest.mark.parametrize(
    ("name", "trace"),
    [
        ("Stages", ["pay+start", "pay+complete"]),
        ("Quoted", ["clerk+pay"]),
        ("Declared", ["clerk+pay"]),
    ],
)
def test_a_classifier_names_the_activity(name, trace):
    assert read(XES, activity=name)[0] == [trace]
