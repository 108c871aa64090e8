"""The rows of `<states>` and `<transitions>`, read while the file is being parsed.

Elements are dropped once read, so a large project never exists as a tree.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import compress, count, repeat
from operator import not_
from typing import Any, ClassVar, TypeVar

import numpy as np
from lxml import etree

from lotus_tui.formats.lotus_xml import values
from lotus_tui.formats.lotus_xml.extras import (
    Siblings,
    attributes_of,
    content_of,
    extras_of,
)
from lotus_tui.formats.xml_document import Address, Document, Element
from lotus_tui.model.column import Column, Indices, OnDemand, indices
from lotus_tui.model.errors import InputError
from lotus_tui.model.machine import Kind, Look
from lotus_tui.model.transitions import Extras, Transitions

Children = tuple[str, ...]
_Others = tuple[Any, ...]
"""The rest of a transition: the names of its other attributes, its children, then each value."""

T = TypeVar("T", bound=Hashable)
U = TypeVar("U")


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

    def address(self, row: int) -> Address:
        return Address(("project", "component", f"{self.tag}s", self.tag), self.earlier + row)

    def extras(self) -> Extras:
        return extras_of(attributes_of(self.element), self._siblings.rest(self.element))

    def read_children(self, finished: bool) -> None:
        """Reads and drops the children that the parser is done with."""
        ready = len(self.element) if finished else max(len(self.element) - 1, 0)
        with self.document.at(self.element):
            self._add(*self._with_children(list(self.element)[:ready]))
        del self.element[:ready]

    def _with_children(self, nodes: list[Element]) -> tuple[list[Element], list[Children]]:
        """The rows among `nodes`, and for each the comments above it and its unknown content."""
        only_rows = len(list(self.element.iterchildren(self.tag))) == len(self.element)
        text = etree.tostring(self.element, method="text", encoding="utf-8", with_tail=False)
        if only_rows and not (text.strip() or any(map(len, nodes)) or self._siblings.comments):
            return nodes, [()] * len(nodes)
        rows = list(self._siblings.known(nodes))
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
                raise self.document.error(fault.message, self.address(self.count)) from None
            self.count += 1


class _TextColumn:
    """Builds a column of texts from batches, so that a repeated text is stored once."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._codes = [indices()]

    def extend(self, texts: list[str]) -> None:
        first, distinct = len(self._texts), dict.fromkeys(texts)
        self._texts += distinct
        if len(distinct) == len(texts):
            self._codes.append(np.arange(first, len(self._texts), dtype=np.int32))
        else:
            code_of = dict(zip(distinct, count(first)))
            self._codes.append(indices(map(code_of.__getitem__, texts)))

    def column(self) -> Column[str]:
        codes = np.concatenate(self._codes)
        # Sorting their hashes shows that texts differ far sooner than a large table would.
        hashes = np.sort(np.fromiter(map(hash, self._texts), np.int64, len(self._texts)))
        if (hashes[1:] != hashes[:-1]).all():
            return Column(codes, tuple(self._texts))
        return Column.of(self._texts).take(codes)


class TransitionRows(Rows):
    """Reads transitions a column at a time. Nearly all of a large file's time goes here."""

    tag = "transition"

    def __init__(self, document: Document, element: Element, earlier: int = 0) -> None:
        super().__init__(document, element, earlier)
        self._ids = {"from": [indices()], "to": [indices()]}
        self._texts = {name: _TextColumn() for name in values.TRANSITION_TEXTS}
        self._others: dict[_Others, int] = defaultdict(count().__next__)
        self._other_codes = [indices()]
        self._integer = cache(values.integer)

    def table(self) -> tuple[Transitions, Indices]:
        """The transitions, between the file's ids; and the `tui-order` of each, or -1."""
        others = Column(np.concatenate(self._other_codes), list(self._others))
        parsed = self._parsed(others, _order_and_extras, range(len(others.values)))
        optional: dict[str, Column[Any]] = {
            "guard": self._texts["guard"].column(),
            "probability": self._probabilities(),
            "extras": Column.of(extras for _, extras in parsed).take(others.codes),
        }
        source, target = map(np.concatenate, self._ids.values())
        table = Transitions(source, self._texts["label"].column(), target, optional)
        return table, indices(order for order, _ in parsed)[others.codes]

    def _probabilities(self) -> Column[Fraction | None]:
        """Every spelling is checked now, but a fraction is made only when it is asked for."""
        spellings = self._texts["prob"].column()
        texts = spellings.values
        doubtful = compress(count(), map(not_, map(values.SURELY_A_PROBABILITY.fullmatch, texts)))
        self._parsed(spellings, values.probability, doubtful)
        fraction = cache(lambda code: values.probability(texts[code]))
        return Column(spellings.codes, OnDemand(len(texts), fraction))

    def _parsed(self, column: Column[T], parse: Callable[[T], U], codes: Iterable[int]) -> list[U]:
        """The values with these codes, parsed. A fault is put at the first row that has it."""
        parsed = []
        for code in self.document.source.job.each(codes):
            try:
                parsed.append(parse(column.values[code]))
            except InputError as fault:
                row = int(np.argmax(column.codes == code))
                raise self.document.error(fault.message, self.address(row)) from None
        return parsed

    def _add(self, elements: list[Element], children: list[Children]) -> None:
        texts = {name: np.full(len(elements), "", object) for name in self._texts}
        ids = {name: np.full(len(elements), None, object) for name in self._ids}
        other_codes = np.empty(len(elements), np.int32)
        for rows, columns in self._attribute_columns(elements):
            for name, column in ids.items():
                column[rows] = columns.pop(name, None)
            for name, column in texts.items():
                column[rows] = values.pop_column(columns, name, len(rows))
            contents = map(children.__getitem__, rows.tolist())
            others = zip(repeat(tuple(columns)), contents, *columns.values())
            other_codes[rows] = indices(map(self._others.__getitem__, others))
        for name, column in ids.items():
            self._ids[name].append(self._integers(name, column.tolist()))
        for name, column in texts.items():
            self._texts[name].extend(column.tolist())
        self._other_codes.append(other_codes)
        self.count += len(elements)

    def _attribute_columns(
        self, elements: list[Element]
    ) -> Iterator[tuple[Indices, dict[str, values.Texts]]]:
        """For each set of rows with the same attribute names: their numbers, and their columns."""
        # One XPath call gives every value far sooner than asking each element does.
        flat = np.array(self.element.xpath("transition/@*", smart_strings=False), object)
        layouts: Column[Any] = Column.of(map(tuple, map(Element.keys, elements)))
        widths = indices(map(len, layouts.values))[layouts.codes]
        starts = np.cumsum(widths) - widths
        for code, names in enumerate(layouts.values):
            rows = np.flatnonzero(layouts.codes == code)
            yield rows, {name: flat[starts[rows] + at] for at, name in enumerate(names)}

    def _integers(self, name: str, texts: list[str | None]) -> Indices:
        found: list[int] = []
        try:
            found.extend(map(self._integer, repeat(name), texts))
        except InputError as fault:
            raise self.document.error(
                fault.message, self.address(self.count + len(found))
            ) from None
        return indices(found)


def _order_and_extras(others: _Others) -> tuple[int, Extras]:
    names, children, *texts = others
    attributes = dict(zip(names, texts, strict=True))
    # These two follow from the composite states, and are made afresh on saving.
    attributes.pop("vID", None)
    attributes.pop("end", None)
    order = values.pop_integer(attributes, "tui-order")
    return -1 if order is None else order, extras_of(attributes, children)
