"""JFLAP's finite automata."""

from __future__ import annotations

import math
from contextlib import suppress

from lotus_tui.formats.state_diagrams.builder import (
    UNLABELLED,
    Label,
    MachineBuilder,
    Vertex,
)
from lotus_tui.formats.xml_document import NO_ENTITIES, Address, Document, Element
from lotus_tui.model.machine import Kind
from lotus_tui.model.project import Project
from lotus_tui.model.source import Source

_OTHER_TYPES = {
    "pda": "a pushdown automaton",
    "turing": "a Turing machine",
    "turingbb": "a Turing machine",
    "mealy": "a Mealy machine",
    "moore": "a Moore machine",
    "grammar": "a grammar",
    "re": "a regular expression",
    "lsystem": "an L-system",
}


def read(source: Source) -> Project:
    document = Document(source, "a JFLAP file", "structure")
    if document.entities():
        raise document.doctype_error(NO_ENTITIES)
    found = [(each, line) for each, line, _ in document.parse_with_lines("state", "transition")]
    _check_type(document)
    builder, states = MachineBuilder(source), dict[str, Vertex]()
    for element, line in source.each(found):
        if element.tag == "state":
            key = (element.get("id") or "").strip()
            if not key or key in states:
                raise source.error("each state needs an id of its own", line, 1)
            states[key] = _state(builder, element, key, line)
    for element, line in source.each(found):
        if element.tag == "transition":
            start, end = (_end(source, states, element, tag, line) for tag in ("from", "to"))
            builder.connect(start, Label(element.findtext("read") or ""), end, line)
    return Project(source.stem, (builder.machine(),))


def _check_type(document: Document) -> None:
    root = document.root
    kind = (root.findtext("type") or "").strip().lower()
    if root.tag != "structure" or not kind:
        message = "a JFLAP file begins with <structure> and a <type>"
        raise document.error(message, Address.of(root))
    if kind != "fa":
        what = _OTHER_TYPES.get(kind, f"of the type {kind[:40]!r}")
        message = f"this JFLAP file is {what}; only a finite automaton can be read"
        raise document.error(message, Address(("structure", "type")))


def _state(builder: MachineBuilder, element: Element, key: str, line: int) -> Vertex:
    state = builder.add(element.get("name") or f"q{key}", line)
    if element.find("final") is not None:
        state.kind = Kind.FINAL
    if element.find("initial") is not None:
        builder.connect(builder.start(None, line), UNLABELLED, state, line)
    with suppress(ValueError):
        x, y = (float(element.findtext(axis) or "") for axis in "xy")
        state.position = (x, y) if math.isfinite(x + y) else None
    return state


def _end(
    source: Source, states: dict[str, Vertex], transition: Element, tag: str, line: int
) -> Vertex:
    key = (transition.findtext(tag) or "").strip()
    if key not in states:
        raise source.error(f"<{tag}> must hold the id of a state, and none has {key!r}", line, 1)
    return states[key]
