"""Taking rows out of a list while the file is being parsed, and the rows of `<states>`.

Elements are dropped once read, so a large project never exists as a tree.
"""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count, islice
from operator import add
from typing import ClassVar, NamedTuple

import numpy as np
from lxml import etree

from lotus_tui.formats.lotus_xml import values
from lotus_tui.formats.lotus_xml.extras import (
    Element,
    Siblings,
    attributes_of,
    content_of,
    extras_of,
)
from lotus_tui.formats.xml_document import Document, Spot
from lotus_tui.model.column import Column, Indices, indices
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


_Unparsed = tuple[tuple[tuple[str, str], ...], Children]

_OPENING = re.compile(r"<transitions[^>]*+>[ \t\n]*+")
_USUAL_ROW = re.compile(
    r'<transition from="([0-9]{1,9}+)" to="([0-9]{1,9}+)"'
    r'( prob="[^"]*+"(?: tui-prob="[^"]*+")?+|) label="([^"]*+)"([^>]*+)>'
    r"(?:(?<=/>)|[ \t\n]*+</transition>)[ \t\n]*+(?=<)"
)


class Details(NamedTuple):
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
        self._labels: list[str] = []
        self._details: dict[_Unparsed, int] = defaultdict(count().__next__)
        self._pieces = [np.empty((0, 4), np.int32)]

    @cached_property
    def codes(self) -> Indices:
        """Four for each row: the ids of source and target, and codes of label and details."""
        return np.vstack(self._pieces)

    def actions(self) -> Column[str]:
        # Sorting their hashes shows that labels differ far sooner than a large table would.
        hashes = np.sort(np.fromiter(map(hash, self._labels), np.int64, len(self._labels)))
        if (hashes[1:] != hashes[:-1]).all():
            return Column(self.codes[:, 2], tuple(self._labels))
        return Column.of(self._labels).take(self.codes[:, 2])

    @cached_property
    def details(self) -> list[Details]:
        parsed: list[Details] = []
        for attributes, children in self._details:
            try:
                parsed.append(_details(dict(attributes), children))
            except InputError as fault:
                row = int(np.argmax(self.codes[:, 3] == len(parsed)))
                raise self.document.error(fault.message, self.spot(row)) from None
        return parsed

    def _add(self, elements: list[Element], children: list[Children]) -> None:
        if elements:
            self._append(
                self._ids(elements, "from"),
                self._ids(elements, "to"),
                list(map(_label, elements)),
                indices(map(self._details_code, elements, children)),
            )
        self.count += len(elements)

    def _add_usual(self, rows: int) -> bool:
        """Takes whole columns, if every row is as the Java tool and we write it.

        lxml spells parsed elements in one way only, and splitting that text is quicker than
        making an object of each element.
        """
        text = etree.tostring(self.element, encoding="unicode", with_tail=False)
        pieces = _USUAL_ROW.split(text)
        step = _USUAL_ROW.groups + 1
        gaps, sources, targets, before, labels, after = (
            pieces[group : rows * step : step] for group in range(step)
        )
        if not 0 < rows == len(labels) or " tui-label=" in text:
            return False
        if any(gaps[1:]) or not _OPENING.fullmatch(gaps[0]):
            return False
        if "&" in "".join(labels):
            labels = list(map(_label, islice(self.element, rows)))
        details = self._details_codes(list(map(add, before, after)) if any(before) else after)
        self._append(_numbers(sources), _numbers(targets), labels, details)
        self.count += rows
        return True

    def _ids(self, elements: list[Element], attribute: str) -> Indices:
        ids: list[int] = []
        try:
            for element in elements:
                ids.append(values.integer(attribute, element.get(attribute)))
        except InputError as fault:
            raise self.document.error(fault.message, self.spot(self.count + len(ids))) from None
        return indices(ids)

    def _details_codes(self, spellings: list[str]) -> Indices:
        """Asks only one of the elements that spell their details alike."""
        if spellings.count(spellings[0]) == len(spellings):
            return np.full(len(spellings), self._details_code(self.element[0], ()))
        examples = dict(zip(spellings, self.element, strict=False))
        code_of = {text: self._details_code(element, ()) for text, element in examples.items()}
        return indices(map(code_of.__getitem__, spellings))

    def _details_code(self, element: Element, children: Children) -> int:
        attributes = attributes_of(element)
        for name in ("from", "to", "label", "tui-label"):
            attributes.pop(name, None)
        return self._details[tuple(attributes.items()), children]

    def _append(
        self, sources: Indices, targets: Indices, labels: list[str], details: Indices
    ) -> None:
        columns = [sources, targets, self._label_codes(labels), details]
        self._pieces.append(np.array(columns, np.int32).T)

    def _label_codes(self, labels: list[str]) -> Indices:
        first = len(self._labels)
        if len(set(labels)) == len(labels):
            self._labels += labels
            return np.arange(first, len(self._labels))
        code_of = dict(zip(dict.fromkeys(labels), count(first)))
        self._labels += code_of
        return indices(map(code_of.__getitem__, labels))


def _numbers(digits: list[str]) -> Indices:
    return np.fromstring(" ".join(digits), np.int32, sep=" ")


def _label(element: Element) -> str:
    return values.exact_text(element.get("label", ""), element.get("tui-label"))
