"""Holding the open project to a lecturer's specification before it is handed in."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from lotus_tui.model.job import Job
from lotus_tui.plugins import shipped
from lotus_tui.plugins.results import Context, Finding, Tone
from lotus_tui.tui.dialogs.file_picker import file_to_open
from lotus_tui.tui.shell.commands import command, has_model
from lotus_tui.tui.shell.console import ConsolePane, is_actionable
from lotus_tui.tui.shell.document import Document
from lotus_tui.tui.shell.interface import Shell


@command(
    "mark-project",
    "Mark this work against a specification, as the lecturer will",
    "ctrl+u",
    has_model,
)
async def mark_project(shell: Shell) -> None:
    from lotus_tui.operations.marking.specification import read_specification
    from lotus_tui.operations.marking.submission import main_system
    from lotus_tui.operations.marking.verdicts import Verdicts

    project = shell.document.project
    path = _shipped_specification(shell.document) or await file_to_open(
        shell, "The specification", {".lts": "FSP", ".fsp": "FSP"}
    )

    def task(job: Job) -> list[Finding]:
        checks, system = read_specification(path, job), main_system(project, None, job)
        verdicts = Verdicts(checks, system, Context(project, (), job))
        # A place in the specification is no place in the project's own source.
        found = [replace(finding, span=None) for _, finding in verdicts.each()]
        passed = sum(each.tone is Tone.GOOD for each in found)
        heading = Finding(f"{system.name} passes {passed}/{len(found)} of the checks", Tone.HEADING)
        return [heading, *verdicts.notes(), *found]

    findings = await shell.work("marking", task)
    shell.log(*findings)
    if any(map(is_actionable, findings)):
        shell.focus = shell.get(ConsolePane)


def _shipped_specification(document: Document) -> Path | None:
    name = document.label.removeprefix(shipped.EXAMPLE)
    return shipped.specifications().get(f"specs/{name}") if name != document.label else None
