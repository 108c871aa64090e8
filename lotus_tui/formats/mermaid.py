"""Mermaid, a machine as a flowchart: unlike its state diagram, that can quote any text."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from lotus_tui.formats import palette
from lotus_tui.formats.chart_export import mermaid as sequence_diagram
from lotus_tui.formats.nesting import Contents
from lotus_tui.model.errors import LimitError
from lotus_tui.model.machine import Kind, Machine
from lotus_tui.model.project import Project
from lotus_tui.model.source import Output
from lotus_tui.model.text import printable

_SHAPES = {Kind.PLAIN: ("([", "])"), Kind.FINAL: ("(((", ")))"), Kind.ERROR: ("{{", "}}")}
_DEFAULT_MAX_EDGES = 500
_NOT_PLAIN = re.compile(
    r"""
    [^\w ,()=/?!'.]             # Mermaid, Markdown, HTML or KaTeX might act on it
    | (?<![^\W_])_ | _(?![^\W_])  # emphasis, unless within a word
    | (?<=\d)[.)](?!\S)         # a numbered list
    | (?<=www)\.                # a link
    | (?<=direction)\  | ^\     # a keyword even between quotes; a code block
    """,
    re.VERBOSE,
)
_MOST_DRAWN = 2000


def write(project: Project, output: Output) -> Iterator[str]:
    (machine,) = project.models
    if not isinstance(machine, Machine):
        yield from sequence_diagram.write(project, output)
        return
    if max(machine.state_count, machine.transition_count) > _MOST_DRAWN:
        raise LimitError(
            f"{machine.name} has more than {_MOST_DRAWN:,} states or transitions, which is the "
            "limit for Mermaid; export it as .dot"
        )
    if machine.transition_count >= _DEFAULT_MAX_EDGES:
        output.job.warn(
            f"Mermaid draws at most {_DEFAULT_MAX_EDGES} arrows unless its maxEdges is raised; "
            f".dot suits {machine.name} better"
        )
    yield f"flowchart LR\n  %% {_quoted(machine.name)}\n"
    if not machine.state_count:
        return
    yield '  start((" "))\n'
    yield from _states(machine, Contents(machine), None, "  ")
    yield f"  start --> s{machine.initial}\n"
    for step in machine.transitions:
        label = f"|{_quoted(step.label)}|" if step.label else ""
        yield f"  s{step.source} -->{label} s{step.target}\n"
    yield from _colours(machine)


def _states(machine: Machine, contents: Contents, within: int | None, indent: str) -> Iterator[str]:
    for state in contents.states[within]:
        opening, closing = _SHAPES[Kind(machine.kinds[state])]
        yield f"{indent}s{state}{opening}{_quoted(machine.names[state])}{closing}\n"
    for group in contents.groups[within]:
        name = f"g{machine.groups.index(group)}"
        own = palette.own_paint(group.look.colour)
        yield f"{indent}subgraph {name} [{_quoted(group.name)}]\n"
        yield from _states(machine, contents, group.id, indent + "  ")
        yield f"{indent}end\n{indent}style {name} fill:{palette.GROUP_FILL},color:{palette.INK},"
        yield f"stroke:{own.fill if own else palette.GROUP_LINE}\n"


def _colours(machine: Machine) -> Iterator[str]:
    painted: dict[palette.Paint, list[str]] = defaultdict(list)
    for state in range(machine.state_count):
        painted[palette.paint_of(machine, state)].append(f"s{state}")
    yield f"  style start fill:{palette.LINE},stroke:none\n"
    for number, (paint, states) in enumerate(painted.items()):
        yield f"  classDef c{number} fill:{paint.fill},color:{paint.ink},stroke:{palette.LINE}\n"
        yield f"  class {','.join(states)} c{number}\n"


def _quoted(text: str) -> str:
    escaped = _NOT_PLAIN.sub(lambda char: f"#{ord(char[0])};", printable(text))
    return f'"{escaped or " "}"'
