"""The formats of sequence diagrams, which are read as charts."""

from __future__ import annotations

from lotus_tui.operations.formats import late
from lotus_tui.plugins.registry import register_format

_MSCGEN = r"\A(?:\s|(?:#|//).*|/\*(?s:.*?)\*/)*+(?:msc|xu)\s*\{"
_XMI = r"\A(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*+<[^>]*\s(?:xmi[.:]version|xmlns:xmi)\s*="
_PLANTUML = r"\A(?:\s|(?:['#]|title\s).*|/'(?s:.*?)'/)*+(?:@start[a-z]+|participant\s.*\n.*\n)"
_MERMAID = (
    r"\A\s*+(?:```mermaid\s*+)?(?:---(?s:.*?)\n---)?(?:\s|%%\{(?s:.*?)\}%%|%%.*)*+sequenceDiagram\b"
)


register_format(
    "UML in XMI", [".xmi", ".uml"], read=late("diagrams.xmi", "read"), signature=f"(?s){_XMI}"
)
register_format(
    "PlantUML sequence diagram",
    [".puml", ".plantuml", ".pu", ".iuml", ".wsd"],
    read=late("diagrams.plantuml", "read"),
    signature=f"(?i){_PLANTUML}",
)
register_format(
    "Mermaid sequence diagram",
    [".mmd", ".mermaid"],
    read=late("diagrams.mermaid", "read"),
    signature=f"(?i){_MERMAID}",
)
register_format(
    "mscgen",
    [".mscgen", ".mscin", ".xu"],
    read=late("diagrams.mscgen", "read"),
    signature=f"(?i){_MSCGEN}",
)
