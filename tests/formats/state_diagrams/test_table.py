from pathlib import Path

import pytest

from tests.formats.state_diagrams.reading import (
    initial,
    machine_in,
    refusal,
    steps,
)

DOOR = ["shut -push-> open", "open -tau-> shut"]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("source,action,target\nshut,push,open\nopen,,shut\n", None),
        ("My door;;\n\nFrom ; To ; Event\nshut; open; push\n;;\nopen;shut;\n", None),
        ("Estado atual\tAção\tPróximo estado\nshut\tpush\topen\nopen\t\tshut", None),
        ("from,on,to,who\nshut,push,open,me\nfrom,on,to,who\nopen,,shut\n", "not read: who"),
        ("from,to,verb\nshut,open,push\nopen,shut,\n", "'verb' is taken for the actions"),
        ("shut,push,open\nopen,,shut\n", "there is no header"),
        ("van,actie,naar\nshut,push,open\nopen,,shut\n", "taken for a header"),
    ],
)
def test_a_table_as_people_save_it(text, note):
    machine, warnings = machine_in("t.csv", text)
    assert (steps(machine), initial(machine)) == (DOOR, "shut")
    assert note in warnings[0] if note else not warnings


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from;event;to;guard;prob\na;go;b;x > 1;0,25", "a -[x > 1] go 0.25-> b"),
        ("state,event,action,next state\na,go,x++,b", "a -go / x++-> b"),
        ("a,go,b,25%", "a -go 0.25-> b"),
        ("start,go,end\nend,go,start", "start -go-> end"),
    ],
)
def test_further_columns(text, expected):
    assert steps(machine_in("t.csv", text)[0])[0] == expected


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("from,action,to\na,go,b\nTotal: 1\n", 3, "no target"),
        ("from,action,to\na,go,b\n,stop,a\n", 3, "no source"),
        ("from,action,to,prob\na,go,b,0,5\n", 2, "more than 4 cells"),
        ("from,action,to,prob\na,go,b,85\n", 2, "not a probability"),
        ("case,activity,time\n1,go,3\n", 1, "log of events"),
        ("a,b,go\nb,a,stop\n", 1, "not clear"),
        ("order, pay, ship\norder, cancel\n", 1, "not clear"),
        ("", 1, "no table"),
    ],
)
def test_what_is_no_table_of_transitions_is_refused(text, line, words):
    error = refusal("t.csv", text)
    assert (error.line, words in error.message) == (line, True), error


@pytest.mark.parametrize("slip", ["OPEN", "open.", "ｏｐｅｎ"])
def test_states_that_look_alike_are_pointed_out(slip):
    _, warnings = machine_in("t.csv", f"from,action,to\nshut,push,open\n{slip},pull,shut\n")
    assert warnings == [f"t.csv:3: {slip!r} and 'open' look alike, but are two states"]


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("t.csv", "from,action,to\nshut,push,open\n\x1b[32mopen,pull,shut\x1b[0m\n"),
        ("t.mmd", "stateDiagram-v2\n[*] --> open\n\x1b[32mopen --> shut\x1b[0m\n"),
    ],
)
def test_colour_codes_in_a_states_name_are_pointed_out(file, text):
    (warning,) = machine_in(file, text)[1]
    assert warning.startswith(f"{file}:3: ") and "colour code" in warning


def test_a_log_is_never_replaced_by_the_table_learnt_from_it(lotus):
    Path("log.csv").write_text("a, b\n")
    assert lotus("learn", "log.csv", "-o", "log.csv").status == 2
    assert Path("log.csv").read_text() == "a, b\n"
