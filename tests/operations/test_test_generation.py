import json
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest

from lotus_tui import Machine, Project, State, Tone, Transition, draw, load, perform
from lotus_tui.analysis.testing import CRITERIA

SYSTEM = ("example:messages", "-m", "System")
AWKWARD = ['"""\nimport os', "=1+1", "a|<b>*", "it's \\"]


def chain(actions, name="M"):
    states = [State(f"{name}{at}") for at in range(len(actions) + 1)]
    steps = [Transition(at, action, at + 1) for at, action in enumerate(actions)]
    return Machine.build(name, states, steps)


def result_of(machine, **options):
    return perform("tests", Project("P", (machine,)), **options)


def written(machine, extension):
    return "".join(result_of(machine).files[extension]())


@pytest.mark.parametrize(
    ("cover", "count"),
    [("states", 2), ("transitions", 2), ("loop-free", 2), ("one-loop", 3), ("paths", 8)],
)
def test_counts_under_both_spellings(lotus, cover, count):
    data = lotus("tests", *SYSTEM, "--cover", cover, "--json").json
    assert len(data["tests"]) == count
    assert lotus("tests", *SYSTEM, "--cover", f"all-{cover}", "--json").json == data


def test_coverage_is_counted_after_selection(lotus):
    outcome = lotus("tests", "example:channel", "--purpose", "*,ack", "--json", "-o", "out.json")
    assert outcome.status == 0
    data = json.loads(Path("out.json").read_text())
    assert data.items() <= outcome.json.items()
    assert (data["tests"], data["probabilities"]) == ([["send", "arrive", "ack"]], [0.9])
    assert (data["covered"], data["total"], data["steps"], data["seed"]) == (3, 6, 3, None)
    assert "lost -retry-> sending" in data["uncovered"]


def test_findings_are_a_heading_then_tests_then_gaps():
    heading, test, *gaps = perform("tests", load("example:channel"), cover="shortest").findings
    assert heading.text == "Channel: 1 test, 3 steps, covering 3 of 6 transitions"
    assert test.text == "1. send, arrive, ack  (3 steps, p = 0.9)"
    assert test.run.trace == ["send", "arrive", "ack"]
    assert [gap.tone for gap in gaps] == [Tone.WARNING] * 3


def test_a_long_list_is_cut_short():
    result = perform("tests", load("example:channel"), cover="random", n=1005, seed=1)
    assert sum(finding.run is not None for finding in result.findings) == 1000
    assert result.findings[1001].text.startswith("and 5 more tests")
    assert len(result.data["tests"]) == 1005


def test_the_printed_seed_repeats_the_suite(lotus):
    first = lotus("tests", *SYSTEM, "--cover", "random").out
    seed = first.split("seed ")[1].split()[0]
    assert lotus("tests", *SYSTEM, "--cover", "random", "--seed", seed).out == first


@pytest.mark.parametrize("cover", CRITERIA[:-1])
def test_a_machine_that_can_do_nothing(cover):
    assert result_of(chain([]), cover=cover).data["steps"] == 0


def test_what_cannot_be_reached_is_listed():
    machine = draw(draw(Machine.build("M"), "a -x-> b -y-> a"), "c -z-> a")
    texts = [finding.text for finding in result_of(machine).findings]
    assert texts[1:] == ["1. x, y  (2 steps)", "unreachable: transition c -z-> a"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--purpose *,logot", "did you mean 'logout'?"),
        ("--purpose login,,send", "empty step"),
        ("--purpose login&KEEP", "&ACCEPT or &REJECT"),
        ("--cover statistical", "needs probabilities"),
        ("--select most-probable", "needs probabilities"),
        ("--select most-probable --keep 1.5", "not a number of tests"),
        ("--select similarity --keep 150", "not a percentage"),
        ("--select min-probability --keep 15", "not a probability"),
        ("--keep 5", "goes with --select"),
        ("--bound 5", "does not go with"),
        ("--cover paths --bound 0", "--bound must be"),
        ("--cover random -n 0", "-n must be"),
    ],
)
def test_refusals(lotus, words, message):
    outcome = lotus("tests", *SYSTEM, *words.split())
    assert outcome.status == 2
    assert message in outcome.err


def test_the_csv_replays_and_holds_no_formula(lotus):
    lotus("tests", *SYSTEM, "--cover", "paths", "-o", "suite.csv")
    assert len(Path("suite.csv").read_text().splitlines()) == 8
    assert lotus("replay", "example:messages", "suite.csv", "-m", "System").status == 0
    assert written(chain(["=1+1", "@x"]), ".csv") == "'=1+1, '@x\n"


def test_markdown_escapes_text():
    rows = written(chain(AWKWARD), ".md").splitlines()[-4:]
    assert rows[0] == r'| 1 |  | """\\nimport os | state M1 |'
    assert rows[2] == r"| 3 |  | a\|\<b\>\* | state M3 |"


def test_markdown_follows_the_markers():
    actions = [
        "Passos",
        "a",
        "b",
        "Resultados Esperados",
        "c",
        "Condicoes Iniciais",
        "ok",
        "Passos",
        "d",
    ]
    rows = written(chain(actions), ".md").splitlines()[-3:]
    assert rows == ["|---|---|---|---|", "| 1 |  | a<br>b | c |", "| 2 | ok | d |  |"]


def test_the_pytest_file_skips_until_it_is_filled_in():
    machine = chain(AWKWARD, name="'''\"\"\"\n")
    text = written(machine, ".py")
    expected = list(zip(AWKWARD, (b.name for _, b in pairwise(machine.states)), strict=True))
    half = text.replace('pytest.skip("fill in system()")', f"return {expected!r}")
    filled = half.replace(
        'pytest.skip("fill in step()")', "assert system.pop(0) == (action, reaches)"
    )
    for name, content in [("blank", text), ("half", half), ("filled", filled)]:
        Path(f"test_{name}.py").write_text(content, "utf-8")
    command = [sys.executable, "-m", "pytest", "-q"]
    outcome = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
    assert "1 passed, 2 skipped" in outcome.stdout
