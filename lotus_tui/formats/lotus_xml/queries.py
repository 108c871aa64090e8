"""A machine's state labels and saved properties, in elements that the Java tool ignores."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from lotus_tui.formats.lotus_xml.document import Document, Spot
from lotus_tui.formats.lotus_xml.extras import Element, attributes_of, content_of
from lotus_tui.formats.lotus_xml.values import Attributes, integer, pop_text, text_attribute
from lotus_tui.model.column import Indices, indices
from lotus_tui.model.errors import InputError, listing
from lotus_tui.model.machine import Label, Machine, Property

LABEL, PROPERTY = "tui-state-label", "tui-property"
_AVOIDED_STATE, _AVOIDED_ACTION = "tui-avoid-state", "tui-avoid-action"


def labels_and_properties(machine: Machine) -> Iterator[str]:
    for label in machine.labels:
        # A label may still hold the ids of states that have since been deleted.
        ids = " ".join(map(str, label.ids[np.isin(label.ids, machine.ids)].tolist()))
        yield f'\t\t<{LABEL}{text_attribute("name", label.name)} ids="{ids}"/>\n'
    yield from map(_property_element, machine.properties)


def _property_element(saved: Property) -> str:
    texts = {"query": saved.query, "start": saved.start, "after": saved.after}
    own = "".join(text_attribute(name, text) for name, text in texts.items() if text is not None)
    avoided = {_AVOIDED_STATE: saved.avoid_states, _AVOIDED_ACTION: saved.avoid_actions}
    inside = "".join(
        f"\t\t\t<{tag}{text_attribute('name', name)}/>\n"
        for tag, names in avoided.items()
        for name in names
    )
    return f"\t\t<{PROPERTY}{own}" + (f">\n{inside}\t\t</{PROPERTY}>\n" if inside else "/>\n")


def read_labels(
    document: Document, elements: Iterable[Element], state_ids: Indices
) -> tuple[Label, ...]:
    labels: dict[str, Label] = {}
    for element in elements:
        with document.at(element):
            attributes = attributes_of(element)
            name = _pop_required(attributes, "name", "done")
            if name in labels:
                raise InputError(f"there are two labels named {name!r}; remove one")
            ids = indices(integer("ids", word) for word in attributes.pop("ids", "").split())
            is_known = np.isin(ids, state_ids)
            if unknown := listing(map(str, ids[~is_known].tolist())):
                message = f"the label {name!r} loses ids that no state has: {unknown}"
                document.warn(message, Spot.of(element))
            if attributes or content_of(element):
                document.warn(f"the label {name!r} keeps only its name and ids", Spot.of(element))
            labels[name] = Label(name, ids[is_known])
    return tuple(labels.values())


def read_property(document: Document, element: Element) -> Property:
    """The query is not parsed here: one with a mistake is kept, to be mended in the app."""
    with document.at(element):
        attributes = attributes_of(element)
        saved = Property(
            _pop_required(attributes, "query", "P=? [ F &quot;final&quot; ]"),
            pop_text(attributes, "start") if "start" in attributes else None,
            pop_text(attributes, "after") if "after" in attributes else None,
            _avoided(element, _AVOIDED_STATE),
            _avoided(element, _AVOIDED_ACTION),
        )
        if attributes or len(content_of(element)) > len(saved.avoid_states + saved.avoid_actions):
            message = "a property keeps only its query, start, after and what it avoids"
            document.warn(message, Spot.of(element))
    return saved


def _avoided(element: Element, tag: str) -> tuple[str, ...]:
    children = element.iterchildren(tag)
    return tuple(_pop_required(attributes_of(child), "name", "alarm") for child in children)


def _pop_required(attributes: Attributes, name: str, example: str) -> str:
    if name not in attributes:
        raise InputError(f'{name} is missing; write one, as in {name}="{example}"')
    return pop_text(attributes, name)
