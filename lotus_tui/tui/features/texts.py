"""Editing a model's source beside its live picture, here or in the user's own editor."""

from __future__ import annotations

import os
import shlex
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from textual.app import SuspendNotSupported

from lotus_tui.model.errors import InputError
from lotus_tui.model.job import Job
from lotus_tui.plugins.files import read_source
from lotus_tui.plugins.results import Tone
from lotus_tui.tui.commands import TABLE, command
from lotus_tui.tui.keyboard import Press
from lotus_tui.tui.panes.bars import hints
from lotus_tui.tui.texts import Text
from lotus_tui.tui.workbench import Workbench

MODES = "chart process"
_KEYS = [("esc", "done"), ("ctrl+s", "save"), ("ctrl+z", "undo"), ("ctrl+g", "go to the error")]
# Compiling and drawing wait for a pause in the typing.
_PAUSE_SECONDS = 0.15


@command("edit-text", "Edit the source, beside its picture", "e", modes=MODES, hint="edit")
async def edit_text(bench: Workbench) -> None:
    from lotus_tui.tui.text_editor import TextEditor

    view, text = bench.view, bench.view.text
    editor = TextEditor(text.content)
    await bench.app.screen.mount(editor.widget)
    editor.go_to(text.first_line - 1, 0)
    bench.source.open(text, editor)
    _go_to_error(bench)
    start = bench.document.project
    try:
        with bench.footer_showing(lambda _: hints(_KEYS)):
            while (press := await _next_key(bench, text)).key not in ("escape", "ctrl+c"):
                before = editor.text
                await _take(bench, press)
                # The project holds the text after every key, errors and all, as one edit to undo.
                if editor.text != before:
                    text.put(editor.text, amend=bench.document.project is not start)
    finally:
        bench.source.close()
        view.stop_editing()
        editor.widget.remove()


async def _next_key(bench: Workbench, text: Text) -> Press:
    bench.sync()
    if not await bench.keyboard.arrives_within(_PAUSE_SECONDS):
        text.look_at(bench.source.editor.cursor[0] + 1)
        await bench.attempt(bench.prepare)
        if (fault := text.fault) and not bench.console.notice:
            bench.notify(f"line {fault.line or 1}: {fault.message}", Tone.BAD)
    return await bench.next_press(cancels=False)


async def _take(bench: Workbench, press: Press) -> None:
    if press.key in TABLE["save"].keys:
        await bench.attempt(partial(bench.run, TABLE["save"]))
    elif press.key == "ctrl+g":
        _go_to_error(bench)
    else:
        await bench.source.editor.take(press)


def _go_to_error(bench: Workbench) -> None:
    if fault := bench.source.text.fault:
        bench.source.editor.go_to((fault.line or 1) - 1, (fault.column or 1) - 1)


@command(
    "external-editor",
    "Edit the source in $EDITOR",
    "ctrl+e",
    modes=MODES,
    hint="$EDITOR",
    place="spare",
)
def edit_outside(bench: Workbench) -> None:
    text, chosen = bench.view.text, os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"source{text.extension}")
        path.write_text(text.content, "utf-8")
        try:
            with bench.suspended():
                subprocess.run([*shlex.split(chosen), path], check=False)
        except (OSError, ValueError, SuspendNotSupported) as fault:
            raise InputError(f"cannot run the editor {chosen!r}: {fault}") from None
        edited = read_source(path, None, Job()).text
    if edited != text.content:
        text.put(edited, amend=False)
