"""Opening, saving, importing, exporting and closing projects, and leaving the app."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial, reduce
from pathlib import Path

from lotus_tui.formats.source import Output
from lotus_tui.model.errors import InputError, LotusError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine
from lotus_tui.model.project import Project
from lotus_tui.model.text import counted
from lotus_tui.plugins import files, shipped
from lotus_tui.plugins.operations.formats import NATIVE
from lotus_tui.plugins.registry import Format, registry
from lotus_tui.plugins.results import Finding, Tone
from lotus_tui.tui import needs
from lotus_tui.tui.commands import TABLE, command
from lotus_tui.tui.dialogs.file_picker import Kinds, file_to_open, file_to_write
from lotus_tui.tui.dialogs.picker import Choice, narrowing, pick
from lotus_tui.tui.dialogs.prompt import confirm
from lotus_tui.tui.document import Document, holder_of
from lotus_tui.tui.features.components import shown_model
from lotus_tui.tui.keyboard import Gesture
from lotus_tui.tui.recent import recent_files, remember
from lotus_tui.tui.workbench import Workbench

_PROJECT_FILES = {".xml": NATIVE}


async def start(bench: Workbench, names: Sequence[str]) -> None:
    """Open the files named on the command line or, if nothing is open, offer some."""
    for name in names:
        try:
            await open_file(bench, name)
        except LotusError as error:
            bench.report(error)
    bench.show(bench.documents[0], bench.documents[0].showing)
    if not names and bench.document.is_untouched:
        add_document(bench, _blank("untitled"))
        await welcome(bench)


@command("welcome", "Open an example or a recent file", "O")
async def welcome(bench: Workbench) -> None:
    def opening(label: str, name: str, detail: str) -> Choice[Gesture]:
        return Choice(label, partial(open_file, bench, name), detail)

    described = shipped.descriptions()
    choices: list[Choice[Gesture]] = [
        Choice("New project", partial(bench.run, TABLE["new-project"]), "start drawing"),
        Choice("Open a file…", partial(open_picked, bench)),
        *(opening(path.name, str(path), f"recent, in {path.parent}") for path in recent_files()),
        *(
            opening(f"Example: {name}", shipped.EXAMPLE + name, described.get(name, ""))
            for name in shipped.examples()
        ),
    ]
    await (await pick(bench, "Welcome to lotus", narrowing(choices)))()


@command("new-project", "New project", "ctrl+n")
def new_project(bench: Workbench) -> None:
    add_document(bench, _blank("untitled"))


@command("open", "Open a file", "ctrl+o")
async def open_picked(bench: Workbench) -> None:
    await open_file(bench, str(await file_to_open(bench, "Open", _readable())))


async def open_file(bench: Workbench, name: str) -> None:
    path, is_example = Path(name), name.startswith(shipped.EXAMPLE)
    if document := holder_of(path, bench.documents):
        return bench.show(document, document.showing)
    if not is_example and not os.path.lexists(path) and path.suffix.lower() in _PROJECT_FILES:
        return add_document(bench, _blank(path.stem, path))
    project, kind, fingerprint = await bench.work(
        f"opening {path.name}", partial(_load, name, bench.encoding)
    )
    # Saving writes our own format, so it must never land on an example or another tool's file.
    is_ours = kind.name == NATIVE and not is_example
    if not is_example:
        remember(path)
    return add_document(
        bench, Document.of(project, path if is_ours else None, path.name, fingerprint)
    )


def _load(name: str, encoding: str | None, job: Job) -> tuple[Project, Format, str]:
    source = files.read_source(name, encoding, job)
    kind = files.reader_for(source)
    assert kind.read is not None
    return kind.read(source), kind, files.fingerprint(source.data)


def _blank(name: str, path: Path | None = None) -> Document:
    return Document.of(Project(name, (Machine.build("Component"),)), path)


def add_document(bench: Workbench, document: Document) -> None:
    """Open a project, in place of an untitled one that was never touched."""
    bench.documents = [*(each for each in bench.documents if not each.is_untouched), document]
    bench.show(document, document.showing)


@command("save", "Save the project", "ctrl+s", hint="save", place="title")
async def save(bench: Workbench) -> None:
    document = bench.document
    if document.path is None:
        return await save_as(bench)
    try:
        return await _save_to(bench, document.path, document.fingerprint)
    except files.ChangedOnDiskError as change:
        question = f"{document.path.name} {change.message}. Replace it with this project?"
    if await confirm(bench, question, {"r": "replace", "s": "save as"}) == "s":
        return await save_as(bench)
    return await _save_to(bench, document.path)


@command("save-as", "Save the project under another name", "S")
async def save_as(bench: Workbench) -> None:
    document = bench.document
    suggested = Path(document.label.removeprefix(shipped.EXAMPLE)).stem or document.project.name
    path = await file_to_write(bench, "Save as", _PROJECT_FILES, suggested)
    _refuse_if_held(path, (each for each in bench.documents if each is not document))
    await _save_to(bench, path)


async def _save_to(bench: Workbench, path: Path, expected: str | None = None) -> None:
    """With no fingerprint `expected`, the user has just agreed to replace what is there."""
    document, project = bench.document, bench.document.project

    def task(job: Job) -> str:
        write = registry().formats[NATIVE].write
        assert write is not None
        replaced = files.fingerprint(path) if expected is None else expected
        return files.write_if_unchanged(path, write(project, Output(job=job)), replaced)

    document.fingerprint = await bench.work("saving", task)
    document.path, document.saved = path, project
    remember(path)
    bench.notify(f"saved {path}", Tone.GOOD)


def _refuse_if_held(path: Path, documents: Iterable[Document]) -> None:
    if holder_of(path, documents):
        raise InputError("an open project has this file; choose another name", file=str(path))


@command("import", "Import the models of a file into this project", "I")
async def import_models(bench: Workbench) -> None:
    path = await file_to_open(bench, "Import", _readable())
    found, *_ = await bench.work(
        f"importing {path.name}", partial(_load, str(path), bench.encoding)
    )
    if found.models:
        project = reduce(Project.adding, found.models, bench.document.project)
        bench.show(bench.document, project.names[-len(found.models)])
        bench.record("import", project)
    bench.log(Finding(f"imported {counted(len(found.models), 'model')} from {path}", Tone.GOOD))


@command("export", "Export the model, as a picture or for another tool", "E", needs.model)
async def export_model(bench: Workbench) -> None:
    model = bench.view.as_seen() or shown_model(bench)
    kinds = _kinds((each for each in registry().formats.values() if each.write), first_only=True)
    path = await file_to_write(bench, f"Export {model.name}", kinds, model.name)
    _refuse_if_held(path, bench.documents)
    project = replace(bench.document.project, models=(model,))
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
        bench.documents.append(_blank("untitled"))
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


def _readable() -> Kinds:
    return _kinds(each for each in registry().formats.values() if each.read)


def _kinds(formats: Iterable[Format], *, first_only: bool = False) -> Kinds:
    stop = 1 if first_only else None
    return {extension: each.name for each in formats for extension in each.extensions[:stop]}
