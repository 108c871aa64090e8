"""An XMI document, and the references between its elements in each way that tools spell them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from urllib.parse import unquote_plus

from lotus_tui.formats.xml_document import NO_ENTITIES, Document, Element, local_name
from lotus_tui.model.source import Source

_BEGINS_A_TAG = re.compile(rb"[^\w<]{0,99}<")


def _parsed(source: Source) -> Element:
    """The root. Older tools name a DTD, which is never loaded; none declares an entity."""
    document = Document(source, "XMI", "XMI")
    if document.head is None and not _BEGINS_A_TAG.match(source.data):
        raise source.error("this is not XML, so it holds no UML model in XMI", 1, 1)
    if document.entities():
        raise document.doctype_error(NO_ENTITIES)
    for _ in document.parse("XMI"):
        pass
    return document.root


class XmiModel:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.root = _parsed(source)
        self._defined = {key: each for each in self.within(self.root) if (key := id_of(each))}
        self._by_kind: dict[str, list[Element]] = {}
        for each in source.each(list(self._defined.values()), "searching"):
            self._by_kind.setdefault(kind_of(each), []).append(each)
        self.is_astah = "JUDE" in self.root.nsmap or "Jomt" in (
            self.root.findtext(".//XMI.exporter") or ""
        )

    def all(self, kind: str) -> list[Element]:
        return self._by_kind.get(kind, [])

    def within(self, element: Element) -> Iterator[Element]:
        """It and every element in it."""
        return self.source.each(list(element.iter("*")), "searching")

    def inside(self, element: Element, kind: str) -> list[Element]:
        """The elements of a kind that are defined in this one, at any depth."""
        return [each for each in self.within(element) if kind_of(each) == kind and id_of(each)]

    def related(self, element: Element | None, feature: str) -> list[Element]:
        """What a feature holds or refers to, whether it is an attribute or a child."""
        if element is None:
            return []
        self.source.job.tick()
        found = [self._defined.get(key) for key in element.get(feature, "").split()]
        for child in element.iterchildren("*"):
            self.source.job.tick()
            if tag_of(child) == feature:
                found.append(self._resolved(child))
            elif tag_of(child).endswith(f".{feature}"):  # XMI 1 wraps the values.
                found += map(self._resolved, child.iterchildren("*"))
        return [each for each in found if each is not None]

    def one(self, element: Element | None, *features: str) -> Element | None:
        """The first that is reached by following each feature in turn."""
        for feature in features:
            element = next(iter(self.related(element, feature)), None)
        return element

    def name(self, element: Element | None) -> str:
        if element is None:
            return ""
        return self.decoded(element.get("name") or text_in(element, "name"))

    def decoded(self, text: str) -> str:
        return (unquote_plus(text) if self.is_astah else text).strip()

    def _resolved(self, element: Element) -> Element | None:
        key = _xmi_attribute(element, "idref") or element.get("href", "").partition("#")[2]
        return self._defined.get(key) if key else element


def tag_of(element: Element) -> str:
    return local_name(element.tag)


def id_of(element: Element) -> str:
    return _xmi_attribute(element, "id")


def kind_of(element: Element | None) -> str:
    """Its metaclass, such as `Actor`."""
    if element is None:
        return ""
    return _xmi_attribute(element, "type").rpartition(":")[2] or tag_of(element)


def line_of(element: Element) -> int | None:
    line: object = element.sourceline
    return line if isinstance(line, int) else None


def text_in(element: Element, feature: str) -> str:
    children = element.iterchildren("*")
    return " ".join(c.text or "" for c in children if tag_of(c).rpartition(".")[2] == feature)


def _xmi_attribute(element: Element, name: str) -> str:
    for key, value in element.items():
        if key == f"xmi.{name}" or str(key).endswith(f"}}{name}"):
            return str(value)
    return ""
