"""Starting, opening and importing projects."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from lotus_tui.model.errors import InputError, LotusError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine
from lotus_tui.model.project import Project
from lotus_tui.model.source import Source
from lotus_tui.model.text import counted
from lotus_tui.operations.formats import NATIVE
from lotus_tui.plugins import files, shipped
from lotus_tui.plugins.registry import Format, registry
from lotus_tui.plugins.results import Finding, Tone
from lotus_tui.tui.dialogs.file_picker import Kinds, file_to_open
from lotus_tui.tui.dialogs.picker import Choice, narrowing, pick
from lotus_tui.tui.machine.compositions import Compositions
from lotus_tui.tui.project.tour import first_project
from lotus_tui.tui.shell.commands import TABLE, command
from lotus_tui.tui.shell.document import Document, holder_of
from lotus_tui.tui.shell.workbench import Workbench
from lotus_tui.tui.terminal.keyboard import Gesture
from lotus_tui.tui.terminal.recent import recent_files, remember

PROJECT_FILES = {".xml": NATIVE}
SOURCE_FILES = {".lts": "FSP source", ".fsp": "FSP source"}


async def start(bench: Workbench, names: Sequence[str]) -> None:
    """Open the files named on the command line or, if nothing is open, offer some."""
    for name in names:
        try:
            await open_file(bench, name)
        except LotusError as error:
            bench.report(error)
    bench.show(bench.documents[0], bench.documents[0].showing)
    if not names and bench.document.is_untouched:
        add_document(bench, blank_document("untitled"))
        await welcome(bench)


@command("welcome", "Open an example or a recent file", "O")
async def welcome(bench: Workbench) -> None:
    def opening(label: str, name: str, detail: str) -> Choice[Gesture]:
        return Choice(label, partial(open_file, bench, name), detail)

    described = shipped.descriptions()
    choices: list[Choice[Gesture]] = [
        Choice(
            "Take the tour",
            partial(bench.run, TABLE["tour"]),
            "five minutes, from drawing to a deadlock",
        ),
        Choice("New project", partial(bench.run, TABLE["new-project"]), "start drawing"),
        Choice("Open a file…", partial(open_picked, bench)),
        *(opening(path.name, str(path), f"recent, in {path.parent}") for path in recent_files()),
        *(
            opening(f"Example: {name}", shipped.EXAMPLE + name, words)
            for name, words in described.items()
        ),
    ]
    await (await pick(bench, "Welcome to lotus", narrowing(choices)))()


@command("tour", "Take the guided tour, or leave it")
def toggle_tour(bench: Workbench) -> None:
    if bench.tour.is_on:
        bench.tour.document = None
    else:
        add_document(bench, Document.of(first_project(), label="tour"))
        bench.tour.document, bench.tour.step, bench.focus = bench.document, 0, None


@command("new-project", "New project", "ctrl+n")
def new_project(bench: Workbench) -> None:
    add_document(bench, blank_document("untitled"))


@command("open", "Open a file", "ctrl+o")
async def open_picked(bench: Workbench) -> None:
    await open_file(bench, str(await file_to_open(bench, "Open", _readable())))


async def open_file(bench: Workbench, name: str) -> None:
    path, is_example = Path(name), name.startswith(shipped.EXAMPLE)
    if document := holder_of(path, bench.documents):
        return bench.show(document, document.showing)
    if not is_example and not os.path.lexists(path) and path.suffix.lower() in PROJECT_FILES:
        return add_document(bench, blank_document(path.stem, path))
    if not is_example and not os.path.lexists(path) and path.suffix.lower() in SOURCE_FILES:
        from lotus_tui.languages.fsp import parse_program

        return add_document(
            bench, Document.of(Project(path.stem, program=parse_program("", name)), path)
        )
    project, kind, fingerprint = await bench.work(
        f"opening {path.name}", partial(load_project, name, bench.encoding)
    )
    # Saving must never land on an example, or on a file in a format that would lose something.
    is_whole = project.program is not None and "\ufffd" not in project.program.text
    is_source = is_whole and path.suffix.lower() in SOURCE_FILES
    is_ours = (kind.name == NATIVE or is_source) and not is_example
    if not is_example:
        remember(path)
    document = Document.of(project, path if is_ours else None, path.name, fingerprint)
    document.compositions = await bench.work(
        f"opening {path.name}", partial(Compositions.found_in, project)
    )
    return add_document(bench, document)


def load_project(name: str, encoding: str | None, job: Job) -> tuple[Project, Format, str]:
    source = files.read_source(name, encoding, job)
    kind = files.reader_for(source)
    assert kind.read is not None
    try:
        project = kind.read(source)
    except InputError as fault:
        if not fault.line or not (draft := _as_draft(source, kind)):
            raise
        project = draft
        job.warn(str(fault))
    return project, kind, files.fingerprint(source.data)


def _as_draft(source: Source, kind: Format) -> Project | None:
    """A source text with an error opens all the same, to be mended in the editor."""
    if ".lts" in kind.extensions:
        from lotus_tui.languages.fsp import parse_program

        return Project(source.stem, program=parse_program(source.text, source.file, source.job))
    if ".mpr" in kind.extensions or ".pa" in kind.extensions:
        from lotus_tui.formats.chart_text import parse_chart

        is_term = ".pa" in kind.extensions
        chart = parse_chart(source.stem, source.text, "algebra" if is_term else "z120")
        return Project(source.stem, (chart,))
    return None


def blank_document(name: str, path: Path | None = None) -> Document:
    return Document.of(Project(name, (Machine.build("Component"),)), path)


def add_document(bench: Workbench, document: Document) -> None:
    """Open a project, in place of an untitled one that was never touched."""
    bench.documents = [*(each for each in bench.documents if not each.is_untouched), document]
    bench.show(document, document.showing)


@command("import", "Import the models of a file into this project", "I")
async def import_models(bench: Workbench) -> None:
    path = await file_to_open(bench, "Import", _readable())
    found, *_ = await bench.work(
        f"importing {path.name}", partial(load_project, str(path), bench.encoding)
    )
    before = bench.document.project
    project = await bench.work("importing", partial(before.including, found))
    if added := [name for name in project.names if name not in before.names]:
        bench.show(bench.document, added[0])
        bench.record("import", project)
    bench.log(Finding(f"imported {counted(len(added), 'model')} from {path}", Tone.GOOD))


def _readable() -> Kinds:
    return kinds_of(each for each in registry().formats.values() if each.read)


def kinds_of(formats: Iterable[Format], *, first_only: bool = False) -> Kinds:
    stop = 1 if first_only else None
    return {extension: each.name for each in formats for extension in each.extensions[:stop]}
