"""The one XML parser, for every XML format: lxml, fed in pieces, with errors that have a place.

No DTD is loaded and no other file is read. Each format refuses entities before it parses.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from lxml import etree

from lotus_tui.model.errors import InputError, LimitError
from lotus_tui.model.source import BLOCK_SIZE, Source

Element = etree._Element

MAX_DEPTH = 256
"""The limit that libxml2 enforces on nested elements."""
NO_ENTITIES = "entities are never expanded; remove the DOCTYPE"

_BARE_AMPERSAND = re.compile(rb"&amp(?!;)")
_VERBATIM_OR_BARE = re.compile(
    rb"(<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:\]\]>|\Z)|<\?.*?(?:\?>|\Z))|&amp(?!;)", re.S
)
_LATE_DECLARATION = re.compile(rb"(?:\xef\xbb\xbf)?(\s++)(<\?xml\s[^>]*>)")


class ElementError(InputError):
    """A fault of one element, raised where its document is not at hand."""

    def __init__(self, message: str, element: Element) -> None:
        super().__init__(message)
        self.element = element


class Address(NamedTuple):
    """Which element is meant, even after it has been dropped from the tree."""

    path: tuple[str, ...]
    """The tags from the root down to it."""
    number: int = 0
    """How many earlier elements have that path."""

    @staticmethod
    def of(element: Element) -> Address:
        path = _path(element)
        alike = [element, *element.iterancestors()][-1:]
        for tag in path[1:]:
            alike = [child for node in alike for child in node.iterchildren(tag)]
        return Address(path, alike.index(element))


class Document:
    """An XML file. Messages call it `kind`, and say that it begins with `root_tag`."""

    root: Element
    """Set once the whole file is parsed."""

    def __init__(self, source: Source, kind: str, root_tag: str) -> None:
        if not source.encoding and b"\0" in source.data[:4]:
            # Notepad saves as UTF-16 without changing what the file declares.
            source = replace(source, encoding="utf-16" if source.data[0] else "utf-16-be")
        self.source = source
        self.data = _mended(
            source.text.encode(errors="replace") if source.encoding else source.data
        )
        self._kind, self._root_tag = kind, root_tag
        self._options: dict[str, Any] = {
            "encoding": "utf-8" if source.encoding else None,
            "resolve_entities": "internal",
            "load_dtd": False,
            "no_network": True,
            "collect_ids": False,
        }

    @cached_property
    def head(self) -> Element | None:
        """The root's start tag and the DOCTYPE above it, even if what follows is broken."""
        return _first_element(self._parser(), self.data)

    def entities(self) -> dict[str, str | None]:
        """The text of each entity that the DOCTYPE declares; None for one that names a file."""
        dtd: Any = None if self.head is None else self.head.getroottree().docinfo.internalDTD
        declared = () if dtd is None else dtd.entities()
        return {
            each.name: None if each.system_url is not None else each.content for each in declared
        }

    def doctype_error(self, message: str) -> InputError:
        above = self.data[: max(self.data.find(b"<!DOCTYPE"), 0)]
        return self.source.error(message, above.count(b"\n") + 1, 1)

    def parse(self, *tags: str) -> Iterator[list[Element]]:
        """Builds the tree by blocks. Yields the elements with `tags` that began in each block."""
        parser = self._parser(tags or None)
        with self._syntax_errors():
            for start in self.source.each(range(0, len(self.data), BLOCK_SIZE)):
                parser.feed(self.data[start : start + BLOCK_SIZE])
                yield [element for _, element in parser.read_events()]
            self.root = parser.close()
        yield [element for _, element in parser.read_events()]

    def parse_into(self, target: Any) -> Iterator[None]:
        """Sends the file to an lxml parser target, and yields after each block.

        Some faults, such as an undeclared prefix, lxml raises only when it builds the tree itself.
        So on any sign of one, or a ValueError from the target, it is left to find the fault.
        """
        parser = etree.XMLParser(target=target, **self._options)
        try:
            for start in self.source.each(range(0, len(self.data), BLOCK_SIZE)):
                parser.feed(self.data[start : start + BLOCK_SIZE])
                if parser.feed_error_log.filter_from_errors():
                    break
                yield
            parser.close()
            if not parser.feed_error_log.filter_from_errors():
                yield
                return
        except (etree.XMLSyntaxError, ValueError):
            pass
        for begun in self.parse():
            for element in begun:
                drop_previous(element)
        raise self.source.error("this is not well-formed XML", 1, 1)

    def parse_with_lines(self, *names: str) -> Iterator[tuple[Element, int, int]]:
        """Builds the tree. Yields each element (with one of `names`), its line and its offset.

        lxml knows no column, and no line past 65,535. So each piece that it is fed begins where
        such an element may, and an element that appears began where the piece did.
        """
        data, parser = self.data, self._parser(tuple(f"{{*}}{name}" for name in names) or None)
        spellings = b"|".join(re.escape(name.encode()) for name in names) or b"[^/!?]"
        openings = re.finditer(rb"<(?:[^\s<>:/]++:)?(?:%b)" % spellings, data)
        cuts = [0, *map(re.Match.start, openings), len(data)]
        line = 1
        with self._syntax_errors():
            for start, stop in pairwise(self.source.each(cuts)):
                try:
                    for at in range(start, stop, BLOCK_SIZE):
                        parser.feed(data[at : min(at + BLOCK_SIZE, stop)])
                finally:  # An element above a syntax error is still yielded.
                    for _, element in parser.read_events():
                        yield element, line, start
                line += data.count(b"\n", start, stop)
            self.root = parser.close()

    def place_of(self, address: Address) -> tuple[int, int]:
        """The line and column of an element, found by parsing again as far as it."""
        earlier = address.number
        again = copy(self)  # So that `root` stays the tree that is being read.
        with suppress(InputError):
            for element, line, offset in again.parse_with_lines():
                if _path(element) == address.path and (earlier := earlier - 1) < 0:
                    before = self.data[self.data.rfind(b"\n", 0, offset) + 1 : offset]
                    return line, len(before.decode("utf-8-sig", "replace")) + 1
                drop_previous(element)
        return 1, 1

    def error(self, message: str, address: Address) -> InputError:
        return self.source.error(message, *self.place_of(address))

    def warn(self, message: str, address: Address) -> None:
        self.source.warn(message, self.place_of(address)[0])

    @contextmanager
    def at(self, element: Element) -> Iterator[None]:
        """Gives the errors that have no place yet that of `element`."""
        try:
            yield
        except (InputError, LimitError) as fault:
            if fault.file:
                raise
            culprit = fault.element if isinstance(fault, ElementError) else element
            located = self.error(fault.message, Address.of(culprit))
            fault.file, fault.line, fault.column = located.file, located.line, located.column
            fault.source_line = located.source_line
            raise

    def _parser(self, tags: tuple[str, ...] | None = None) -> Any:
        return etree.XMLPullParser(("start",), tag=tags, **self._options)

    @contextmanager
    def _syntax_errors(self) -> Iterator[None]:
        try:
            yield
        except etree.XMLSyntaxError as fault:
            line, column = fault.position
            said = re.sub(r",? line \d+, column \d+$", "", fault.msg or "")
            message = self._explained(said.strip().partition("\n")[0])
            raise self.source.error(message, max(line, 1), max(column, 1)) from None

    def _explained(self, said: str) -> str:
        """What to tell the user, given libxml2's message."""
        kind, root = self._kind, self._root_tag
        if not self.data.removeprefix(b"\xef\xbb\xbf").strip():
            return f"the file is empty; {kind} is XML that begins with <{root}>"
        if "Unsupported encoding" in said:
            return "its encoding is unknown; name one, as in --encoding utf-8"
        if re.search("encoding|UTF-8|Char 0x0 ", said, re.I):
            return (
                "the text is not in the encoding that the file declares; name the real one, "
                "as in --encoding cp1252 for a file saved on Windows"
            )
        if "depth" in said:
            return f"elements are nested more than {MAX_DEPTH} deep, which is the limit"
        if re.search("Start tag expected|Document is empty", said):
            return f"{kind} begins with <?xml or <{root}; remove any text above that"
        if "ntity" in said:
            return f"this is not well-formed XML ({said}); write an ampersand as &amp;"
        if "Unescaped '<'" in said:
            return "a value cannot hold <; write it as &lt;, or add the missing quote before it"
        return f"this is not well-formed XML: {said}"


def root_name(start: str) -> str:
    """The local name of the root element, given how a file begins; "" if there is none."""
    parser = etree.XMLPullParser(("start",), encoding="utf-8", recover=True, resolve_entities=False)
    root = _first_element(parser, _mended(start.encode()))
    return "" if root is None else local_name(root.tag).rpartition(":")[2]


def local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def drop_previous(element: Element) -> None:
    """Frees the siblings above `element`, so that a large file never exists as a whole tree."""
    parent = element.getparent()
    while parent is not None and element.getprevious() is not None:
        del parent[0]


def _path(element: Element) -> tuple[str, ...]:
    return tuple(node.tag for node in [element, *element.iterancestors()][::-1])


def _first_element(parser: Any, data: bytes) -> Element | None:
    # The pieces are small, so that parsing stops before an entity can be expanded far.
    with suppress(etree.XMLSyntaxError):
        for start in range(0, len(data), 256):
            parser.feed(data[start : start + 256])
            for _, element in parser.read_events():
                return element  # type: ignore[no-any-return]
    return next((element for _, element in parser.read_events()), None)


def _mended(data: bytes) -> bytes:
    """With the declaration first, `&amp` completed, and LF for CR. No element changes line."""
    if b"\r" in data and b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    if late := _LATE_DECLARATION.match(data):
        data = late[2] + late[1] + data[late.end() :]
    if b"&" in data and _BARE_AMPERSAND.search(data):  # The Java tool writes `&` so.
        data = _VERBATIM_OR_BARE.sub(lambda found: found[1] or b"&amp;", data)
    return data
