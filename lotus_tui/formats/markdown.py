"""The fenced Mermaid, PlantUML and DOT blocks of a Markdown file, named after their headings."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib import import_module
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token

from lotus_tui.formats.kinds import OtherKindError
from lotus_tui.formats.state_diagrams.builder import check_size, unique_names
from lotus_tui.model.errors import InputError, LimitError, listing
from lotus_tui.model.project import Model, Project
from lotus_tui.model.source import Source

_MERMAID = ("mermaid", ".mmd")
_PLANTUML = ("plantuml", ".puml")
_DOT = ("state_diagrams.dot_reader", ".dot")
_READERS = {
    **dict.fromkeys(["mermaid", "mermaidjs", "mmd"], _MERMAID),
    **dict.fromkeys(["plantuml", "puml", "uml"], _PLANTUML),
    **dict.fromkeys(["dot", "graphviz", "gv"], _DOT),
}
"""The module and the extension for each language that a fence may name."""
# As in ```mermaid, ```{mermaid}, ```{.dot caption="x"} and ```kroki-plantuml.
_LANGUAGE = re.compile(r"[{. ]*(?:kroki-)?([\w-]*)")
_FRONT_MATTER = re.compile(r"\A---[^\S\n]*\n(?=\w[\w -]*:)(?s:.*?)\n(?:---|\.\.\.)[^\S\n]*$", re.M)


class _Fence(NamedTuple):
    heading: str
    language: str
    line: int
    """Of the opening fence, so also the number of lines above the diagram."""
    text: str


@dataclass
class _Block(Source):
    """A fence's text. Its warnings are given in the Markdown file."""

    whole: Source | None = None
    above: int = 0

    def warn(self, message: str, line: int | None = None) -> None:
        assert self.whole is not None
        self.whole.warn(message, self.above + (line or 0))


def read(source: Source) -> Project:
    check_size(source)
    models: list[Model] = []
    others: list[OtherKindError] = []
    for fence in source.each(list(_fences(source))):
        try:
            found = _models(source, fence)
        except OtherKindError as other:
            others.append(other)
        else:
            models += (replace(model, name=fence.heading or model.name) for model in found)
    if not models:
        held = f", only {listing(dict.fromkeys(each.kind for each in others))}" if others else ""
        raise source.error(
            f"there is no state or sequence diagram here{held}; one is read from a block that "
            "begins with ```mermaid, ```plantuml or ```dot",
            others[0].line if others else 1,
            1,
        )
    for each in others:
        source.warn(f"skipped {each.kind}", each.line)
    names = unique_names(model.name for model in models)
    return Project(source.stem, tuple(map(_renamed, models, names)))


def _renamed(model: Model, name: str) -> Model:
    return replace(model, name=name)


def _fences(source: Source) -> Iterator[_Fence]:
    # Front matter would pass for a heading. Only headings need their inline marks parsed.
    text = _FRONT_MATTER.sub(lambda found: "\n" * found[0].count("\n"), source.text)
    tokens, inline = MarkdownIt().disable("inline").parse(text), MarkdownIt()
    heading = ""
    for number, token in enumerate(tokens):
        if token.type == "heading_open":
            heading = tokens[number + 1].content[:1000]
        elif token.type == "fence" and token.map and token.content.strip():
            found = _LANGUAGE.match(token.info.lower())
            if found and found[1] in _READERS:
                name = _words(inline.parseInline(heading)[0].children or [])
                yield _Fence(name, found[1], token.map[0] + 1, token.content)


def _words(inline: list[Token]) -> str:
    """A heading as it is shown, without its marks, its pictures and an `{#anchor}`."""
    texts = (
        " " if token.type == "softbreak" else token.content
        for token in inline
        if token.type in ("text", "code_inline", "softbreak")
    )
    return " ".join(re.sub(r"\{#[^{}]*\}$", "", "".join(texts)).split())


def _models(source: Source, fence: _Fence) -> tuple[Model, ...]:
    module, extension = _READERS[fence.language]
    name = source.stem + extension
    block = _Block(name, fence.text.encode(), job=source.job, whole=source, above=fence.line)
    try:
        project: Project = import_module(f"lotus_tui.formats.{module}").read(block)
    except (InputError, LimitError) as fault:
        _relocate(fault, source, fence)
        raise
    return project.models


def _relocate(fault: InputError | LimitError, source: Source, fence: _Fence) -> None:
    """A block in a list or a quotation has lost the start of each of its lines."""
    inner, fault.line = fault.source_line, fence.line + (fault.line or 0)
    fault.file, fault.end = source.file, None
    fault.source_line = source.error("", fault.line).source_line
    if inner and fault.source_line and fault.column:
        fault.column += max(len(fault.source_line) - len(inner), 0)
