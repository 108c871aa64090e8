"""The built-in formats."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

from lotus_tui.plugins.registry import register_format


def _late(module: str, function: str) -> Callable[..., Any]:
    """A format's function, imported when first called."""
    return lambda *arguments: getattr(import_module(f"lotus_tui.formats.{module}"), function)(
        *arguments
    )


NATIVE = "LoTuS project"

_GAP = r"(?:\s|/\*(?s:.*?)\*/)*+"
_COMMENTS = r"(?:\s|#.*)*+"
_EVENTS = "out|in|action|starttimer|stoptimer|timeout|create|stop"

register_format(
    NATIVE,
    [".xml"],
    read=_late("lotus_xml", "read"),
    write=_late("lotus_xml", "write"),
    signature=r"(?s)\A\s*<(?:.*?<)??project[\s>]",
)
register_format(
    "Aldebaran",
    [".aut"],
    read=_late("aut", "read"),
    write=_late("aut", "write"),
    signature=r"(?i)\A\s*des\s*\(",
    one_model=True,
)
register_format(
    "PRISM transitions",
    [".tra"],
    read=_late("prism.reader", "read_tra"),
    write=_late("prism.explicit_writer", "write_tra"),
    signature=rf"\A\s*# Transitions \(|\A{_COMMENTS}\d+ \d+\s*\n\d+ (?:\d+ [\d.]|[\d./]+:\d)",
    one_model=True,
)
register_format(
    "PRISM labels",
    [".lab"],
    read=_late("prism.reader", "read_lab"),
    write=_late("prism.explicit_writer", "write_lab"),
    signature=rf'\A{_COMMENTS}0="init"',
    one_model=True,
)
register_format(
    "Z.120 chart",
    [".msc", ".mpr", ".z120"],
    read=_late("z120", "read"),
    write=_late("z120", "write"),
    signature=rf"(?i)\A{_GAP}(?:mscdocument\s|msc\s*\{{|msc\s[^;]*;)",
)
register_format(
    "process algebra",
    [".pa"],
    read=_late("algebra", "read"),
    write=_late("algebra", "write"),
    one_model=True,
    signature=rf"(?i)\A{_GAP}(?:lambda)?(?:{_GAP}\()*+{_GAP}(?:{_EVENTS})\s*\(",
)
register_format(
    "FSP",
    [".lts", ".fsp"],
    read=_late("fsp", "read"),
    write=_late("fsp.writer", "write"),
    # A listing; or a first process, which may have a name like TIMEOUT that other formats claim.
    signature=r"\A\s*Process:\s+\S.*\s+States:\s+\d+\s+Transitions:"
    rf"|\A{_GAP}[A-Z]\w*+{_GAP}(?:={_GAP}[(A-Z]|\(\s*[A-Z]\w*\s*=)",
)
register_format(
    "PRISM model", [".pm", ".prism"], write=_late("prism.language", "write"), one_model=True
)
register_format("Graphviz", [".dot", ".gv"], write=_late("dot", "write"))
register_format("Mermaid", [".mmd", ".mermaid"], write=_late("mermaid", "write"), one_model=True)
register_format("LaTeX", [".tex"], write=_late("chart_export.latex", "write"))
register_format("PlantUML", [".puml", ".plantuml"], write=_late("chart_export.plantuml", "write"))
register_format("SVG picture", [".svg"], write=_late("svg", "write"), one_model=True)
register_format("text picture", [".txt"], write=_late("text_picture", "write"))
