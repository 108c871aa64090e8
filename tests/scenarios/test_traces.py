from math import comb, factorial

import pytest

from lotus_tui.model.chart import Act, Chart, Coregion, Event
from lotus_tui.model.errors import CancelledError, InputError, LimitError
from lotus_tui.model.job import Job
from lotus_tui.scenarios import (
    Filter,
    explain,
    exploration,
    explore,
    limits,
    race_detection,
    races,
    to_machine,
)
from tests.scenarios.charts import (
    action,
    alt,
    drawn,
    figure1,
    fragment,
    into,
    message,
    out,
    par,
    philosophers,
    ping_pong,
    seq,
    wide,
    written,
)

COMPLETE, DEADLOCKS = Filter(deadlocks=False), Filter(deadlocks=True)


def brief(trace):
    signs = {Act.OUT: "!", Act.IN: "?"}
    return " ".join(signs.get(e.act, "") + e.name for m in trace.moments for e in m.events)


def why(chart, delivery="async"):
    return explain(explore(chart, delivery).select().at(0))


def test_figure_1_has_ten_traces_with_the_papers_four_among_them():
    listing = explore(figure1(), "async").select()
    traces = [brief(listing.at(index)) for index in range(listing.count)]
    assert len(set(traces)) == listing.count == 10
    assert traces[0] == "!k ?k !m ?m !n ?n !l ?l"
    assert set(traces) > {
        "!k ?k !m ?m !n ?n !l ?l",
        "!k ?k !m !n ?n ?m !l ?l",
        "!k ?k !n !m ?m ?n !l ?l",
        "!k ?k !n !m ?n ?m !l ?l",
    }
    assert explore(figure1(), "fifo").traces == 10
    only = explore(figure1(), "sync").select()
    assert (only.count, only.at(0).labels) == (1, ["k", "m", "n", "l"])


def test_philosophers_deadlock_only_under_sync():
    space = explore(philosophers(), "async")
    assert (space.traces, space.deadlocks, space.charts().count) == (25494671456364, 0, 8)
    space = explore(philosophers(), "sync")
    assert (space.traces, space.charts(COMPLETE).count) == (390, 6)
    assert (space.deadlocks, space.charts(DEADLOCKS).count) == (6, 1)
    deadlock = space.select().at(0)
    assert deadlock.labels == ["take(PH1,F1)", "take(PH2,F2)", "take(PH3,F3)"]
    assert explain(deadlock)[0] == "PH1 waits to send take to F3"


def test_independent_parts_are_never_multiplied_out():
    space = explore(wide(20), "async", job=Job(max_states=30))
    assert space.traces == factorial(40) // 2**20
    assert brief(space.select().at(0)) == " ".join(f"!m{n} ?m{n}" for n in range(20))
    last = space.select().at(space.traces - 1)
    assert brief(last) == " ".join(f"!m{n} ?m{n}" for n in reversed(range(20)))
    wanted = Filter(contains=tuple(f"m{n}" for n in range(20)), before=(("?m7", "!m3"),))
    assert space.select(wanted, Job(max_states=30)).count == space.traces // 6
    groups = space.charts(wanted, Job(max_states=30))
    assert (groups.count, groups.size(0)) == (1, space.traces // 6)


def test_choices_in_a_row_are_never_multiplied_out():
    choice = fragment("alt", message("A", "B", "yes"), message("A", "B", "no"))
    space = explore(drawn(*(choice, *message("B", "A", "ack")) * 60), "async")
    assert space.traces == space.charts().count == 2**60
    assert space.charts().size(2**59 + 5) == 1


def test_groups_are_counted_without_listing():
    coregion = Coregion("A", tuple(action("A", f"a{n}") for n in range(11)))
    space = explore(drawn(out("A", "B", "m"), coregion, into("A", "B", "m")), "async")
    assert (space.charts().count, space.charts().size(12345)) == (factorial(11), 12)


def test_groups_of_a_term_whose_orders_lead_to_different_ends():
    a, b, c, d = (action(name.upper(), name) for name in "abcd")
    groups = explore(written(alt(seq(a, b, c), seq(b, a, d), seq(c, b, a))), "async").charts()
    assert [(brief(groups.at(k)), groups.size(k)) for k in range(groups.count)] == [
        ("a b c", 2),
        ("b a d", 1),
    ]


def test_long_charts():
    space = explore(ping_pong(1500), "fifo")
    assert (space.traces, len(space.charts().at(0).moments)) == (1, 6000)
    assert races(ping_pong(1500), space) == []
    loop = fragment("loop", message("A", "B", "m"), least=0, most=1500)
    assert explore(drawn(loop), "sync").traces == 1501


def test_loops_caps_the_rounds_but_not_below_the_least():
    def traces(least, most, loops):
        loop = fragment("loop", message("P", "Q", "m"), least=least, most=most, line=7)
        return explore(drawn(loop), "async", loops).traces

    assert traces(1, 4, None) == traces(1, None, 4) == traces(1, 4, 9) == 1 + 2 + 5 + 14
    assert traces(30, None, 2) == comb(60, 30) // 31
    with pytest.raises(InputError, match=r"on line 7.*--loops"):
        traces(1, None, None)


def test_an_instance_can_be_created_in_each_round():
    body = [Event(Act.CREATE, "A", "W"), *message("W", "A", "done")]
    space = explore(drawn(fragment("loop", body, least=2, most=2)), "async")
    assert (space.traces, space.deadlocks) == (1, 0)


def test_an_empty_chart_has_the_empty_trace():
    assert explore(Chart("empty", ("A",)), "async").select().at(0).moments == ()
    assert to_machine(Chart("empty"), "async").state_count == 1


def test_a_fault_is_raised():
    with pytest.raises(InputError, match="unreadable"):
        explore(Chart("broken", fault=InputError("unreadable")), "async")


@pytest.mark.parametrize(
    ("item", "limit"),
    [
        (fragment("loop", message("A", "B", "m"), most=10**9), "100,000 events"),
        (fragment("loop", message("A", "B", "m"), most=20_000), "10,000 choices"),
        (Coregion("A", tuple(action("A", f"a{n}") for n in range(40))), "5,000,000 states"),
        (fragment("loop", message("A", "B", "m"), least=2500, most=2500), "2,500,000 steps"),
    ],
)
def test_limits_are_named_before_much_work(item, limit):
    ticks = []
    with pytest.raises(LimitError, match=limit):
        explore(drawn(item), "async", job=Job(on_progress=ticks.append))
    assert len(ticks) < 200


def test_a_chart_that_is_large_without_being_wide_is_refused_at_the_step_limit(monkeypatch):
    monkeypatch.setattr(limits, "MAX_STATES", 200_000)
    with pytest.raises(LimitError, match=r"100,000 steps .* --max-states above 200000"):
        explore(philosophers(6), "async", job=Job(max_states=200_000))


def test_many_options_are_not_taken_for_concurrency(monkeypatch):
    monkeypatch.setattr(exploration, "_STEPS_BEFORE_PROBING", 0)
    options = [fragment("opt", message("A", "B", f"m{n}")) for n in range(40)]
    assert explore(drawn(*options), "sync").traces == 2**40


def test_state_limit_and_cancelling():
    with pytest.raises(LimitError, match="more than 100 states"):
        explore(philosophers(), "async", job=Job(max_states=100))
    with pytest.raises(LimitError, match="5,000,000 states"):
        to_machine(wide(20), "async")
    job = Job()
    job.cancel()
    with pytest.raises(CancelledError):
        explore(figure1(), "async", job=job)


def test_naming_events():
    space = explore(figure1(), "async")
    for earlier in ("out(i,j,n)", " OUT( i, j, n )", "!n", "n"):
        assert space.select(Filter(before=((earlier, "?k"),))).count == 3
    with pytest.raises(InputError, match=r"did you mean 'out\(i,j,n\)'"):
        space.select(Filter(contains=("out(i,j,nn)",)))
    with pytest.raises(IndexError):
        space.select().at(10)


def test_explaining_a_causal_cycle():
    chart = drawn(into("B", "A", "y"), *message("A", "B", "x"), out("B", "A", "y"))
    assert why(chart) == [
        "A waits to receive y from B",
        "B waits to receive x from A",
        "causal cycle: A waits for B, which waits for A",
    ]


def test_explaining_overtaking():
    chart = drawn(out("A", "B", "slow"), *message("A", "B", "fast"), into("A", "B", "slow"))
    assert why(chart, "fifo") == [
        "B waits to receive fast from A, but slow is ahead of it",
        "slow from A to B is in transit",
        "fast from A to B is in transit",
    ]


def test_explaining_creation_and_ordering():
    chart = drawn(into("W", "A", "m"), Event(Act.CREATE, "A", "W"), out("W", "A", "m"))
    assert why(chart)[1:] == [
        "W waits to send m to A, but A must first create W",
        "causal cycle: A waits for W, which waits for A",
    ]
    p, q = action("A", "p", tag="p", before=("q",)), action("A", "q", tag="q", before=("p",))
    assert why(drawn(Coregion("A", (p, q))))[-1] == "causal cycle: A waits for itself"
    never = into("B", "A", "m", before=("q",))
    assert why(drawn(Coregion("A", (never, q)))) == [
        "A waits to receive m from B",
        "A waits to do q, but A must first receive m from B",
    ]


def found_races(chart, delivery, job=None):
    return races(chart, explore(chart, delivery), job)


def test_races_depend_on_the_delivery():
    one_sender = drawn(*message("A", "B", "x"), *message("A", "B", "y"))
    (race,) = found_races(one_sender, "async")
    assert race.text == "B expects x from A before y from A, but they can arrive in reverse"
    assert brief(race.trace) == "!x !y"
    assert found_races(one_sender, "fifo") == []
    two_senders = drawn(*message("A", "B", "x"), *message("C", "B", "y"))
    assert [brief(race.trace) for race in found_races(two_senders, "fifo")] == ["!y"]
    assert found_races(written(par(*two_senders.items)), "async") == []


def test_races_in_a_coregion_need_an_ordering():
    sends = out("A", "B", "x"), out("C", "B", "y")
    x, y = into("A", "B", "x"), into("C", "B", "y", tag="y")
    assert found_races(drawn(*sends, Coregion("B", (x, y))), "async") == []
    x = into("A", "B", "x", before=("y",))
    (race,) = found_races(drawn(*sends, Coregion("B", (y, x))), "async")
    assert (race.first, race.second) == (x, y)


def test_the_search_for_races_says_when_it_stops(monkeypatch):
    chart = drawn(*(event for n in range(20) for event in message("A", "B", f"m{n}")))
    job = Job()
    assert len(found_races(chart, "async", job)) == 50
    monkeypatch.setattr(race_detection, "MOST_STEPS", 5)
    assert len(found_races(chart, "async", job)) < 50
    assert len(job.warnings) == 2
