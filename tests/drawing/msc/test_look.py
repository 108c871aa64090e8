"""Snapshots. They are kept in the legend, which therefore shows only real pictures."""

import re
from pathlib import Path

import pytest

from lotus_tui.drawing.msc import draw_chart, draw_trace
from lotus_tui.model.chart import (
    Act,
    Chart,
    Compound,
    Condition,
    Coregion,
    Event,
    Fragment,
    Operand,
)
from tests.drawing.msc.samples import action, message, out, take, trace_of

LEGEND = Path(__file__).parents[3] / "docs" / "chart-pictures.md"


def shop():
    paid = Operand((*message("Till", "Bank", "pay"), Event(Act.TIMEOUT, "Till", "T")), "card")
    cash = Operand(action("count coins", "Till"), "else")
    items = (
        Condition("Open", ("Till", "Bank")),
        take("env", "Till", "order", arguments="2"),
        Event(Act.START_TIMER, "Till", "T"),
        Fragment("loop", ("Till",), (Operand((Fragment("alt", (), (paid, cash)),)),), 1, 3),
        Event(Act.CREATE, "Bank", "Audit"),
        *message("Audit", "Audit", "check"),
        out("Audit", "", "log", stray=True),
        Event(Act.STOP, "Audit"),
    )
    return draw_chart(Chart("shop", ("Till", "Bank", "Audit"), items), 80)


def coregion():
    events = take("j", "i", "m"), out("i", "j", "n", before=("last",))
    events += (out("i", "j", "l", tag="last"),)
    items = (*message("i", "j", "k"), Coregion("i", events), out("j", "i", "m"))
    items += take("i", "j", "n"), take("i", "j", "l")
    return draw_chart(Chart("coregion", ("i", "j"), items), 80)


def overtaking_and_cycle():
    items = out("A", "B", "slow"), *message("A", "B", "fast"), take("A", "B", "slow")
    items += take("D", "C", "y"), *message("C", "D", "x"), out("D", "C", "y")
    return draw_chart(Chart("tangles", tuple("ABCD"), items), 80)


def term():
    choice = Compound("+", (take("a", "b", "yes"), take("a", "b", "no")))
    a = Compound(".", (out("a", "b", "ask"), out("a", "b", "yes"), out("a", "b", "bye")))
    b = Compound(".", (take("a", "b", "ask"), choice))
    return draw_chart(Chart("term", ("a", "b"), term=Compound("||", (a, b))), 80)


def crossing(ascii_only=False):
    steps = out("A", "B", "call"), out("B", "A", "wake"), out("A", "B", "bye")
    steps += take("B", "A", "wake"), take("A", "B", "call")
    trace = trace_of("AB", *steps, deadlocks=True, blocked=(take("A", "B", "data"),))
    return draw_trace(trace, 80, ascii_only)


def crossing_in_ascii():
    return crossing(ascii_only=True)


def composed_run():
    steps = action("coin", "User", "Till"), action("brew", "Urn"), action("tea", "User", "Urn")
    return draw_trace(trace_of(["User", "Till", "Urn"], *steps, action("reset", "Till", "Urn")), 80)


SCENES = [shop, coregion, overtaking_and_cycle, term, crossing, crossing_in_ascii, composed_run]


@pytest.mark.parametrize("scene", SCENES)
def test_the_legend_shows_it(scene):
    pictures = re.findall(r"```text\n(.*?)\n```", LEGEND.read_text(encoding="utf-8"), re.DOTALL)
    assert "\n".join(scene().lines()) == pictures[SCENES.index(scene)]
