"""A machine as a PlantUML state diagram."""

from __future__ import annotations

import re

from lotus_tui.formats import palette
from lotus_tui.formats.state_diagrams.uml_text import MARK_OF, Escaping, UmlText
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind, Look, Machine

_SPECIAL = re.compile(
    r"""
    [^\w ,()=/?!'.+\-<>&|*@:;\[\]]         # the preprocessor or Creole might act on it
    | ([*/_\[.])(?=\1) | -(?=-.) | (?<=/)' # Creole's doubled marks; a comment
    | <(?![ =]) | (?<=^)[-*=|<>!:] | [<>]$ # a tag; a list, heading or table; an arrow's way
    | ^\  | \ (?=\ |$) | [^\S ]            # blanks that would be trimmed
    """,
    re.VERBOSE,
)
_ESCAPING = Escaping(_SPECIAL, "<U+{:04X}>".format)
_WITHOUT_LETTERS = re.compile(r"^\W+$")
"""PlantUML takes no such title, unless it has an escape."""
_LINES = {Kind.PLAIN: "", Kind.FINAL: " ##[bold]", Kind.ERROR: " ##[dashed]"}


def diagram(machine: Machine, job: Job) -> str:
    uml = UmlText(machine, _ESCAPING, job)
    title = _ESCAPING.text(machine.name or " ", _WITHOUT_LETTERS)
    head = ["@startuml", f"title {title}", "hide empty description"]
    return "\n".join([*head, *uml.declarations(_decoration), *uml.arrows(), "@enduml\n"])


def _decoration(kind: Kind, look: Look) -> str:
    own = palette.own_paint(look.colour)
    fill = own.fill if own else palette.KIND_FILLS[kind] if kind in MARK_OF else ""
    stereotype = f" <<{MARK_OF[kind]}>>" if kind in MARK_OF else ""
    return stereotype + (f" #{fill.lstrip('#')}" if fill else "") + _LINES[kind]
