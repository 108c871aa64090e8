"""Editing a model's source with its live picture, here or in the user's own editor."""

from __future__ import annotations

from functools import partial
from typing import Any

from lotus_tui.tui.shell.bars import hints
from lotus_tui.tui.shell.commands import TABLE, command
from lotus_tui.tui.shell.interface import Shell
from lotus_tui.tui.shell.view import current_view
from lotus_tui.tui.shell.workers import BackgroundValue
from lotus_tui.tui.source.editor import SourcePane, SourceView, Text, TextEditor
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
async def edit_text(shell: Shell) -> None:

    view = _source_view(shell)
    text = view.text
    editor = TextEditor(text.content)
    await shell.app.screen.mount(editor.widget)
    editor.go_to(text.first_line - 1, 0)
    shell.get(SourcePane).open(text, editor)
    _go_to_error(shell)
    draft = _Draft(shell, text)
    try:
        with shell.footer_showing(partial(hints, _KEYS)):
            while (press := await _next_key(shell, text)).key not in ("escape", "ctrl+c"):
                await _take(shell, press, draft)
                draft.follow(editor.text)
        await draft.catch_up(editor.text)
    finally:
        shell.get(SourcePane).close()
        view.stop_editing()
        editor.widget.remove()


class _Draft:
    """Keeps what is typed in the project, errors and all, as one edit to undo.

    A short text is there after every key. A long one follows as fast as it can be read.
    """

    def __init__(self, shell: Shell, text: Text[Any]) -> None:
        self._shell, self._text, self._start = shell, text, shell.document.project
        self._kept = shell.get(SourcePane).editor.text
        self._reading: BackgroundValue[object] = BackgroundValue(
            shell, lambda: shell.keyboard.put(Press(""))
        )

    def follow(self, typed: str) -> None:
        if typed != self._kept:
            parse = partial(self._text.parse, typed)
            if parsed := self._reading.get(typed, parse, is_slow=len(typed) > LONG_TEXT):
                self._keep(typed, parsed)

    async def catch_up(self, typed: str) -> None:
        if typed != self._kept:
            self._keep(typed, await self._shell.finish("reading", partial(self._text.parse, typed)))

    def _keep(self, typed: str, parsed: object) -> None:
        self._text.put(parsed, amend=self._shell.document.project is not self._start)
        self._kept = typed


async def _next_key(shell: Shell, text: Text[Any]) -> Press:
    shell.sync()
    if not await shell.keyboard.arrives_within(_PAUSE_SECONDS):
        text.look_at(shell.get(SourcePane).editor.cursor[0] + 1)
        await shell.attempt(shell.prepare)
        shell.get(SourcePane).explains_fault = True
    press = await shell.next_press(cancels=False)
    shell.get(SourcePane).explains_fault = False
    return press


async def _take(shell: Shell, press: Press, draft: _Draft) -> None:
    if press.key in TABLE["save"].keys:
        await draft.catch_up(shell.get(SourcePane).editor.text)
        await shell.attempt(partial(shell.run, "save"))
    elif press.key == "ctrl+p":
        shell.get(SourcePane).fills_stage = not shell.get(SourcePane).fills_stage
    elif press.key == "ctrl+g":
        await draft.catch_up(shell.get(SourcePane).editor.text)
        _go_to_error(shell)
    else:
        await shell.get(SourcePane).editor.take(press)


def _go_to_error(shell: Shell) -> None:
    if fault := shell.get(SourcePane).text.fault:
        shell.get(SourcePane).editor.go_to((fault.line or 1) - 1, (fault.column or 1) - 1)


def _source_view(shell: Shell) -> SourceView:
    view = current_view(shell)
    assert isinstance(view, SourceView)
    return view
