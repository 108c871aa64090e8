"""Turning `<state>` and `<transition>` elements into columns while the file is being parsed.

Elements are dropped once read, so a large project never exists as a tree.
"""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import count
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
from lotus_tui.model.machine import Extras, Kind, Look

Children = tuple[str, ...]


class Rows:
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
            rows = self._with_children(self.element[:ready])
        try:
            self._add(rows)
        except InputError as fault:
            raise self.document.error(fault.message, self.spot(self.count)) from None
        del rows  # lxml frees an element fastest when Python no longer refers to it.
        del self.element[:ready]

    def _with_children(self, nodes: list[Element]) -> Iterable[tuple[Element, Children]]:
        only_rows = len(list(self.element.iterchildren(self.tag))) == len(self.element)
        text = etree.tostring(self.element, method="text", encoding="utf-8", with_tail=False)
        if only_rows and not (text.strip() or any(map(len, nodes)) or self._siblings.comments):
            return zip(nodes, [()] * len(nodes), strict=True)
        return [(row, (*above, *content_of(row))) for row, above in self._siblings.sift(nodes)]

    def _add(self, rows: Iterable[tuple[Element, Children]]) -> None:
        """Keeps `count` current, as it is the row that an error is about."""
        raise NotImplementedError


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

    def harvest(self, finished: bool) -> None:
        super().harvest(finished)
        with self.document.at(self.element):
            self.document.source.job.check_states(self.count)

    def _add(self, rows: Iterable[tuple[Element, Children]]) -> None:
        for element, children in rows:
            self.rows.append(state_row(element, children))
            self.count += 1


@dataclass(frozen=True, slots=True)
class Details:
    """All of a transition but its ends and label. Many transitions share one."""

    guard: str
    probability: Fraction | None
    order: int | None
    extras: Extras


def _details(attributes: values.Attributes, children: Children) -> Details:
    # These two follow from the composite states, and are made afresh on saving.
    attributes.pop("vID", None)
    attributes.pop("end", None)
    return Details(
        guard=values.pop_text(attributes, "guard"),
        probability=values.pop_probability(attributes),
        order=values.pop_integer(attributes, "tui-order"),
        extras=extras_of(attributes, children),
    )


class TransitionRows(Rows):
    """Each column holds codes, so a repeated value is parsed and stored once."""

    tag = "transition"

    def __init__(self, document: Document, element: Element, earlier: int = 0) -> None:
        super().__init__(document, element, earlier)
        self.ends: dict[str | None, int] = defaultdict(count().__next__)
        self.labels: dict[str, int] = defaultdict(count().__next__)
        self.details: list[Details] = []
        self.codes = array("i")
        """Four for each row: source, target, label and details."""
        self._detail_codes: dict[object, int] = {}

    def _add(self, rows: Iterable[tuple[Element, Children]]) -> None:
        ends, labels, known, extend = self.ends, self.labels, self._detail_codes, self.codes.extend
        for element, children in rows:
            attributes: values.Attributes = dict(element.items())  # type: ignore[arg-type]
            source, target = attributes.pop("from", None), attributes.pop("to", None)
            label = attributes.pop("label", "")
            if "tui-label" in attributes:
                label = values.exact_text(label, attributes.pop("tui-label"))
            key = (children, *attributes.items())
            code = known.get(key)
            if code is None:
                code = known[key] = len(self.details)
                self.details.append(_details(attributes, children))
            extend((ends[source], ends[target], labels[label], code))
            self.count += 1
