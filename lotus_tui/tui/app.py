"""The Textual app: it owns the terminal, and hands every key to the workbench."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import partial

from textual import events
from textual.app import App, ComposeResult
from textual.filter import LineFilter

from lotus_tui.tui.ascii_filter import AsciiFilter
from lotus_tui.tui.features import customising, operations, project_files
from lotus_tui.tui.keyboard import Press
from lotus_tui.tui.workbench import Workbench


class LotusApp(App[int]):
    CSS = "Screen { overflow: hidden hidden; }"
    ENABLE_COMMAND_PALETTE = False
    AUTO_FOCUS = None
    TITLE = "lotus"

    def __init__(
        self, files: Sequence[str] = (), encoding: str | None = None, ascii_only: bool = False
    ) -> None:
        # Themes name their own colours, so Textual must pass them through unchanged.
        super().__init__(ansi_color=True)
        operations.add_commands()
        self.bench = Workbench(self, encoding, ascii_only)
        customising.apply_settings(self.bench)
        self.bench.keyboard.put(partial(project_files.start, self.bench, files))
        self._ascii_filter = AsciiFilter()

    def compose(self) -> ComposeResult:
        yield from self.bench.layout.panes
        yield self.bench.entry.widget

    def on_mount(self) -> None:
        self.run_worker(self.bench.serve())

    def on_resize(self) -> None:
        self.call_later(self.bench.sync)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key):
            text = event.character if event.is_printable and event.character else ""
            self.bench.keyboard.put(Press(text.strip() or event.key, text))
        elif isinstance(event, events.Paste):
            self.bench.keyboard.put(Press("paste", event.text))
        else:
            await super().on_event(event)

    def get_line_filters(self) -> Sequence[LineFilter]:
        filters = super().get_line_filters()
        return [*filters, self._ascii_filter] if self.bench.theme.ascii_only else filters


def run_app(files: Sequence[str], encoding: str | None, ascii_only: bool) -> int:
    app = LotusApp(files, encoding, ascii_only)
    app.run(mouse=app.bench.settings.mouse)
    for fault in app.bench.faults[:3]:
        print(f"An internal error, for a bug report:\n{fault}", file=sys.stderr)
    return app.return_code or 0
