"""UML 2 interactions, as Papyrus, Enterprise Architect, Modelio and MagicDraw write them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from lotus_tui.formats.diagrams.builder import NOWHERE, Box, Branch, ChartBuilder, halves
from lotus_tui.formats.diagrams.xmi_model import XmiModel, id_of, kind_of, line_of, text_in
from lotus_tui.formats.xml_document import Element
from lotus_tui.model.chart import ENVIRONMENT, Event

_SKIPPED = {
    "InteractionUse": "the reference",
    "InteractionOccurrence": "the reference",
    "PartDecomposition": "the decomposition",
    "StateInvariant": "the state invariant",
    "Continuation": "the continuation",
    "DestructionOccurrenceSpecification": "the destruction",
    "GeneralOrdering": "the general ordering",
    "TimeConstraint": "the time constraint",
    "DurationConstraint": "the duration constraint",
}


def builders(model: XmiModel) -> Iterator[ChartBuilder]:
    for interaction in model.all("Interaction"):
        if model.related(interaction, "lifeline"):
            yield _Reading(model, interaction).builder()
        elif not model.related(interaction, "context") and "xmi.id" not in interaction.attrib:
            message = f"skipped {model.name(interaction)!r}, which has no lifelines"
            model.source.warn(message, line_of(interaction))


class _Reading:
    def __init__(self, model: XmiModel, interaction: Element) -> None:
        self._model, self._interaction = model, interaction
        self._builder = ChartBuilder(model.source, model.name(interaction))
        self._lifelines = model.related(interaction, "lifeline")
        self._covering = {
            end: lifeline
            for lifeline in self._lifelines
            for end in model.related(lifeline, "coveredBy")
        }
        self._operand_of = {
            each: each.getparent() for each in interaction.iter("fragment", "{*}fragment")
        }
        self._events: dict[Element, list[Event]] = {}
        """What happens at each occurrence."""

    def builder(self) -> ChartBuilder:
        for lifeline in self._lifelines:
            self._instance(lifeline)
        unplaced = [
            event
            for message in self._model.related(self._interaction, "message")
            for event in self._place(message)
        ]
        self._builder.top.items = [*self._items(self._interaction), *unplaced]
        for each in self._model.within(self._interaction):
            if what := _SKIPPED.get(kind_of(each)) or _SKIPPED.get(_capitalised(kind_of(each))):
                name = self._model.name(self._model.one(each, "refersTo")) or self._model.name(each)
                self._builder.skip(f"{what} {name!r}" if name else what, line_of(each))
        return self._builder

    def _instance(self, lifeline: Element) -> str:
        model = self._model
        part = model.one(lifeline, "represents")
        classifier = model.one(part, "type")
        name = model.name(lifeline) or model.name(part) or model.name(classifier)
        is_actor = "Actor" in (kind_of(part), kind_of(classifier))
        return self._builder.instance(id_of(lifeline) or name, name, is_actor=is_actor)

    def _instance_at(self, end: Element | None) -> str:
        if end is None:
            return NOWHERE
        lifeline = self._model.one(end, "covered")
        lifeline = self._covering.get(end) if lifeline is None else lifeline
        return ENVIRONMENT if lifeline is None else self._instance(lifeline)

    def _place(self, message: Element) -> list[Event]:
        """Puts its events at its occurrences. Returns those that have no place."""
        model, line = self._model, line_of(message)
        send, receive = model.one(message, "sendEvent"), model.one(message, "receiveEvent")
        name = model.name(message) or model.name(model.one(message, "signature"))
        name = name or ("reply" if message.get("messageSort") == "reply" else "")
        receiver = self._instance_at(receive)
        events = halves(self._instance_at(send), receiver, name, line)
        ends = [end for end in (send, receive) if end is not None and end in self._operand_of]
        if message.get("messageSort") == "createMessage":
            self._builder.skip(f"the creation of {receiver}; its message is kept", line)
        if not events:
            self._builder.skip(f"the message {name!r}, which touches no lifeline", line)
        elif not ends:
            model.source.warn(f"{name!r} has no place in the order, so it is put last", line)
            return events
        elif len(ends) == len(events) and len({self._operand_of[end] for end in ends}) == 1:
            for end, event in zip(ends, events, strict=True):
                self._events.setdefault(end, []).append(event)
        else:
            if len(ends) == len(events):
                message_text = (
                    f"{name!r} crosses the edge of a fragment; it is put where it is sent"
                )
                model.source.warn(message_text, line)
            self._events.setdefault(ends[0], []).extend(events)
        return []

    def _items(self, operand: Element) -> list[Event | Box]:
        items: list[Event | Box] = []
        for fragment in operand.iterchildren("{*}fragment"):
            self._model.source.job.tick()
            if kind_of(fragment) in ("CombinedFragment", "ConsiderIgnoreFragment"):
                items.append(self._box(fragment))
            items += self._events.get(fragment, [])
        return items

    def _box(self, fragment: Element) -> Box:
        model = self._model
        operands = list(fragment.iterchildren("{*}operand"))
        guards = [model.one(operand, "guard") for operand in operands]
        branches = [
            Branch(
                self._text(model.one(guard, "specification")) or model.name(guard),
                self._items(each),
            )
            for each, guard in zip(operands, guards, strict=True)
        ]
        operator = fragment.get("interactionOperator") or text_in(fragment, "interactionOperator")
        rounds = self._rounds(guards[0]) if guards else None
        return Box(operator.strip().lower() or "seq", line_of(fragment), branches, rounds)

    def _rounds(self, guard: Element | None) -> tuple[int, int | None] | None:
        texts = (self._text(self._model.one(guard, bound)) for bound in ("minint", "maxint"))
        least, most = (int(each) if re.fullmatch("[0-9]{1,6}", each) else None for each in texts)
        if not (least or most):
            return None
        return least or 0, max(most, least or 0) if most else None

    def _text(self, value: Element | None) -> str:
        if value is None:
            return ""
        stated = value.get("value") or value.get("body") or value.get("symbol")
        return (stated or text_in(value, "body") or text_in(value, "value")).strip()


def _capitalised(word: str) -> str:
    return word[:1].upper() + word[1:]
