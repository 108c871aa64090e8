"""A machine as Mermaid's `stateDiagram-v2`."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from lotus_tui.formats import palette
from lotus_tui.formats.state_diagrams.uml_text import MARK_OF, MARKER, Escaping, UmlText
from lotus_tui.model.errors import LimitError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind, Machine
from lotus_tui.model.text import printable

_DEFAULT_MAX_TEXT = 50_000
_MOST_DRAWN = 2000
_SPECIAL = re.compile(
    r"""
    [^\w ,()=/?!'".+\-<>&|*@\[\]]           # Mermaid, Markdown, HTML or KaTeX might act on it
    | <(?![ =]) | &(?!&?\ ) | (?<=--)>      # a tag, an entity, an arrow
    | (?<![^\W_])_ | _(?![^\W_])            # emphasis, unless within a word
    | (?<!\ )\* | \*(?!\ )                  # emphasis, unless it multiplies
    | (?<=\d)[.)](?!\S) | ^[-+>]            # a list or a quotation
    | (?<=www)\. | (?<=\])[(\[] | \[(?=\[)  # a link; [[fork]]
    | (?<=(?i:direction))\                  # a keyword, even between quotes
    | ^\  | \ (?=\ |$) | [^\S ]             # blanks that would be trimmed
    """,
    re.VERBOSE,
)
_ESCAPING = Escaping(_SPECIAL, "#{};".format)
_STROKES = {Kind.FINAL: "stroke-width:4px", Kind.ERROR: "stroke-dasharray:6 3"}


def diagram(machine: Machine, job: Job) -> str:
    if max(machine.state_count, machine.transition_count) > _MOST_DRAWN:
        raise LimitError(
            f"{machine.name} has more than {_MOST_DRAWN:,} states or transitions, which is the "
            "limit for Mermaid; export it as .dot"
        )
    uml = UmlText(machine, _ESCAPING, job)
    lines = ["direction LR", *uml.declarations(lambda *_: ""), *uml.arrows()]
    lines += _styles(machine, uml.ids)
    # A JSON string is a YAML string too. A directive would be obeyed even in there.
    title = json.dumps(printable(machine.name), ensure_ascii=False).replace("%", r"\u0025")
    text = f"---\ntitle: {title}\n---\nstateDiagram-v2\n" + "".join(f"  {x}\n" for x in lines)
    loops = machine.source[machine.source == machine.target].tolist()
    if len(set(loops)) < len(loops):
        job.warn("Mermaid draws only the last of several loops on one state; .puml shows them all")
    if len(text) > _DEFAULT_MAX_TEXT:
        job.warn(
            f"Mermaid draws at most {_DEFAULT_MAX_TEXT:,} characters unless its maxTextSize is "
            f"raised; .dot suits {machine.name} better"
        )
    return text


def _styles(machine: Machine, ids: list[str]) -> Iterator[str]:
    states = [(key, each) for key, each in zip(ids, machine.states, strict=True) if key != MARKER]
    for kind, mark in MARK_OF.items():
        if marked := [key for key, state in states if state.kind is kind]:
            yield f"classDef {mark} fill:{palette.KIND_FILLS[kind]},color:black,{_STROKES[kind]}"
            yield f"class {','.join(marked)} {mark}"
    for key, state in states:
        if paint := palette.own_paint(state.look.colour):
            yield f"style {key} fill:{paint.fill},color:{paint.ink}"
