from dataclasses import replace

import pytest

from lotus_tui.formats import algebra
from lotus_tui.model.chart import Act, Compound, Event
from lotus_tui.model.errors import InputError, LimitError
from tests.formats.charts import TALK, body, chart, meaning, term
from tests.formats.samples import read, written


def test_names_local_events_and_the_delivery():
    talk = term(TALK)
    assert (talk.name, talk.notation, talk.delivery) == ("sample", "algebra", "sync")
    assert talk.instances == ("Left Side", "b")
    assert [(event.label, event.line, event.is_paired) for event in talk.events] == [
        ("out(Left Side,b,hello there)", 2, True),
        ("action(Left Side,think, twice (or more))", 3, False),
        ("in(env,Left Side,go)", 3, False),
        ("in(Left Side,b,hello there)", 4, True),
        ("out(b,lost,x)", 4, False),
        ("starttimer(b,T)", 4, False),
        ("stop(b)", 4, False),
    ]


def test_a_sequence_binds_tightest_and_a_choice_least():
    a, b, c, d = (Event(Act.STOP, name) for name in "abcd")
    expected = Compound("+", (a, Compound("||", (b, Compound(".", (c, d))))))
    assert term("stop(a) + stop(b) || stop(c) . stop(d)").term == expected


def test_line_ends_a_byte_order_mark_and_the_case_of_keywords_make_no_difference():
    loud = TALK.replace("λ", "LAMBDA").replace("out(", "OUT (").replace("env", "ENV")
    assert meaning(term("\ufeff" + loud.replace("\n", "\r\n"))) == meaning(term(TALK))


@pytest.mark.parametrize(
    ("text", "place", "said"),
    [
        ("stop(a) .\n (stop(b) + stop(c)", "2:2", "never closed"),
        ("stop(a)) . stop(b)", "1:8", "closes nothing"),
        ("(out(a,b,m . in(a,b,m)))", "1:5", "before the next event"),
        ("out(a,b)", "1:1", "out(sender,receiver,message)"),
        ("out(a,,m)", "1:7", "a name"),
        ("out(env,a,m)", "1:1", "environment"),
        ("ot(a,b,m)", "1:1", "did you mean 'out'"),
        ("stop(a) stop(b)", "1:9", "'||'"),
        ("stop(a) | stop(b)", "1:9", "two bars"),
        ("stop(a) +\n", "1:10", "ends here"),
    ],
)
def test_a_mistake_is_placed_and_explained(text, place, said):
    with pytest.raises(InputError) as caught:
        term(text)
    assert str(caught.value).startswith(f"sample:{place}: ") and said in caught.value.message


def test_the_empty_process_and_deadlock():
    assert term("ε || delta").term == Compound("||", (Compound(".", ()), Compound("+", ())))


def test_an_inner_lambda_is_not_passed_over_in_silence():
    assert "whole term" in read(algebra, "lambda(stop(a)) || stop(b)")[1][0]


def test_the_limit_on_brackets():
    with pytest.raises(LimitError, match="60"):
        term("(" * 100_000)


def test_a_term_is_written_as_typed_or_else_from_its_parts():
    assert written(algebra, term(TALK)) == TALK
    assert meaning(term(written(algebra, replace(term(TALK), text="")))) == meaning(term(TALK))


def test_a_drawn_chart_is_written_as_its_term():
    text = written(algebra, chart(body("A: out m to B; action 'x'; B: in m from A;")))
    assert term(text).term == term("out(A,B,m) . action(A,x) || in(A,B,m)").term


def test_a_name_that_would_be_misread_is_refused():
    with pytest.raises(InputError, match="cannot hold"):
        written(algebra, chart(body("A: out 'a,b' to env;")))
