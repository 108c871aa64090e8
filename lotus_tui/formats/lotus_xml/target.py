"""The parser target for a project: a tree of everything but the states and the transitions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

from lxml import etree

from lotus_tui.formats.lotus_xml.rows import Rows, StateRows, TransitionRows
from lotus_tui.formats.xml_document import MAX_DEPTH, Document, Element

LISTS: dict[str, type[Rows]] = {"states": StateRows, "transitions": TransitionRows}
_ABOVE_A_LIST = ["project", "component"]


class ProjectTarget:
    """Elements are slow to make, so a row gets one only for what is unknown in it or above it."""

    def __init__(self, document: Document) -> None:
        self.lists: dict[Element, Rows] = {}
        self._document = document
        self._tree: Any = etree.TreeBuilder()
        self._path: list[str] = []
        self._outside: list[Element] = []
        """The root, among the comments and processing instructions around it."""
        self._rows: Rows | None = None
        """The list that the parser is in."""
        self._unread: list[Rows] = []
        self._earlier: Counter[str] = Counter()
        self._row_tag: str | None = None
        """Set directly in a list, unless something unknown stands above the next row."""
        self._open_row: Mapping[str, str] | None = None
        """The namespaces that it declares, while in a row that has no element."""

    def start(self, tag: str, attributes: dict[str, str], nsmap: Mapping[str, str]) -> None:
        rows = self._rows
        if rows and tag == self._row_tag and self._open_row is None:
            rows.arrived.append(attributes or {})
            self._open_row = nsmap
            return
        self._meet_unknown()
        if rows and tag == rows.tag and len(self._path) == len(_ABOVE_A_LIST) + 1:
            rows.arrived.append(attributes or {})
            self._start_row(rows, nsmap)
            return
        is_list = tag in LISTS and self._path == _ABOVE_A_LIST
        element = self._start(tag, attributes, nsmap)
        if is_list:
            self._rows = self.lists[element] = LISTS[tag](
                self._document, element, self._earlier[tag]
            )
            self._row_tag = self._rows.tag
            self._unread.append(self._rows)

    def end(self, tag: str) -> None:
        if self._open_row is not None:
            self._open_row = None
            return
        self._tree.end(tag)
        self._path.pop()
        rows = self._rows
        if rows and len(self._path) == len(_ABOVE_A_LIST):
            self._earlier[tag] += rows.count + len(rows.arrived)
            self._rows = self._row_tag = None
        elif rows and len(self._path) == len(_ABOVE_A_LIST) + 1 and tag == rows.tag:
            self._row_tag = tag

    def data(self, text: str) -> None:
        if not (self._row_tag and text.isspace()):
            self._meet_unknown()
            self._tree.data(text)

    def comment(self, text: str) -> None:
        self._meet_unknown()
        self._place(self._tree.comment(text))

    def pi(self, target: str, data: str | None) -> None:
        self._meet_unknown()
        self._place(self._tree.pi(target, data))

    def close(self) -> None:
        """lxml calls this after an error too."""

    def read_arrived(self) -> None:
        for rows in self._unread:
            rows.read_arrived()
        self._unread = [self._rows] if self._rows else []

    def root(self) -> Element:
        at = next(at for at, node in enumerate(self._outside) if isinstance(node.tag, str))
        root = self._outside[at]
        for node in self._outside[:at]:
            root.addprevious(node)
        for node in reversed(self._outside[at + 1 :]):
            root.addnext(node)
        return root

    def _meet_unknown(self) -> None:
        self._row_tag = None
        if self._rows and self._open_row is not None:
            self._start_row(self._rows, self._open_row)
            self._open_row = None

    def _start_row(self, rows: Rows, nsmap: Mapping[str, str]) -> None:
        rows.in_tree[self._start(rows.tag, {}, nsmap)] = rows.count + len(rows.arrived) - 1

    def _start(self, tag: str, attributes: dict[str, str], nsmap: Mapping[str, str]) -> Element:
        if len(self._path) > MAX_DEPTH:
            raise ValueError("nested too deeply")
        prefixes = {prefix or None: space for prefix, space in nsmap.items()}
        element: Element = self._tree.start(tag, attributes, prefixes)
        self._place(element)
        self._path.append(tag)
        return element

    def _place(self, node: Element) -> None:
        if not self._path:
            self._outside.append(node)
