"""Asking, at the start, what to do with the work that an earlier run left."""

from __future__ import annotations

import time
from functools import partial
from pathlib import Path

from lotus_tui.model.errors import CancelledError, LotusError
from lotus_tui.model.project import Project
from lotus_tui.plugins import files
from lotus_tui.plugins.results import Finding, Tone
from lotus_tui.tui.dialogs.prompt import confirm
from lotus_tui.tui.project.open import add_document
from lotus_tui.tui.recovery.autosave import Autosaver
from lotus_tui.tui.recovery.copies import RecoveryCopy, abandoned_copies
from lotus_tui.tui.shell.document import Document, holder_of
from lotus_tui.tui.shell.workbench import Workbench

_ANSWERS = {"r": "recover", "d": "discard", "l": "later"}


async def offer_recovery(bench: Workbench, autosaver: Autosaver) -> None:
    """Esc leaves all that remain for later."""
    for copy in abandoned_copies():
        try:
            await _offer(bench, autosaver, copy)
        except CancelledError:
            return
        except (LotusError, OSError) as error:
            text = f"a recovery file cannot be read, and is kept: {error}"
            bench.console.add([Finding(text, Tone.BAD)])
        finally:
            if copy not in autosaver.copies:
                copy.release()


async def _offer(bench: Workbench, autosaver: Autosaver, copy: RecoveryCopy) -> None:
    project = await bench.work("reading", lambda job: files.load(copy.file, job=job))
    origin, _ = copy.about()
    when = time.strftime("%Y-%m-%d %H:%M", time.localtime(copy.file.stat().st_mtime))
    name = Path(origin.path).name or origin.label or project.name
    place = f" in {Path(origin.path).parent}" if origin.path else ""
    answer = await confirm(bench, f"Recover unsaved work of {when} on {name}{place}?", _ANSWERS)
    if answer == "r":
        whole = await bench.work("recovering", partial(copy.with_large, project))
        document = _recovered(bench, copy, whole)
        add_document(bench, document)
        if not copy.has_damaged_part:
            autosaver.adopt(document, copy)
    elif answer == "d":
        # `d` also deletes a state, so it may have been typed ahead by habit.
        question = f"Discard the unsaved work on {name} for good?"
        if await confirm(bench, question, {"y": "discard", "n": "keep"}) == "y":
            copy.remove()


def _recovered(bench: Workbench, copy: RecoveryCopy, project: Project) -> Document:
    origin, _ = copy.about()
    path, label = Path(origin.path) if origin.path else None, origin.label
    if path and holder_of(path, bench.documents):
        label, path = f"{path.stem}-recovered", None
    document = Document.of(project, path, label, origin.fingerprint)
    document.saved = None
    return document
