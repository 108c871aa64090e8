"""The lines of a PlantUML file that say something, diagram by diagram."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath

from lotus_tui.formats.diagrams.builder import statement_in
from lotus_tui.model.source import Source

_COMMENT = re.compile(r"(?m)^[^\S\n]*+'.*|^[^\S\n]*+/'(?s:.*?)(?:'/|\Z)|/'.*?'/")
_START = re.compile(r"(?i)@start([a-z]+)(.*)")
_NO_COLON = r'(?:"[^"]*"|[^:"])*+'
_PLACED = r"(?:(?:left|right|center) )?"
_LONG_STATEMENTS = [
    (re.compile(f"(?i){opening}"), re.compile(f"(?i){closing}"))
    for opening, closing in (
        (rf'(?:[/&] ?)?[hr]?note(?! ?-| ?<-| "[^"]*" as )\b{_NO_COLON}', "end ?[hr]?note"),
        (rf"ref(?: ?#\w+)? over {_NO_COLON}", "end(?: ?ref)?"),
        (r"legend(?: (?:top|bottom|left|right|center))*", "end ?legend"),
        (rf"{_PLACED}(?:header|footer)", "end ?(?:header|footer)"),
        ("title", "end ?title"),
        ("<style>", ".*</style>"),
        (r"(?:skinparam|sprite) .*\{", r".*\}"),
        (r"(?:participant|actor|boundary|control|entity|database|collections|queue) .*\[", r"\]"),
        (r"!(?:unquoted )?(?:procedure|definelong|function(?!.*!return)) .*", "!end ?[pdf].*"),
    )
]
_MARKUP = re.compile(
    r"(?i)</?(?:[bius]|color|size|font|back)(?:[: ][^<>]*)?>|<[&$][\w-]+>|\*\*(?=\S)|(?<=\S)\*\*"
)


@dataclass
class Diagram:
    kind: str
    name: str
    line: int
    statements: list[tuple[int, str]] = field(default_factory=list)
    """Of a statement with several lines, only the first; but a title is whole."""


def diagrams_in(source: Source) -> list[Diagram]:
    lines = list(_lines(source))
    if not any(_START.match(text) for _, text in lines):
        _check_may_lack_start(source)
        lines = [(1, "@startuml"), *lines, (1, "@enduml")]
    diagrams: list[Diagram] = []
    remaining = source.each(lines)
    for number, text in remaining:
        if start := _START.match(text):
            name = re.sub(r"(?i)^\(id=|\.(?:png|svg|puml)$", "", start[2].strip(' "{})'))
            statements = list(_statements(source, remaining))
            diagrams.append(Diagram(start[1].lower(), name, number, statements))
    return diagrams


def plain(text: str) -> str:
    """Without line breaks, styling and escapes."""
    text = _MARKUP.sub("", re.sub(r"(?<!\\)\\[nlrt]", " ", text))
    return re.sub(
        r"<U\+(?![dD][89a-fA-F]..>)((?:10|[0-9a-fA-F])?[0-9a-fA-F]{4})>", _character, text
    )


def _character(escape: re.Match[str]) -> str:
    return chr(int(escape[1], 16))


def _check_may_lack_start(source: Source) -> None:
    if PurePath(source.file).suffix.lower() not in (".puml", ".plantuml", ".pu", ".iuml"):
        message = (
            "this looks like WebSequenceDiagrams text, which cannot be read; "
            "if it is PlantUML, put it between @startuml and @enduml"
        )
        raise source.error(message, 1, 1)


def _lines(source: Source) -> Iterator[tuple[int, str]]:
    text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), source.text)
    lines = enumerate(map(statement_in, source.each(text.split("\n"))), 1)
    for number, line in lines:
        whole = line
        while whole.endswith("\\") and not whole.endswith("\\\\"):
            whole = whole[:-1] + next(lines, (0, ""))[1]
        if whole:
            yield number, whole


def _statements(source: Source, lines: Iterator[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for number, text in lines:
        if text.lower().startswith("@end"):
            return
        closing = next((end for start, end in _LONG_STATEMENTS if start.fullmatch(text)), None)
        body = []
        if closing:
            for _, inner in lines:
                if closing.fullmatch(inner):
                    break
                body.append(inner)
            else:
                raise source.error(f"this {text.split()[0][:20]} is never ended", number, 1)
        yield number, " ".join([text, *body]) if text.lower() == "title" else text
    source.warn("there is no @enduml; is the file cut short, or a /' comment never closed?")
