"""Adding a message to the text of a term."""

from __future__ import annotations

from lotus_tui.formats.algebra.reader import subtrees, term_of, tree_of
from lotus_tui.formats.algebra.writer import check_spellable
from lotus_tui.formats.chart_source import source_of, spliced
from lotus_tui.model.chart import Event, events_of
from lotus_tui.model.grammar import end_of, start_of


def with_events(name: str, text: str, events: list[Event]) -> str:
    """Each event ends its instance's own part, if the term is in such parts; else the whole."""
    for event in events:
        check_spellable(event)
    for number, event in enumerate(events):
        if (edited := _in_own_part(name, text, event)) is None:
            return _after_everything(name, text, events[number:])
        text = edited
    return text


def _in_own_part(name: str, text: str, event: Event) -> str | None:
    source = source_of(name, text)
    body = tree_of(source)
    while body.data == "group":
        (body,) = subtrees(body)
    if body.data == "empty":
        return spliced(source.text, [(start_of(body), end_of(body), event.label)])
    parts = subtrees(body) if body.data == "parallel" else [body]
    owners = [{each.instance for each in events_of([term_of(source, part)])} for part in parts]
    own = [part for part, owner in zip(parts, owners, strict=True) if event.instance in owner]
    if body.data == "choice" or len(own) > 1 or any(len(owner) > 1 for owner in owners):
        return None
    gap = "\n  " if "\n" in source.text[start_of(body) : end_of(body)] else " "
    end, added = (end_of(own[0]), " . ") if own else (end_of(body), f"{gap}|| ")
    return spliced(source.text, [(end, end, added + event.label)])


def _after_everything(name: str, text: str, events: list[Event]) -> str:
    source = source_of(name, text)
    body = tree_of(source)
    if body.data == "group":
        (body,) = subtrees(body)
    opening, closing = ("(", ")") if body.data in ("choice", "parallel") else ("", "")
    start, end = start_of(body), end_of(body)
    added = "".join(f" . {event.label}" for event in events)
    return spliced(source.text, [(start, start, opening), (end, end, closing + added)])
