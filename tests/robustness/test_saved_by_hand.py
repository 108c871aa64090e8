"""Files as editors, word processors and shells leave them: the same result, or the cause."""

from pathlib import Path

import pytest

from lotus_tui.formats import logs, trace_file
from lotus_tui.model.errors import InputError
from lotus_tui.model.job import Job
from lotus_tui.model.source import Source
from lotus_tui.plugins.files import load

CHART = "/* delivery: sync */\nmsc M;\nA: instance;\nA: action 'wrap it';\nendmsc;\n"
MERMAID = "sequenceDiagram\nalt a\nA->>B: m\nelse b\nB->>A: n\nend\n"
PLANTUML = "@startuml\nA -> B : m\nnote over A\nhm\nend note\nB -> A : n\n@enduml\n"
MSCGEN = 'msc {\nTill, B;\nTill -> B [label="m"];\n}\n'
TEXTS = {
    "m.aut": 'des (0, 1, 1)\n(0, "go", 0)\n',
    "m.tra": "1 1\n0 0 1\n",
    "m.msc": CHART,
    "m.pa": "out(a,b,m) . in(a,b,m)\n",
    "m.mmd": MERMAID,
    "m.puml": PLANTUML,
    "m.mscgen": MSCGEN,
}


def opened(name, text, encoding="utf-8"):
    """The last model, and the warnings."""
    Path(name).write_bytes(text.encode(encoding))
    return load(name, job=(job := Job())).models[-1], "\n".join(job.warnings)


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
class TestUtf16NamesTheFlag:
    @pytest.mark.parametrize("name", TEXTS)
    def test_in_a_model(self, name, encoding):
        with pytest.raises(InputError, match=f":1:1: .*--encoding {encoding}$"):
            opened(name, TEXTS[name], encoding)

    @pytest.mark.parametrize("read", [logs.read, trace_file.read])
    def test_in_traces(self, read, encoding):
        with pytest.raises(InputError, match=f":1:1: .*--encoding {encoding}$"):
            read(Source("t.csv", "coin, tea\n".encode(encoding)))


def test_a_delivery_may_have_non_breaking_spaces():
    assert opened("m.msc", CHART.replace(" ", "\xa0"))[0].delivery == "sync"


def test_an_action_may_have_curly_quotes():
    chart, _ = opened("m.msc", CHART.replace("'wrap it'", "\u2018wrap it\u2019"))
    assert [event.name for event in chart.events] == ["wrap it"]


@pytest.mark.parametrize("name", ["m.mmd", "m.puml"])
def test_unseen_characters_at_the_edges_of_lines_are_nothing(name):
    chart, warnings = opened(name, TEXTS[name].replace("\n", "\u200b\n\ufeff"))
    assert (chart.items, warnings) == (opened(name, TEXTS[name])[0].items, "")


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("m.aut", TEXTS["m.aut"].replace('"', "'"), "the quotes of 'go' are read as part of it"),
        ("m.puml", PLANTUML.replace("B -> A", "/' B -> A"), "there is no @enduml"),
        ("m.mscgen", MSCGEN.replace("Till ->", "till ->"), ":3: 'till' is not declared"),
        ("m.mmd", MERMAID + "accDescr { open\nA->>B: last\n", ":7: skipped 'accDescr { open'"),
        ("m.mmd", MERMAID + "what\n" * 1050, "m.mmd: skipped 1,000 more"),
        ("m.mmd", MERMAID + "a-x" * 20_000 + "<", ":7: skipped 'a-xa-x"),
    ],
    ids=["quotes", "comment", "entity", "description", "many", "long"],
)
def test_a_likely_slip_is_told(name, text, said):
    assert said in opened(name, text)[1]


def test_a_directive_that_is_never_closed_hides_only_its_line():
    chart, _ = opened("m.mmd", MERMAID + "%%{ open\nA->>B: last\n")
    assert chart.messages[-1] == ("A", "B", "last")


@pytest.mark.parametrize(
    ("name", "text", "said"),
    [
        ("m.mscgen", MSCGEN.replace('"m"', "\u201cm\u201d"), ":3:18: .*straight"),
        ("m.msc", CHART.replace("msc M", "msc \u2018M\u2019"), ":2:5: .*straight"),
        ("m.pa", "# mine\n" + TEXTS["m.pa"], ":1:1: a comment is written"),
        ("m.xmi", "<?xml version=\u201c1.0\u201d?>\n<XMI/>", ":1:15: this is not well-formed"),
    ],
)
def test_a_refusal_names_the_cause(name, text, said):
    with pytest.raises(InputError, match=said):
        opened(name, text)
