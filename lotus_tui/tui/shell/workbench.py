"""The state of the whole app, and the loop that turns keys into commands."""

from __future__ import annotations

import asyncio
import inspect
import traceback
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from typing import TypeVar

from textual.app import App

from lotus_tui.model.errors import CancelledError, LotusError
from lotus_tui.model.job import Job
from lotus_tui.model.project import Project
from lotus_tui.plugins.discovery import described
from lotus_tui.plugins.results import Finding, Tone
from lotus_tui.tui.chart.view import ChartView
from lotus_tui.tui.machine.view import MachineView
from lotus_tui.tui.project.tour import TourPane
from lotus_tui.tui.project.tree import TreePane
from lotus_tui.tui.shell import workers as working
from lotus_tui.tui.shell.bars import Footer, hints
from lotus_tui.tui.shell.commands import TABLE, Command, bound_to, key_name, key_of
from lotus_tui.tui.shell.console import RESTING_ROWS, ConsolePane
from lotus_tui.tui.shell.document import Document, Version
from lotus_tui.tui.shell.fields import PropertiesPane
from lotus_tui.tui.shell.layout import Layout
from lotus_tui.tui.shell.listeners import Herald
from lotus_tui.tui.shell.pane import Pane
from lotus_tui.tui.shell.rows import RowsPane
from lotus_tui.tui.shell.view import View
from lotus_tui.tui.source.pane import SourcePane
from lotus_tui.tui.terminal.entry import Entry
from lotus_tui.tui.terminal.keyboard import Gesture, Keyboard, Press
from lotus_tui.tui.terminal.lines import Line, is_ascii
from lotus_tui.tui.terminal.settings import Settings
from lotus_tui.tui.terminal.theme import DEFAULT, shipped_theme

T = TypeVar("T")
_CANCEL_KEYS = ("escape", "ctrl+c")


class Workbench:
    def __init__(self, app: App[int], encoding: str | None, needs_ascii: bool) -> None:
        self.app, self.encoding, self.needs_ascii = app, encoding, needs_ascii
        self.theme = replace(shipped_theme(DEFAULT), ascii_only=needs_ascii)
        is_ascii.set(lambda: self.theme.ascii_only)
        self.settings = Settings()
        self._herald = Herald()
        self.keyboard, self.entry = Keyboard(), Entry()
        self.document = Document.of(Project("untitled"))
        self.documents = [self.document]
        self.machines: MachineView = MachineView(self)
        self.charts = ChartView(self)
        self.tree, self.properties = TreePane(self), PropertiesPane(self)
        self.console, self.footer = ConsolePane(self), Footer(self)
        self.source, self.tour = SourcePane(self), TourPane(self)
        self.layout = Layout(self)
        self.focus: Pane | None = None
        """The pane that has the keys, when the stage does not."""
        self.command_history: list[str] = []
        self.last_key = ""
        self.timer: Job | None = None
        """Of the traces being appended to a file in the background."""
        self.faults: list[str] = []
        """Tracebacks of commands that failed through no fault of the user's."""
        self.is_busy = False
        """Whether a question or some work has the keys."""

    @property
    def view(self) -> View:
        return self.charts if self.charts.exists else self.machines

    @property
    def active(self) -> Pane:
        return self.focus or self.view.visible[0]

    @property
    def mode(self) -> str:
        return self.active.mode

    @property
    def stage_size(self) -> tuple[int, int]:
        return self.layout.stage_size

    def show(self, document: Document, model: str | None) -> None:
        self.document, document.showing = document, model

    def record(self, what: str, project: Project, *, amend: bool = False) -> None:
        """Make `project` the open one, as an edit that can be undone."""
        document = self.document
        version = Version(project, document.showing)
        if amend:
            document.history.present = version
        else:
            document.history.record(what, version)

    def notify(self, text: str, tone: Tone = Tone.PLAIN) -> None:
        """Say something until the next key."""
        self.console.notice = Finding(text, tone)

    def log(self, *findings: Finding) -> None:
        """Put findings in the console, which opens if they need the room."""
        if self.console.add(findings) > RESTING_ROWS and not self.source.is_open:
            self.focus = self.console

    async def prepare(self) -> None:
        """Have the views catch up with the model on show."""
        await self.charts.prepare()
        await self.machines.prepare()

    def sync(self) -> None:
        """Bring the screen up to date."""
        self.layout.arrange()

    def claim(self, pane: Pane) -> bool:
        """Give the keys to a pane that was clicked, unless a question is waiting for them."""
        if self.is_busy:
            return pane is self.active
        if pane is self.properties:
            self.post_command("properties")
            return False
        self.focus = None if pane in self.view.visible else pane
        return True

    def post_command(self, name: str) -> None:
        self.keyboard.put(partial(self.run, TABLE[name]))

    async def serve(self) -> None:
        """Take keys and run their commands, one at a time, for as long as the app lives."""
        while True:
            await self.attempt(self._catch_up)
            event = await self.keyboard.get()
            await self.attempt(partial(self._press, event) if isinstance(event, Press) else event)

    async def run(self, command: Command) -> None:
        if obstacle := command.obstacle(self):
            self.notify(f"{command.title}: {obstacle}", Tone.WARNING)
        elif inspect.isawaitable(outcome := command.action(self)):
            await outcome

    async def next_press(self, *, cancels: bool = True) -> Press:
        """The next key, for a question. Esc cancels the command that is asking."""
        with self._holding_keys():
            self.sync()
            while not isinstance(press := await self.keyboard.get(), Press):
                pass
        self.console.mark_seen()
        if cancels and press.key in TABLE["save"].keys:
            self.notify(
                "not saved: first finish this with enter, or leave it with esc", Tone.WARNING
            )
        if cancels and press.key in _CANCEL_KEYS:
            raise CancelledError("")
        return press

    async def work(
        self, title: str, task: Callable[[Job], T], job: Job | None = None, *, quiet: bool = False
    ) -> T:
        """Run a task in a thread, with progress shown and Esc to stop it."""
        job = job or Job()
        try:
            with self._holding_keys():
                return await working.run(self, title, task, job)
        finally:
            if job.warnings and not quiet:
                self.log(*(Finding(warning, Tone.WARNING) for warning in job.warnings))

    async def finish(self, title: str, task: Callable[[], T]) -> T:
        """Like `work`, for a short task that must not be left half done."""
        with self._holding_keys():
            return await working.finish(self, title, task)

    @contextmanager
    def _holding_keys(self) -> Iterator[None]:
        self.is_busy = True
        try:
            yield
        finally:
            self.is_busy = False

    @contextmanager
    def footer_showing(self, content: Callable[[int], Line]) -> Iterator[None]:
        before, self.footer.content = self.footer.content, content
        try:
            yield
        finally:
            self.footer.content = before

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """Lend the terminal to another program."""
        with nullcontext() if self.app.is_headless else self.app.suspend():
            yield
        self.layout.invalidate()

    @contextmanager
    def focusing(self, pane: Pane) -> Iterator[None]:
        before, self.focus = self.focus, pane
        try:
            yield
        finally:
            self.focus = before

    @asynccontextmanager
    async def dialog(
        self, pane: Pane, rows: int, keys: Sequence[tuple[str, str]], *, wide: bool = False
    ) -> AsyncIterator[None]:
        """Show a pane over the others, with room for `rows`, and give it the keys."""
        with self.focusing(pane), self.footer_showing(partial(hints, keys)):
            async with self.layout.floating(pane, rows, wide):
                yield

    async def _catch_up(self) -> None:
        self.console.follow(self.document)
        if said := list(self._herald.announce(self.documents)):
            self.console.add(said)
        await self.prepare()
        self.tour.advance()
        self.sync()
        # Lets Textual paint between the keys of a burst.
        await asyncio.sleep(0)

    async def _press(self, press: Press) -> None:
        self.console.mark_seen()
        self.last_key = press.key
        pane = self.active
        if not press.key or (isinstance(pane, RowsPane) and self._navigates(pane, press.key)):
            return
        # The console gives the keys back as soon as one is meant for the model.
        if pane is self.console and not bound_to(press.key, self.mode):
            self.focus = None
        if command := bound_to(press.key, self.mode):
            await self.run(command)
        elif press.key not in _CANCEL_KEYS:
            self.notify(f"{key_name(press.key)} does nothing here; {key_of('help')} lists the keys")

    def _navigates(self, pane: RowsPane, key: str) -> bool:
        return not bound_to(key, self.mode) and pane.navigate(key)

    async def attempt(self, gesture: Gesture) -> None:
        """The app outlives any command that fails."""
        try:
            await gesture()
        except CancelledError as stop:
            if stop.message:
                self.notify(stop.message)
        except LotusError as error:
            self.report(error)
        except Exception as fault:
            self.faults.append(traceback.format_exc())
            text = f"the command failed, but your work is unharmed: {described(fault)}"
            self.log(Finding(text, Tone.BAD))

    def report(self, error: LotusError) -> None:
        shown = (error.source_line or "").strip()[:200]
        self.log(Finding(str(error), Tone.BAD), *([Finding(f"  {shown}")] if shown else []))
