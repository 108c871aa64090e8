import random
import re

import pytest

from lotus_tui.model.errors import LimitError, LotusError
from lotus_tui.model.job import Job
from tests.formats.fsp.compiling import compile_all, program_of, refusal


@pytest.mark.parametrize(
    ("marked", "words"),
    [
        ("P = (a -> P)§", "the text ends here; expected ',', '.'"),
        ("P = (a -> P)\n§Q = STOP.", "end the line above with '.'"),
        ("P = (a -> P),\n§||C = P.", "not '||'; a process ends in '.'"),
        ("P = (a -> b§).", "a branch ends in a process"),
        ("P = (a -> stop§).", "capitals"),
        ("P = (a -> P §b -> P).", "'|' missing"),
        ("P = (a -> P |§| b -> P).", "single '|'"),
        ("P = (a -> P) §| (b -> P).", "a whole choice"),
        ("P = (a -> P(1)§).", "takes indices"),
        ("P = §a -> P.", "in parentheses"),
        ("P = (when (1 §= 1) a -> P).", "compare with '=='"),
        ("P = STOP.\nQ§[i:0..1] = STOP.", "only a local process"),
        ("§p = STOP.", "upper-case"),
        ("§cosnt N = 1", "did you mean 'const'?"),
        ("const N = 1§;", "'const' does not end in ';'"),
        ("set S = {a}§. // all\nP = STOP.", "'set' does not end in '.'"),
        ("||C = P §|| Q.", "parts in parentheses"),
        ("C = (P §|| Q).", "||NAME"),
        ("assert A = a || §b", "in parentheses"),
        ("assert A = []§", "expected a formula"),
        ("P = STOP. §/* open", "never closed"),
        ("§ltl_property A = []a", "write assert"),
        ("P = (§tau -> P).", "silent action"),
        ("P = (a -> §target -> P).", "reserved"),
        ("P = (a[§09] -> P).", "octal"),
        ("P = (when (0 && 1§/0) a -> P).", "divides by zero"),
        ("P = (a[§2..1] -> P).", "2..1 is empty"),
        ("P = (a['x §+ 1] -> P).", "needs a number"),
        ("P = ({a[i:0..1]} -> b[§i] -> P).", "no variable i"),
        ("const MAX = 1 P = (a[§MAXX] -> P).", "did you mean 'MAX'?"),
        ("const N = §N", "in terms of itself"),
        ("set S = {§S} P = (S -> P).", "in terms of itself"),
        ("P = STOP.\n§P = END.", "already defined, on line 1"),
        ("P = Q[0], Q[0..1] = STOP, §Q[1] = END.", "Q[1] is already defined"),
        ("§P = Q, Q = P.", "without any action"),
        ("LAMP = STOP. ||C = (§LMP).", "did you mean 'LAMP'?"),
        ("P = §Q;END.", "no process Q"),
        ("Q = STOP. P = §Q;END.", "never reaches END"),
        ("P(A=1, B=2) = STOP. ||C = §P(1).", "give all or none"),
        ("||C = (§C).", "made from itself"),
        ("||§C = if 0 then C.", "holds no process"),
        ("property §P = (a -> P | a -> STOP).", "deterministic"),
        (r"property §P = (a -> P)\{a}.", "hidden action"),
        ("constraint K = []a ||C = (§K).", "constraint cannot be used"),
        ("assert A = a ||C = (§A).", "no process A"),
        ("fluent §F = <a, {a,b}> assert A = F", "both start and end"),
        ("fluent LIT = <a, b> assert A = []§LITE", "did you mean 'LIT'?"),
        ("assert A = !§A", "in terms of itself"),
    ],
)
def test_a_mistake_is_located_and_explained(marked, words):
    text = marked.replace("§", "")
    above = marked[: marked.index("§")].split("\n")
    fault = refusal(text)
    assert words in fault.message
    assert (fault.file, fault.line, fault.column) == ("lab.lts", len(above), len(above[-1]) + 1)
    assert fault.source_line == text.split("\n")[len(above) - 1]


@pytest.mark.parametrize(
    "text",
    [
        "P = (a[0..2000000000] -> P).",
        "P = STOP, Q[0..999][0..999][0..999] = STOP.",
        "P = (a[0..999] -> b[0..999] -> c[0..999] -> P).",
        "P = Q[0], Q[i:0..999999] = (a -> b -> c -> d -> e -> f -> Q[i+1]).",
        "P(N=1) = P(N+1);END.",
        "P = STOP. ||C(N=1) = (P || C(N+1)).",
        "P = STOP. ||C = forall [i:0..9999] P.",
        "assert A = " + "!" * 200 + "a",
    ],
)
def test_too_much_is_refused(text):
    fault = refusal(text)
    assert isinstance(fault, LimitError)
    assert fault.line == 1


def test_deep_nesting_is_refused():
    assert "nested too deeply" in refusal("P = " + "(a->" * 1500 + "P" + ")" * 1500 + ".").message


def test_the_state_limit_also_holds_for_a_machine_compiled_before():
    program = program_of("P = (a -> b -> c -> P).")
    assert program.machine("P", Job(max_states=3)).state_count == 3
    with pytest.raises(LimitError, match="state limit"):
        program.machine("P", Job(max_states=2))


SAMPLE = r"""
const N = 2 range R = 0..N set S = {u, v.w}
STEP(K=1) = (go[K] -> END).
P = Q[0], Q[i:R] = (when (i<N) up[j:S] -> Q[i+1] | at[i%2] -> if i==1 then STEP(i);P else STOP)
    +{x}/{y/x}\{at}.
property SAFE = (go[1] -> y -> SAFE).
minimal ||C(M=1) = (forall [i:0..M] p[i]:P || S::SAFE)/{z/p[0].y} << {z} @ {p}.
progress G[i:R] = if {y} then {go[i]}
fluent F = <y, S> initially 1
assert A = [](F -> exists [i:R] (X go[i] U !F))
"""


def test_damaged_programs_give_machines_or_located_errors():
    chance = random.Random(1)
    words = re.findall(r"\w+|->|\|\||\.\.|::|<<|\S", SAMPLE)
    original = re.findall(r"\w+|->|\|\||\.\.|::|<<|\s+|\S", SAMPLE)
    compiled = 0
    for _ in range(250):
        damaged = list(original)
        at = chance.randrange(len(damaged))
        alike = [word for word in words if word.isalnum() == damaged[at].isalnum()]
        damaged[at] = chance.choice(["", chance.choice(words), chance.choice(alike), "{}"])
        try:
            machines = compile_all("".join(damaged), Job(max_states=2000))
        except LotusError as fault:
            assert None not in (fault.line, fault.column, fault.source_line), "".join(damaged)
        else:
            compiled += 1
            assert all(len(set(each.names)) == each.state_count for each in machines)
    assert 20 < compiled < 230
