"""Every reader reports as it goes, and stops when asked to."""

import gzip

import pytest

from lotus_tui.formats import logs
from lotus_tui.model.errors import CancelledError
from lotus_tui.model.job import Job
from lotus_tui.model.source import Source
from lotus_tui.plugins.files import reader_for

N = 20_000
EVENT = '<event><string key="concept:name" value="a"/></event>'
MODELS = {
    "m.aut": f"des (0, {N}, 1)\n" + '(0, "go", 0)\n' * N,
    "m.tra": f"1 {N}\n" + "0 0 0.1\n" * N,
    "m.msc": "msc M;\nA: instance;\n" + "A: action 'a';\n" * N + "endmsc;",
    "m.pa": " . ".join(["stop(a)"] * N),
    "m.lts": "P = (" + "a -> P | " * N + "b -> P).",
    "m.mmd": "sequenceDiagram\n" + "A->>B: m\n" * N,
    "m.puml": "@startuml\n" + "A -> B : m\n" * N + "@enduml",
    "s.mmd": "stateDiagram-v2\n" + "A --> B : m\n" * N,
    "s.puml": "@startuml\n[*] --> A\n" + "A --> B : m\n" * N + "@enduml",
    "s.dot": "digraph {" + "a -> b;" * N + "}",
    "s.csv": "from,action,to\n" + "a,m,b\n" * N,
    "s.md": "```dot\ndigraph {" + "a -> b;" * N + "}\n```",
    "m.mscgen": "msc {" + "a -> b;" * N + "}",
    "m.xmi": "<XMI>" + "<Class/>" * N + "</XMI>",
}
LOGS = {
    "lines.csv": b"order, pay\n" * N,
    "table.csv": b"case,activity,time\n" + b'1,"pay",3\n' * N,
    "log.xes": f"<log><trace>{EVENT * N}</trace></log>".encode(),
    "lines.csv.gz": gzip.compress(b"order, pay\n" * N),
}


@pytest.mark.parametrize("name", [*MODELS, *LOGS])
def test_reading_stops_part_way(name):
    def cancel_once_begun(progress):
        if progress.endswith("%") and not progress.endswith(" 0%"):
            job.cancel()

    job = Job(on_progress=cancel_once_begun)
    source = Source(name, LOGS.get(name) or MODELS[name].encode(), job=job)
    read = logs.read if name in LOGS else reader_for(source).read
    with pytest.raises(CancelledError):
        read(source)
