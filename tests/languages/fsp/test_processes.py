import pytest

from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind
from tests.languages.fsp.compiling import (
    alphabet,
    last_machine,
    program_of,
    size,
    steps,
    terminates,
)


@pytest.mark.parametrize(
    ("expression", "value"),
    [
        ("1+2*3", 7),
        ("-7/2", -3),
        ("-7%2", -1),
        ("7%-2", 1),
        ("010+0x10", 24),
        ("6^3", 5),
        ("1|2&2", 3),
        ("1<<2+1", 8),
        ("1<2==1", 1),
        ("1||0&&0", 1),
        ("!(-1)", 1),
        ("!2", 0),
        ("2147483647+1", -2147483648),
        ("#{a,b,a}", 2),
        ("@({a,b},1)", "b"),
        ("'x=='x", 1),
        ("'x!=1", 1),
    ],
)
def test_expressions(expression, value):
    assert alphabet(f"P = (v[{expression}] -> P).") == f"v.{value}"


@pytest.mark.parametrize(
    ("label", "actions"),
    [
        ("[1].a", "1.a"),
        ("a.1", "a.1"),
        ("a[-1..0]", "a.-1 a.0"),
        ("a[R]", "a.0 a.1"),
        ("a[i:R][i]", "a.0.0 a.1.1"),
        ("a[v:S].b[v]", "a.x.b.x a.y.b.y"),
        ("{a,b}.{c,{d}}", "a.c a.d b.c b.d"),
        ("S.go", "x.go y.go"),
        ("S[1]", "x.1 y.1"),
        ("go.S", "go.x go.y"),
        (r"{S\{x}}", "y"),
        (r"a.{b,c}\{b}", "a.c"),
        ("_a.whenever", "_a.whenever"),
    ],
)
def test_labels(label, actions):
    text = f"range R = 0..1 set S = {{x,y}} P = (z -> {label} -> P)."
    assert alphabet(text) == f"{actions} z"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("P = (a->STOP | b->Q | c->END | d->R), Q = STOP, R = END.", (3, 4)),
        ("P = (a->STOP | b->Q), Q = (when (0) c->P).", (3, 2)),
        ("P = ({a,b}->c->P).", (3, 4)),
        ("P = (a[0..1]->c->P).", (3, 4)),
        ("P = (a->P | a->P).", (1, 1)),
        ("P = (a->((b->P | c->P))).", (2, 3)),
        ("P = (when (-1) a->P).", (1, 1)),
        ("set S = {[0][1]} P = Q[0][1], Q[s:S] = (a->Q[s]).", (1, 1)),
        (r"P = (a->Q | b->Q), Q = (c->P)\{a,b}.", (2, 2)),
        (r"minimal P = (a->h->b->P)\{h}.", (2, 2)),
        ("minimal P = (a->STOP | b->END).", (3, 2)),
        ("deterministic P = (a->b->P | a->c->P).", (2, 3)),
    ],
)
def test_sizes(text, expected):
    assert size(text) == expected


def test_states_are_named_after_the_source():
    text = "COUNT = COUNT[0], COUNT[i:0..1] = (up -> show[i] -> COUNT[i+1] | when (i) off -> END)."
    assert steps(text) == {
        "COUNT[0] up COUNT[0].1",
        "COUNT[0].1 show.0 COUNT[1]",
        "COUNT[1] up COUNT[1].1",
        "COUNT[1].1 show.1 ERROR",
        "COUNT[1] off END",
    }


def test_a_local_process_may_be_indexed_by_a_label():
    assert steps("P = Q['x], Q[v:{x,y}] = ([v] -> Q['y]).") == {"Q[x] x Q[y]", "Q[y] y Q[y]"}


def test_unreachable_actions_are_in_the_alphabet_but_guarded_ones_are_not():
    machine = last_machine("P = (a->P | when (0) b->P), Q = (c->Q)+{d}.")
    assert (machine.state_count, machine.blocked) == (1, {"c", "d"})


def test_parameters_shadow_constants_which_may_come_later():
    assert alphabet("const N = 1 P(N=2) = (a[N][M] -> P). const M = N+4") == "a.2.5"


def test_a_range_declared_earlier_hides_a_parameter():
    assert alphabet("range N = 0..1 P(N=5) = (a[N] -> P).") == "a.0 a.1"
    assert alphabet("P(N=5) = (a[N] -> P). range N = 0..1") == "a.5"


def test_error_alone_is_a_silent_step():
    assert steps("P = ERROR.") == {"P tau ERROR"}


def test_if_without_else_stops():
    assert steps("P = (a[i:0..1] -> if i then P).") == {"P a.0 STOP", "P a.1 P"}


@pytest.mark.parametrize(
    ("suffix", "actions"),
    [
        ("/{n/a}", "ab b n.x n.y"),
        ("/{n/a, m/a.x}", "ab b m n.y"),
        ("/{b/ab, ab/b}", "a.x a.y ab b"),
        ("/{{m,n}/b}", "a.x a.y ab m n"),
        ("/{n[v:{x,y}]/a[v]}", "ab b n.x n.y"),
        ("/{forall [v:{x}] {[v]/a[v]}}", "a.y ab b x"),
        (r"\{a}", "ab b"),
        ("@{a,c}", "a.x a.y"),
        (r"+{c,d}/{e/c}\{d,a}", "ab b e"),
    ],
)
def test_relabelling_and_hiding_match_dotted_prefixes(suffix, actions):
    assert alphabet(f"P = (a.{{x,y}}->P | ab->b->P){suffix}.") == actions


def test_a_property_is_completed_over_its_final_alphabet():
    text = "property P = (a->END)+{b}/{c/b}."
    assert steps(text) == {"P a END", "P c ERROR", "END a ERROR", "END c ERROR"}
    assert last_machine(text).is_property
    assert not terminates(text)


def test_a_sequence_splices_in_fresh_copies():
    text = "A(N=0) = (a[N]->END)+{x}. P = A;A(1);Q, Q = (b->A;P)."
    assert steps(text) == {"P a.0 P.1", "P.1 a.1 Q", "Q b Q.1", "Q.1 a.0 P"}
    assert "x" in last_machine(text).blocked


def test_a_composite_or_an_empty_process_may_come_before_a_semicolon():
    assert size("A = (a->END). B = (b->END). Z = END. ||C = (A||B). P = Z;C;P.") == (3, 4)


def test_a_stray_reference_warns_each_time_it_is_asked_for():
    program = program_of("LAMP = (on -> LIT),\nLIT = (off -> LMP).\n||C = (LAMP).")
    for name in ["LAMP", "LAMP", "C", "C"]:
        job = Job()
        assert Kind.ERROR in program.machine(name, job).kinds
        assert job.warnings == [
            "lab.lts:2: LMP is not defined in LAMP, so it means ERROR; did you mean 'LAMP'?"
        ]


def test_indices_out_of_range_share_one_warning_at_the_first_of_them():
    job = Job()
    text = "P = P[0],\nP[i:0..2] = (up -> P[i+1]\n| down -> P[i-1]\n| slip -> Q)."
    last_machine(text, job)
    misspelt, routine = job.warnings
    assert misspelt.startswith("lab.lts:4: Q is not defined")
    assert routine == "lab.lts:2: P[3] and P[-1] are not defined in P, so they mean ERROR"


def test_another_process_is_not_a_local_one():
    job = Job()
    last_machine("Q = STOP. P = (a -> Q | b -> ERROR).", job)
    (warning,) = job.warnings
    assert "join the two definitions" in warning


def test_only_what_is_asked_for_is_compiled_and_only_once():
    program = program_of("P = (a->P). BROKEN = (a[1/0]->BROKEN).")
    assert program.machine("P", Job()) is program.machine("P", Job())


def test_long_chains_of_states_and_aliases_need_no_recursion():
    assert size("P = Q[0], Q[i:0..4999] = (a->b->Q[(i+1)%5000]).") == (10_000, 10_000)
    assert size("P = Q[0], Q[i:0..4999] = Q[i+1], Q[5000] = (a->P).") == (1, 1)
    assert size("P = (" + "a->" * 2000 + "P).") == (2000, 2000)
