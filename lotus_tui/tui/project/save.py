"""Saving, exporting and closing projects, and leaving the app."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from lotus_tui.model.errors import CancelledError
from lotus_tui.model.job import Job
from lotus_tui.model.program import Process
from lotus_tui.model.project import Project
from lotus_tui.model.source import Output
from lotus_tui.operations.formats import NATIVE
from lotus_tui.plugins import files, shipped
from lotus_tui.plugins.registry import registry
from lotus_tui.plugins.results import Finding, Tone
from lotus_tui.tui.dialogs.file_picker import file_to_write
from lotus_tui.tui.dialogs.prompt import confirm
from lotus_tui.tui.machine import needs
from lotus_tui.tui.project.components import shown_model
from lotus_tui.tui.project.open import (
    PROJECT_FILES,
    SOURCE_FILES,
    blank_document,
    kinds_of,
)
from lotus_tui.tui.project.reload import reload
from lotus_tui.tui.shell.commands import command
from lotus_tui.tui.shell.document import Document, refuse_if_held
from lotus_tui.tui.shell.workbench import Workbench
from lotus_tui.tui.terminal.recent import remember


@command("save", "Save the project", "ctrl+s", hint="save", place="title")
async def save(bench: Workbench) -> None:
    document = bench.document
    if (
        document.path
        and document.path.suffix.lower() in SOURCE_FILES
        and not _is_only_source(document.project)
    ):
        bench.notify("FSP source cannot hold drawn components, so this is saved as a project")
        return await save_as(bench)
    if document.path is None:
        return await save_as(bench)
    try:
        return await _save_to(bench, document.path, document.fingerprint)
    except files.ChangedOnDiskError as change:
        question = f"{document.path.name} {change.message}. Replace it with this project?"
    answer = await confirm(bench, question, {"r": "replace", "s": "save as", "l": "load that"})
    if answer == "l":
        await reload(bench)
        # The work is now only in the history, so a quit that asked for this save must not go on.
        raise CancelledError("")
    if answer == "s":
        return await save_as(bench)
    return await _save_to(bench, document.path)


@command("save-as", "Save the project under another name", "S")
async def save_as(bench: Workbench) -> None:
    document = bench.document
    suggested = Path(document.label.removeprefix(shipped.EXAMPLE)).stem or document.project.name
    kinds = {".lts": SOURCE_FILES[".lts"]} if _is_only_source(document.project) else {}
    path = await file_to_write(bench, "Save as", kinds | PROJECT_FILES, suggested)
    refuse_if_held(path, (each for each in bench.documents if each is not document))
    await _save_to(bench, path)


async def _save_to(bench: Workbench, path: Path, expected: str | None = None) -> None:
    """With no fingerprint `expected`, the user has just agreed to replace what is there."""
    document, project = bench.document, bench.document.project

    def task(job: Job) -> str:
        write = (
            files.writer_for(path).write
            if path.suffix.lower() in SOURCE_FILES
            else registry().formats[NATIVE].write
        )
        assert write is not None
        replaced = files.fingerprint(path) if expected is None else expected
        return files.write_if_unchanged(path, write(project, Output(job=job)), replaced)

    document.fingerprint = await bench.work("saving", task)
    document.path, document.saved = path, project
    remember(path)
    bench.notify(f"saved {path}", Tone.GOOD)


@command("export", "Export the model, as a picture or for another tool", "E", needs.model)
async def export_model(bench: Workbench) -> None:
    entry = bench.document.entry
    built = await bench.machines.compiled.build(entry) if isinstance(entry, Process) else None
    model = bench.view.as_seen() or built or shown_model(bench)
    fit = (each for each in registry().formats.values() if each.write and each.can_hold(model))
    kinds = kinds_of(fit, first_only=True)
    path = await file_to_write(bench, f"Export {model.name}", kinds, model.name)
    refuse_if_held(path, bench.documents)
    project = replace(bench.document.project, models=(model,), program=None)
    width, ascii_only = bench.stage_size[0], bench.theme.ascii_only
    await bench.work(
        "exporting", lambda job: files.write(project, path, Output(width, ascii_only, job))
    )
    bench.log(Finding(f"wrote {path}", Tone.GOOD))


@command("close", "Close the project", "X")
async def close(bench: Workbench) -> None:
    document = bench.document
    await _offer_to_save(bench, document)
    bench.documents.remove(document)
    if not bench.documents:
        bench.documents.append(blank_document("untitled"))
    bench.show(bench.documents[-1], bench.documents[-1].showing)


@command("quit", "Quit", "q ctrl+q ctrl+c", hint="quit", place="title")
async def quit_app(bench: Workbench) -> None:
    for document in list(bench.documents):
        await _offer_to_save(bench, document)
    bench.app.exit(0)


async def _offer_to_save(bench: Workbench, document: Document) -> None:
    if document.is_modified:
        bench.show(document, document.showing)
        await bench.prepare()
        question = f"{document.title.rstrip('*')} has unsaved work. Save it?"
        if await confirm(bench, question, {"y": "save", "n": "discard"}) == "y":
            await save(bench)


def _is_only_source(project: Project) -> bool:
    return project.program is not None and not project.models and not project.variables
