"""Parsing the XML itself: safely, a piece at a time, and with errors that have a place."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple
from xml.parsers import expat

from lxml import etree

from lotus_tui.formats.lotus_xml.extras import Element, MisplacedError
from lotus_tui.formats.lotus_xml.values import FORMAT_VERSION, integer
from lotus_tui.model.errors import InputError, LimitError
from lotus_tui.model.source import Source

MAX_DEPTH = 256
"""The limit that libxml2 enforces on nested elements."""

_BYTES_AT_ONCE = 1 << 16
_BARE_AMPERSAND = re.compile(rb"&amp(?!;)")
_VERBATIM_OR_BARE = re.compile(
    rb"(<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<\?.*?(?:\?>|\Z))|&amp(?!;)", re.S
)
_LATE_DECLARATION = re.compile(rb"(?:\xef\xbb\xbf)?(\s++)(<\?xml\s[^>]*>)")
_NO_DOCTYPE = "a LoTuS project has no DOCTYPE, and entities are never expanded; remove it"
_OTHER_XML = {
    "project-msc": "a project of the LoTuS MSC plugin",
    "xmi": "a UML model in XMI",
    "svg": "an SVG picture",
    "html": "a web page",
    "graphml": "a GraphML graph",
    "schema": "an XML schema",
    "scxml": "an SCXML state chart",
    "structure": "a JFLAP automaton",
    "nta": "an UPPAAL model",
}


class Spot(NamedTuple):
    """An element, as the tags that lead to it and the number of earlier elements with them."""

    path: tuple[str, ...]
    number: int = 0

    @staticmethod
    def of(element: Element) -> Spot:
        lineage = [element, *element.iterancestors()][::-1]
        path = tuple(node.tag for node in lineage)
        alike = lineage[:1]
        for tag in path[1:]:
            alike = [child for node in alike for child in node.iterchildren(tag)]
        return Spot(path, alike.index(element))


class Document:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._encoding = "utf-8" if source.encoding else None
        named = source.text.encode(errors="replace") if source.encoding else source.data
        self._data = _mended(named)

    def growing(self, *tags: str) -> Iterator[list[Element]]:
        """Parses, pausing after each piece to give the elements with `tags` that began in it."""
        self._check_top()
        parser = self._parser(tags)
        try:
            for start in range(0, len(self._data), _BYTES_AT_ONCE):
                self.source.job.tick(f"reading {self.source.file}: {start / len(self._data):.0%}")
                parser.feed(self._data[start : start + _BYTES_AT_ONCE])
                yield [element for _, element in parser.read_events()]
            self.root: Element = parser.close()
        except etree.XMLSyntaxError as fault:
            raise self._syntax_error(fault) from None
        yield [element for _, element in parser.read_events()]

    def error(self, message: str, spot: Spot) -> InputError:
        return self.source.error(message, *self.place_of(spot))

    def warn(self, message: str, spot: Spot) -> None:
        self.source.warn(message, self.place_of(spot)[0])

    @contextmanager
    def at(self, element: Element) -> Iterator[None]:
        """Gives the errors that have no place yet that of `element`."""
        try:
            yield
        except (InputError, LimitError) as fault:
            if fault.file:
                raise
            culprit = fault.element if isinstance(fault, MisplacedError) else element
            located = self.error(fault.message, Spot.of(culprit))
            fault.file, fault.line, fault.column = located.file, located.line, located.column
            fault.source_line = located.source_line
            raise

    def place_of(self, spot: Spot) -> tuple[int, int]:
        """Line and column. A second pass with expat, as lxml has neither in a long file."""
        parser = expat.ParserCreate(self._encoding, namespace_separator="}")
        path: list[str] = []
        wanted, earlier, place = [tag.lstrip("{") for tag in spot.path], spot.number, (1, 1)

        def start(tag: str, _: object) -> None:
            nonlocal earlier, place
            path.append(tag)
            if path == wanted and (earlier := earlier - 1) < 0:
                place = parser.CurrentLineNumber, parser.CurrentColumnNumber + 1
                raise StopIteration

        parser.StartElementHandler = start
        parser.EndElementHandler = lambda _: path.pop()
        # Expat lacks some of the encodings that libxml2 has.
        with suppress(StopIteration, expat.ExpatError, ValueError, LookupError):
            parser.Parse(self._data, True)
        return place

    def _parser(self, tags: tuple[str, ...] | None = None) -> Any:
        return etree.XMLPullParser(
            ("start",),
            tag=tags,
            encoding=self._encoding,
            resolve_entities="internal",  # type: ignore[arg-type]
            load_dtd=False,
            no_network=True,
            collect_ids=False,
        )

    def _top(self) -> Element | None:
        """The outermost element, even if what follows is broken."""
        parser = self._parser()
        with suppress(etree.XMLSyntaxError):
            for start in range(0, len(self._data), 256):
                parser.feed(self._data[start : start + 256])
                for _, element in parser.read_events():
                    return element  # type: ignore[no-any-return]
        return next((element for _, element in parser.read_events()), None)

    def _check_top(self) -> None:
        top = self._top()
        has_doctype = b"<!DOCTYPE" in self._data if top is None else _has_doctype(top)
        if top is not None and top.tag != "project":
            raise self.error(_not_a_project(top.tag), Spot.of(top))
        if has_doctype:
            above = self._data[: max(self._data.find(b"<!DOCTYPE"), 0)]
            raise self.source.error(_NO_DOCTYPE, above.count(b"\n") + 1, 1)
        if top is not None:
            with self.at(top):
                version = integer("tui-format", top.get("tui-format", "1"))
                if version > FORMAT_VERSION:
                    raise InputError(
                        f"this file is in format {version}, from a newer lotus-tui; this one "
                        f"reads up to format {FORMAT_VERSION}, so upgrade it"
                    )

    def _syntax_error(self, fault: etree.XMLSyntaxError) -> InputError:
        line, column = fault.position
        said = re.sub(r",? line \d+, column \d+$", "", fault.msg or "").strip().partition("\n")[0]
        if not self._data.removeprefix(b"\xef\xbb\xbf").strip():
            message = "the file is empty; a LoTuS project is XML that begins with <project>"
        elif re.search("encoding|UTF-8|Char 0x0 ", said, re.I):
            message = (
                "the text is not in the encoding that the file declares; name the real one, "
                "as in --encoding cp1252 for a file that the Java tool saved on Windows"
            )
        elif "depth" in said:
            message = f"elements are nested more than {MAX_DEPTH} deep, which is the limit"
        elif re.search("Start tag expected|Document is empty", said):
            message = "a LoTuS project begins with <?xml or <project; remove any text above that"
        elif "ntity" in said:
            message = f"this is not well-formed XML ({said}); write an ampersand as &amp;"
        elif "Unescaped '<'" in said:
            message = "a value cannot hold <; write it as &lt;, or add the missing quote before it"
        else:
            message = f"this is not well-formed XML: {said}"
        return self.source.error(message, max(line, 1), max(column, 1))


def _mended(data: bytes) -> bytes:
    """Without the two faults that have one meaning. Every element stays on its line."""
    if late := _LATE_DECLARATION.match(data):
        data = late[2] + late[1] + data[late.end() :]
    if b"&" in data and _BARE_AMPERSAND.search(data):  # The Java tool writes `&` so.
        data = _VERBATIM_OR_BARE.sub(lambda found: found[1] or b"&amp;", data)
    return data


def _has_doctype(top: Element) -> bool:
    return bool(top.getroottree().docinfo.doctype)  # type: ignore[attr-defined]


def _not_a_project(tag: str) -> str:
    space, _, name = tag.lstrip("{").rpartition("}")
    if looks_like := "a Maven build file" if "maven" in space else _OTHER_XML.get(name.lower()):
        return f"this looks like {looks_like}, not a LoTuS project, which begins with <project>"
    if name.lower() == "project":
        return "a LoTuS project begins with <project>, in small letters and with no xmlns"
    return f"this is XML that begins with <{name}>; a LoTuS project begins with <project>"
