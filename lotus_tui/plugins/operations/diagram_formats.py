"""The formats of sequence diagrams, which are read as charts."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from importlib import import_module

from lotus_tui.formats.source import Source
from lotus_tui.model.project import Project
from lotus_tui.plugins.registry import register_format, registry

_MSCGEN = r"\A(?:\s|(?:#|//).*|/\*(?s:.*?)\*/)*+(?:msc|xu)\s*\{"
_XMI = r"\A(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<[^>]*\s(?:xmi[.:]version|xmlns:xmi)\s*="
_PLANTUML = r"\A(?:\s|(?:['#]|title\s).*|/'(?s:.*?)'/)*+(?:@start[a-z]+|participant\s.*\n.*\n)"
_MERMAID = (
    r"\A\s*(?:```mermaid\s*)?(?:---(?s:.*?)\n---)?(?:\s|%%\{(?s:.*?)\}%%|%%.*)*+sequenceDiagram\b"
)


def _reader(module: str) -> Callable[[Source], Project]:
    return lambda source: import_module(f"lotus_tui.formats.diagrams.{module}").read(source)


def _leave_mscgen_unclaimed() -> None:
    """Z.120 shares the extension and the first word, and is asked first."""
    formats = registry().formats
    z120 = formats["Z.120 chart"]
    own = (z120.signature or "").removeprefix("(?i)")
    formats[z120.name] = replace(z120, signature=f"(?i)(?!{_MSCGEN}){own}")


register_format("UML in XMI", [".xmi", ".uml"], read=_reader("xmi"), signature=f"(?s){_XMI}")
register_format(
    "PlantUML sequence diagram",
    [".puml", ".plantuml", ".pu", ".iuml", ".wsd"],
    read=_reader("plantuml"),
    signature=f"(?i){_PLANTUML}",
)
register_format(
    "Mermaid sequence diagram",
    [".mmd", ".mermaid"],
    read=_reader("mermaid"),
    signature=f"(?i){_MERMAID}",
)
register_format(
    "mscgen", [".mscgen", ".mscin", ".xu"], read=_reader("mscgen"), signature=f"(?i){_MSCGEN}"
)
_leave_mscgen_unclaimed()
