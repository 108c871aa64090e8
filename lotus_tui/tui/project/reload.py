"""Noticing that a project's file has changed on disk, and reading it again."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from pathlib import Path

from lotus_tui.model.errors import LotusError
from lotus_tui.model.job import Job
from lotus_tui.plugins import files
from lotus_tui.plugins.results import Finding, Tone
from lotus_tui.tui.project.open import SOURCE_FILES, load_project
from lotus_tui.tui.shell.commands import command, key_of
from lotus_tui.tui.shell.document import Document
from lotus_tui.tui.shell.workbench import Workbench


def _a_file(bench: Workbench) -> str | None:
    return None if bench.document.path else "this project has no file yet"


@command("reload", "Read the project's file again, as an edit that can be undone", "", _a_file)
async def reload(bench: Workbench) -> None:
    document, path = bench.document, bench.document.path
    assert path is not None
    had_work = document.is_modified
    project, _, document.fingerprint = await bench.work(
        f"reloading {path.name}", partial(load_project, str(path), bench.encoding)
    )
    bench.record("reload", project)
    document.saved, document.outdated = project, None
    way_back = f"; {key_of('undo')} brings back your unsaved work" if had_work else ""
    bench.notify(f"{path.name} was read again{way_back}")


def has_changed_outside(document: Document) -> bool:
    """Whether it may have. Cheap enough to ask every second."""
    return _stamp(document.path) != document.stamp


async def reload_changed(bench: Workbench) -> None:
    """FSP source with no unsaved work follows its file. Any other change is only pointed out."""
    document, path = bench.document, bench.document.path
    if not (path and has_changed_outside(document)):
        return
    document.stamp = _stamp(path)
    found = await bench.work("comparing with the file", partial(_fingerprint, path))
    if found in ("", document.fingerprint):
        document.outdated = None
    elif path.suffix.lower() in SOURCE_FILES and not document.is_modified:
        await reload(bench)
        bench.notify(f"{path.name} changed on disk and was read again")
    elif not document.is_outdated:
        # Not a question, which the next key of someone who is drawing would answer.
        document.outdated = document.fingerprint
        keys = f"{key_of('reload')} reads it again, and {key_of('undo')} undoes that"
        bench.console.add([Finding(f"{path.name} changed on disk; {keys}", Tone.WARNING)])


def _stamp(path: Path | None) -> tuple[int, ...]:
    with suppress(OSError):
        if path:
            status = path.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return ()


def _fingerprint(path: Path, _: Job) -> str:
    with suppress(OSError, LotusError):
        return files.fingerprint(path)
    return ""
