"""Taking rows out of a list while the file is being parsed, and the rows of `<states>`.

Elements are dropped once read, so a large project never exists as a tree.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from lxml import etree

from lotus_tui.formats.lotus_xml import values
from lotus_tui.formats.lotus_xml.document import Document, Spot
from lotus_tui.formats.lotus_xml.extras import (
    Element,
    Siblings,
    attributes_of,
    content_of,
    extras_of,
)
from lotus_tui.model.errors import InputError
from lotus_tui.model.machine import Kind, Look
from lotus_tui.model.transitions import Extras

Children = tuple[str, ...]


class Rows(ABC):
    """The content of one `<states>` or `<transitions>`."""

    tag: ClassVar[str]

    def __init__(self, document: Document, element: Element, earlier: int = 0) -> None:
        self.document = document
        self.element = element
        self.earlier = earlier
        """How many such rows the components above have."""
        self.count = 0
        self._siblings = Siblings(self.tag)

    def spot(self, row: int) -> Spot:
        return Spot(("project", "component", f"{self.tag}s", self.tag), self.earlier + row)

    def extras(self) -> Extras:
        return extras_of(attributes_of(self.element), self._siblings.rest(self.element))

    def harvest(self, finished: bool) -> None:
        """Reads and drops the children that the parser is done with."""
        ready = len(self.element) if finished else max(len(self.element) - 1, 0)
        with self.document.at(self.element):
            if self._siblings.comments or not self._add_usual(ready):
                self._add(*self._with_children(list(self.element)[:ready]))
        del self.element[:ready]

    def _add_usual(self, rows: int) -> bool:
        """A quick way with the first `rows` children. False if they do not allow it."""
        return False

    def _with_children(self, nodes: list[Element]) -> tuple[list[Element], list[Children]]:
        only_rows = len(list(self.element.iterchildren(self.tag))) == len(self.element)
        text = etree.tostring(self.element, method="text", encoding="utf-8", with_tail=False)
        if only_rows and not (text.strip() or any(map(len, nodes)) or self._siblings.comments):
            return nodes, [()] * len(nodes)
        rows = list(self._siblings.sift(nodes))
        return [row for row, _ in rows], [(*above, *content_of(row)) for row, above in rows]

    @abstractmethod
    def _add(self, elements: list[Element], children: list[Children]) -> None: ...


@dataclass(slots=True)
class StateRow:
    """A state or a composite state, as the file has it."""

    id: int
    name: str
    look: Look
    """Its group is the one that `tui-group` names."""
    order: int | None
    holder: int | None = None
    """The composite state that the id names, as in `4:8`."""
    kind: Kind = Kind.PLAIN
    is_initial: bool = False
    is_composite: bool = False
    local_states: str = ""


def state_row(element: Element, children: Iterable[str]) -> StateRow:
    attributes = attributes_of(element)
    written = attributes.pop("id", None)
    if written is None:
        extras_of(attributes)  # An id in other letter case has a better message.
    own, colon, holder = (None, "", "") if written is None else written.partition(":")
    state_id = values.integer("id", own)
    is_composite = values.pop_flag(attributes, "bigstate") or element.tag == "tui-group"
    return StateRow(
        id=state_id,
        name=values.pop_text(attributes, "label", str(state_id)),
        order=values.pop_integer(attributes, "tui-order"),
        holder=values.integer("id", holder) if colon else None,
        kind=Kind.PLAIN if is_composite else _pop_kind(attributes),
        is_initial=values.pop_flag(attributes, "initial"),
        is_composite=is_composite,
        local_states=attributes.pop("tui-locals", ""),
        look=Look(
            position=values.pop_position(attributes),
            cell=values.pop_cell(attributes),
            colour=values.pop_text(attributes, "tui-colour") or None,
            group=values.pop_integer(attributes, "tui-group"),
            extras=extras_of(attributes, children),
        ),
    )


def _pop_kind(attributes: values.Attributes) -> Kind:
    is_final = values.pop_flag(attributes, "final")
    if not values.pop_flag(attributes, "error"):
        return Kind.FINAL if is_final else Kind.PLAIN
    if is_final:
        raise InputError("a state cannot be both final and error; remove one of the two")
    return Kind.ERROR


class StateRows(Rows):
    tag = "state"

    def __init__(self, document: Document, element: Element, earlier: int = 0) -> None:
        super().__init__(document, element, earlier)
        self.rows: list[StateRow] = []

    def _add(self, elements: list[Element], children: list[Children]) -> None:
        self.document.source.job.check_states(self.count + len(elements))
        for element, own in zip(elements, children, strict=True):
            try:
                self.rows.append(state_row(element, own))
            except InputError as fault:
                raise self.document.error(fault.message, self.spot(self.count)) from None
            self.count += 1
