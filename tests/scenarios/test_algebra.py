import pytest

from lotus_tui.model.chart import Coregion
from lotus_tui.model.errors import InputError, LimitError
from lotus_tui.scenarios import expansion, explore, term_text, terms, whole_term
from tests.scenarios import reference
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
    seq,
    wide,
    written,
)

a, b, c, d = (action("A", name) for name in "abcd")

N_SHAPED = Coregion(
    "A",
    (
        action("A", "a", before=("c",)),
        action("A", "b", before=("c", "d")),
        action("A", "c", tag="c"),
        action("A", "d", tag="d"),
    ),
)


def brief(term):
    text = term_text(term)
    for event in (a, b, c, d):
        text = text.replace(event.label, event.name)
    return text


@pytest.mark.parametrize(
    ("term", "text"),
    [
        (alt(par(seq(a, b), c), d), "a.b || c + d"),
        (seq(par(alt(a, b), c), d), "((a + b) || c).d"),
        (seq(a, seq(b, par(c)), alt(d, seq())), "a.b.c.(d + empty)"),
    ],
)
def test_text_has_the_fewest_brackets(term, text):
    assert brief(term) == text


def test_the_terms_of_figure_1():
    assert [(name, term_text(term)) for name, term in terms(figure1())] == [
        ("i", "out(i,j,k).(in(j,i,m) || out(i,j,n)).in(j,i,l)"),
        ("j", "in(i,j,k).out(j,i,m).in(i,j,n).out(j,i,l)"),
    ]


def test_terms_of_loops_and_of_a_term():
    loop = drawn(fragment("loop", [a], least=1, most=None), b)
    assert brief(terms(loop, loops=3)[0][1]) == "a.(a.(a + empty) + empty).b"
    with pytest.raises(LimitError, match="optional rounds"):
        terms(loop, loops=1000)
    mixed = written(seq(a, action("B", "x"), b))
    assert [brief(term) for _, term in terms(mixed)] == ["a.b", "action(B,x)"]


def test_ordering_that_is_not_series_parallel():
    ((_, term),) = terms(drawn(N_SHAPED))
    assert reference.traces(written(term), "async") == reference.traces(drawn(N_SHAPED), "async")
    with pytest.raises(InputError, match="general ordering"):
        whole_term(drawn(N_SHAPED))


def test_a_shared_choice_stays_one_choice():
    chart = drawn(fragment("alt", message("A", "B", "x"), message("B", "A", "y")))
    assert term_text(whole_term(chart)) == "out(A,B,x) || in(A,B,x) + in(B,A,y) || out(B,A,y)"


def test_no_term_tells_ids_apart():
    chart = drawn(out("A", "B", "m", id="1"), *message("A", "B", "m"), into("A", "B", "m", id="1"))
    with pytest.raises(InputError, match="tells apart"):
        whole_term(chart)


def test_expansion_factors_beginnings_and_endings():
    term = alt(seq(a, b, d, a), seq(a, c, d, a), seq(a, d, b, a))
    assert brief(expansion(explore(written(term), "async"))) == "a.((b + c).d + d.b).a"
    stuck = written(alt(seq(a, into("B", "A", "m")), b))
    assert brief(expansion(explore(stuck, "async"))) == "a.delta + b"


def test_expansion_is_none_when_too_large():
    assert expansion(explore(wide(20), "async")) is None
    assert expansion(explore(philosophers(), "async")) is None
    assert expansion(explore(figure1(), "async"), most_events=25) is None
