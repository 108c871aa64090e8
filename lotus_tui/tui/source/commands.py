"""Editing a model's source with its live picture, here or in the user's own editor."""

from __future__ import annotations

import os
import shlex
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from textual.app import SuspendNotSupported

from lotus_tui.model.errors import InputError
from lotus_tui.model.job import Job
from lotus_tui.plugins.files import read_source
from lotus_tui.tui.shell.background import Background
from lotus_tui.tui.shell.bars import hints
from lotus_tui.tui.shell.commands import TABLE, command
from lotus_tui.tui.shell.workbench import Workbench
from lotus_tui.tui.source.text import Text
from lotus_tui.tui.terminal.keyboard import Press

MODES = "chart process"
_KEYS = [
    ("esc", "done"),
    ("ctrl+s", "save"),
    ("ctrl+z", "undo"),
    ("ctrl+p", "picture"),
    ("ctrl+g", "go to the error"),
]
# Compiling and drawing wait for a pause in the typing.
_PAUSE_SECONDS = 0.15
# Past this many characters, reading the text after each key would hold up the next.
LONG_TEXT = 5_000


@command("edit-text", "Edit the source, with its picture in view", "e", modes=MODES, hint="edit")
async def edit_text(bench: Workbench) -> None:
    from lotus_tui.tui.source.editor import TextEditor

    view, text = bench.view, bench.view.text
    editor = TextEditor(text.content)
    await bench.app.screen.mount(editor.widget)
    editor.go_to(text.first_line - 1, 0)
    bench.source.open(text, editor)
    _go_to_error(bench)
    draft = _Draft(bench, text)
    try:
        with bench.footer_showing(partial(hints, _KEYS)):
            while (press := await _next_key(bench, text)).key not in ("escape", "ctrl+c"):
                await _take(bench, press, draft)
                draft.follow(editor.text)
        await draft.catch_up(editor.text)
    finally:
        bench.source.close()
        view.stop_editing()
        editor.widget.remove()


class _Draft:
    """Keeps what is typed in the project, errors and all, as one edit to undo.

    A short text is there after every key. A long one follows as fast as it can be read.
    """

    def __init__(self, bench: Workbench, text: Text[Any]) -> None:
        self._bench, self._text, self._start = bench, text, bench.document.project
        self._kept = bench.source.editor.text
        self._reading: Background[object] = Background(bench, lambda: bench.keyboard.put(Press("")))

    def follow(self, typed: str) -> None:
        if typed != self._kept:
            parse = partial(self._text.parse, typed)
            if parsed := self._reading.get(typed, parse, is_slow=len(typed) > LONG_TEXT):
                self._keep(typed, parsed)

    async def catch_up(self, typed: str) -> None:
        if typed != self._kept:
            self._keep(typed, await self._bench.finish("reading", partial(self._text.parse, typed)))

    def _keep(self, typed: str, parsed: object) -> None:
        self._text.put(parsed, amend=self._bench.document.project is not self._start)
        self._kept = typed


async def _next_key(bench: Workbench, text: Text[Any]) -> Press:
    bench.sync()
    if not await bench.keyboard.arrives_within(_PAUSE_SECONDS):
        text.look_at(bench.source.editor.cursor[0] + 1)
        await bench.attempt(bench.prepare)
        bench.source.explains_fault = True
    press = await bench.next_press(cancels=False)
    bench.source.explains_fault = False
    return press


async def _take(bench: Workbench, press: Press, draft: _Draft) -> None:
    if press.key in TABLE["save"].keys:
        await draft.catch_up(bench.source.editor.text)
        await bench.attempt(partial(bench.run, TABLE["save"]))
    elif press.key == "ctrl+p":
        bench.source.hides_picture = not bench.source.hides_picture
    elif press.key == "ctrl+g":
        await draft.catch_up(bench.source.editor.text)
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
    modes=f"{MODES} flow",
    hint="$EDITOR",
    place="spare",
)
async def edit_outside(bench: Workbench) -> None:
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
        text.put(await bench.finish("reading", partial(text.parse, edited)), amend=False)
