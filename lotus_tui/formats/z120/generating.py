"""Event-oriented text for a chart that has only its items."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from lotus_tui.formats.chart_source import asking_for
from lotus_tui.formats.z120.names import quoted, spelled
from lotus_tui.model.chart import (
    ENVIRONMENT,
    Act,
    Chart,
    Condition,
    Coregion,
    Event,
    Flow,
    Fragment,
    Item,
)

INDENT = "  "

_DURATION = re.compile(r"\[[^\];]*\]")
_STRING = re.compile(r"""'[^'\n]*'|"[^"\n]*\"""")


def generated(chart: Chart) -> str:
    stopped = {i.instance for i in chart.items if isinstance(i, Event) and i.act is Act.STOP}
    body = [
        *(f"{spelled(name)}: instance;" for name in chart.instances),
        *_lines(chart.items),
        *(f"{spelled(name)}: endinstance;" for name in chart.instances if name not in stopped),
    ]
    body = list(_nodes(chart.flow)) if chart.flow else body
    text = "\n".join([f"msc {spelled(chart.name)};", *_indented(body), "endmsc;\n"])
    return asking_for(chart.delivery, text, "z120")


def _nodes(flow: Flow) -> Iterator[str]:
    yield f"initial connect {_names(flow.start)};" if flow.start else "initial;"
    for node in flow.nodes:
        name = quoted(node.name) if node.name == "empty" else spelled(node.name)
        words = [node.kind, name] if node.kind in ("reference", "condition") else []
        words += ["connect", _names(node.following)] if node.following else []
        yield f"{spelled(node.label)}: {' '.join(words) or 'final'};"


def event_text(event: Event) -> str:
    """One statement, with no instance before it."""
    words = [event.act.value]
    if event.act is Act.ACTION:
        words.append(quoted(event.name))
    elif event.act is not Act.STOP:
        identifier = f",{spelled(event.id)}" if event.id else ""
        words.append(spelled(event.name) + identifier + _arguments(event))
    if event.is_message:
        words.append("to" if event.act is Act.OUT else "from")
        if event.stray:
            words.append("lost" if event.act is Act.OUT else "found")
        if event.partner:
            words.append(ENVIRONMENT if event.partner == ENVIRONMENT else spelled(event.partner))
    if event.before:
        words.append(f"before {_names(event.before)}")
    label = f"label {spelled(event.tag)}; " if event.tag else ""
    return f"{label}{' '.join(words)};"


def _arguments(event: Event) -> str:
    text = event.arguments
    if event.act is Act.START_TIMER and _DURATION.fullmatch(text):
        return f" {text}"
    if not text:
        return ""
    return f"({text})" if _can_stand_bare(text) else f"({quoted(text)})"


def _can_stand_bare(arguments: str) -> bool:
    code, depth = _STRING.sub("", arguments), 0
    for char in code:
        depth += (char == "(") - (char == ")")
        if depth < 0:
            return False
    return depth == 0 and not re.search(r";|/\*", code)


def _lines(items: Iterable[Item]) -> Iterator[str]:
    for item in items:
        match item:
            case Event():
                yield f"{spelled(item.instance)}: {event_text(item)}"
            case Condition():
                yield f"{_names(item.instances)}: condition {spelled(item.name)};"
            case Coregion():
                yield f"{spelled(item.instance)}: concurrent;"
                yield from _indented(_lines(item.events))
                yield f"{spelled(item.instance)}: endconcurrent;"
            case Fragment():
                yield from _fragment(item)


def _fragment(fragment: Fragment) -> Iterator[str]:
    operator, across = fragment.operator, _names(fragment.instances)
    most = "inf" if fragment.most is None else fragment.most
    bounds = f" <{fragment.least},{most}>" if operator == "loop" else ""
    for number, operand in enumerate(fragment.operands):
        yield f"{operator};" if number else f"{across}: {operator}{bounds} begin;"
        if operand.guard:
            yield f"{INDENT}{across}: condition {_guard(operand.guard)};"
        yield from _indented(_lines(operand.items))
    yield f"{operator} end;"


def _guard(text: str) -> str:
    if text == "otherwise":
        return text
    is_plain = text == text.strip() and text.isprintable() and not re.search("['\"]", text)
    return f"when ({text})" if is_plain and _can_stand_bare(text) else f"when {quoted(text)}"


def _names(names: Iterable[str]) -> str:
    return ", ".join(map(spelled, names))


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (INDENT + line for line in lines)
