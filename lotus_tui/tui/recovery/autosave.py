"""Keeping the recovery copies level with the open projects, away from the thread that draws."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from lotus_tui.model.errors import LotusError
from lotus_tui.tui.recovery.copies import Origin, RecoveryCopy, recovery_folder
from lotus_tui.tui.shell.document import Document

if TYPE_CHECKING:
    from lotus_tui.tui.shell.workbench import Workbench

_PAUSE_SECONDS = 0.5


class Autosaver:
    """Projects are immutable, so its threads read them without a lock."""

    def __init__(self, bench: Workbench, complain: Callable[[str], None]) -> None:
        self._bench, self._complain = bench, complain
        self._copies: dict[Document, RecoveryCopy] = {}
        self._small_lock, self._large_lock = threading.Lock(), threading.Lock()
        self._stirred, self._large_due = threading.Event(), threading.Event()
        self._has_complained = self._is_finished = False
        self.failure: str | None = None
        """Why the last `write` did not keep everything."""

    @property
    def copies(self) -> list[RecoveryCopy]:
        return list(self._copies.values())

    def start(self) -> None:
        for loop in (self._follow_edits, self._follow_large):
            threading.Thread(target=loop, name="autosave", daemon=True).start()

    def stir(self) -> None:
        """The user did something. Without this the threads sleep."""
        self._stirred.set()

    def adopt(self, document: Document, copy: RecoveryCopy) -> None:
        """Carry on with the copy that an open project was recovered from."""
        with self._small_lock:
            if own := self._copies.get(document):
                own.remove()
            self._copies[document] = copy

    def write(self) -> None:
        """Keep each modified project, less its large machines, and drop the other copies."""
        with self._small_lock:
            self.failure = None
            documents = [] if self._is_finished else list(self._bench.documents)
            modified = [each for each in documents if each.is_modified]
            for document in modified:
                with self._reporting():
                    self._copy_of(document).write(document.project, _origin(document))
            for document in self._copies.keys() - modified:
                self._copies.pop(document).remove()

    def write_large(self) -> None:
        with self._large_lock:
            for copy in self.copies:
                with self._reporting():
                    copy.write_large()

    def finish(self) -> None:
        """After a clean quit, when all was either saved or discarded."""
        self._is_finished = True
        self.write()

    def _copy_of(self, document: Document) -> RecoveryCopy:
        copy = self._copies.get(document)
        if copy is None or not copy.folder.exists():
            copy = self._copies[document] = RecoveryCopy.create()
        return copy

    def _follow_edits(self) -> None:
        while self._stirred.wait():
            time.sleep(_PAUSE_SECONDS)
            self._stirred.clear()
            # A command that is still running may yet change a project.
            if not self._bench.keyboard.idle.is_set():
                self.stir()
            self.write()
            self._large_due.set()

    def _follow_large(self) -> None:
        while self._large_due.wait():
            self._large_due.clear()
            self.write_large()

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Whatever keeps one project from being written must not stop the others."""
        try:
            yield
        except Exception as fault:
            self.failure = f"unsaved work cannot be kept in {recovery_folder()}: {_reason(fault)}"
            if not self._has_complained:
                self._has_complained = True
                self._complain(self.failure)


def _origin(document: Document) -> Origin:
    path = os.path.abspath(document.path) if document.path else ""
    return Origin(path, document.label, document.fingerprint)


def _reason(fault: Exception) -> str:
    if isinstance(fault, LotusError):
        return fault.message
    return (isinstance(fault, OSError) and fault.strerror) or repr(fault)
