import random
from dataclasses import replace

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
    Trace,
)
from tests.drawing.msc.samples import action, message, out, take, trace_of
from tests.drawing.msc.test_faithful import assert_well_formed

TABLE = ["PH1", "F1", "F3", "PH2", "F2", "PH3"]
SEATS = [("PH1", "F1", "F3"), ("PH2", "F2", "F1"), ("PH3", "F3", "F2")]


def text_of(picture):
    return "\n".join(picture.lines())


def with_role(picture, wanted):
    return [text for row in picture.rows for _, text, role in row if role == wanted]


def test_the_philosophers_deadlock_is_seen_whole():
    blocked = [out(who, second, "Take Fork") for who, _, second in SEATS]
    blocked += [take(who, first, "Release Fork") for who, first, _ in SEATS]
    takes = [message(who, first, "Take Fork") for who, first, _ in SEATS]
    picture = draw_trace(trace_of(TABLE, *takes, deadlocks=True, blocked=tuple(blocked)), 52)
    assert picture.width <= 52
    assert len(picture.lines()) <= 15
    assert with_role(picture, "bad").count("■") == 6
    assert "F1 waits for Release Fork from PH1" in with_role(picture, "bad")
    assert "PH1 waits to send Take Fork to F3" in with_role(picture, "bad")


def test_only_messages_in_transit_warn():
    steps = out("A", "B", "late"), out("A", "B", "late"), *message("A", "B", "ok")
    picture = draw_trace(trace_of("AB", *steps), 80)
    assert with_role(picture, "label") == ["ok"]
    assert with_role(picture, "warning")[-1] == "In transit: late from A to B (2 times)"


def test_messages_are_level_whenever_the_axes_allow():
    rng = random.Random(1)
    for _ in range(30):
        events = [half for n in range(12) for half in message(*rng.sample("ABCDE", 2), f"m{n % 3}")]
        by_instance = tuple(sorted(events, key=lambda event: event.instance))
        text = text_of(draw_chart(Chart("level", tuple("ABCDE"), by_instance), 80))
        assert text.count("►") + text.count("◄") == 12
        assert not set("┌┐└┘") & set(text)


def test_halves_pair_by_id_and_only_within_an_operand():
    crossed = out("A", "B", "m", id="1"), out("A", "B", "m", id="2")
    crossed += take("A", "B", "m", id="2"), take("A", "B", "m", id="1")
    assert "└─►" in text_of(draw_chart(Chart("ids", ("A", "B"), crossed), 80))
    apart = out("A", "B", "m"), Fragment("opt", ("B",), (Operand((take("A", "B", "m"),)),))
    text = text_of(draw_chart(Chart("apart", ("A", "B"), apart), 80))
    assert "├─m─► B?" in text
    assert "◄─m─ A?" in text


def test_a_term_that_mixes_instances_keeps_its_order():
    first = Compound(".", (out("a", "b", "m"), out("c", "env", "x"), take("a", "b", "m")))
    term = Compound("+", (first, Compound("||", message("a", "b", "n"))))
    lines = draw_chart(Chart("term", tuple("abc"), term=term), 80).lines()
    marks = [" alt ", "─m─", "─x─► env", "└─►", " par ", "├─n─► b", "a ─n─►"]
    rows = [next(y for y, line in enumerate(lines) if mark in line) for mark in marks]
    assert rows == sorted(set(rows))


def test_rows_of_source_lines():
    items = out("A", "B", "x", line=3), out("A", "B", "y", line=5)
    items += take("A", "B", "y", line=9), take("A", "B", "x", line=10)
    picture = draw_chart(Chart("lines", ("A", "B"), items), 80)
    rows = [picture.row_of_line(line) for line in (2, 3, 4, 5, 9, 10, 99)]
    assert rows == [None, 0, 0, 1, 1, 2, 2]


def test_width_is_neither_filled_nor_forced():
    assert draw_trace(trace_of("AB", message("A", "B", "m")), 200).width < 20
    names = [f"Station{n}" for n in range(20)]
    picture = draw_trace(trace_of(names, message(names[3], names[4], "acknowledge")), 52)
    assert picture.lines()[0].split() == names
    assert "─acknowledge─►" in text_of(picture)


def test_long_names_wrap_and_lose_nothing():
    names = [f"TemperatureSensor{n}" for n in range(6)]
    picture = draw_chart(Chart("names", tuple(names)), 52)
    assert picture.width <= 52
    assert ["".join(row[n][1] for row in picture.header) for n in range(6)] == names


def test_a_flood_of_messages_does_not_widen_the_picture():
    steps = [half("A", "B", f"m{n}") for half in (out, take) for n in range(500)]
    picture = draw_trace(trace_of("AB", *steps), 52)
    assert picture.width <= 52
    assert "#492 ─m499─►│" in picture.lines()[-2]


def test_nothing_to_draw():
    assert draw_chart(Chart("empty"), 80).lines() == []
    assert draw_trace(Trace((), ()), 80).lines() == []
    assert draw_chart(Chart("idle", ("A",)), 80).lines() == ["A", "│", "┴"]
    assert draw_chart(Chart("nil", ("A",), term=Compound(".", ())), 80).lines() == ["A", "│", "┴"]


ODD_TEXTS = ["", " ", "x", "\x1b[2J", "a\nb", "\u0301e", "界面 界", "─►│", "w" * 90, "é"]


def odd_items(rng, names, depth=0):
    for _ in range(rng.randint(0, 6)):
        one, other, text, dice = *rng.choices(names, k=2), rng.choice(ODD_TEXTS), rng.random()
        event = Event(rng.choice(list(Act)), one, text, other, arguments=rng.choice(["", text]))
        event = replace(event, name=other) if event.act is Act.CREATE else event
        if dice < 0.4:
            yield event
        elif dice < 0.6:
            yield from rng.sample(message(one, other, text), 2)
        elif dice < 0.7:
            tied = replace(event, tag="t", before=("t", "unknown"))
            yield Coregion(one, (tied, *action(text, one))[: rng.randint(0, 2)])
        elif dice < 0.85 or depth > 2:
            yield Condition(text, (one, other))
        else:
            inside = (Operand(tuple(odd_items(rng, names, depth + 1)), text) for _ in range(2))
            yield Fragment("par", (one,), tuple(inside))


@pytest.mark.parametrize("ascii_only", [False, True])
def test_any_text_is_safe_at_any_width(ascii_only):
    for seed in range(150):
        rng = random.Random(seed)
        names = rng.sample(ODD_TEXTS, rng.randint(1, 4))
        chart = Chart("odd", tuple(names[1:]), tuple(odd_items(rng, names)))
        events = [event for event in chart.events if event.act is not Act.IN]
        trace = trace_of(names, *events, deadlocks=True, blocked=tuple(chart.events)[:2])
        width = rng.choice([0, 20, 52, 200])
        for picture in draw_chart(chart, width, ascii_only), draw_trace(trace, width, ascii_only):
            assert all(line.isprintable() for line in picture.lines())
            assert "─►│" not in "".join(with_role(picture, "label"))
            if picture.rows:
                assert_well_formed(picture, ascii_only)
