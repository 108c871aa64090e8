"""Leaving promptly, with the work kept, on a hang-up, a signal or a crash.

None of this waits for the event loop, which may be busy, or blocked on a terminal that has gone.
"""

from __future__ import annotations

import os
import select
import signal
import sys
import termios
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from lotus_tui.model.text import printable
from lotus_tui.tui.recovery.autosave import Autosaver

_SIGNALS = (signal.SIGHUP, signal.SIGTERM, signal.SIGINT, signal.SIGQUIT)
# Drawn work takes milliseconds. If a disk stalls, keeping it matters more than leaving on time.
_DRAWN_WORK_SECONDS = 20.0
_LARGE_WORK_SECONDS = 0.8
_LAST_MESSAGE_SECONDS = 0.3
# Undoes Textual's modes: mouse, focus, paste, resize reports, keyboard, wrap, screen and cursor.
_RESET = (
    "\x1b[?2026l\x1b[?1000l\x1b[?1003l\x1b[?1015l\x1b[?1006l\x1b[?1016l\x1b[?1004l\x1b[?2004l"
    "\x1b[?2048l\x1b[<u\x1b[?7h\x1b[0m\x1b[?1049l\x1b[?25h"
)


class Watchdog:
    def __init__(self, autosaver: Autosaver) -> None:
        self._autosaver = autosaver
        self._input, self._output = os.dup(0), os.dup(2)
        self._modes = termios.tcgetattr(self._input)
        self._leaving = threading.Lock()

    def start(self) -> None:
        # Python's handlers wait for the main thread, but the wake-up pipe is written at once.
        signals, wake_up = os.pipe()
        os.set_blocking(wake_up, False)
        signal.set_wakeup_fd(wake_up)
        for number in _SIGNALS:
            signal.signal(number, lambda *_: None)
        threading.Thread(target=self._watch, args=[signals], name="watchdog", daemon=True).start()

    def leave(self, status: int, explanation: str = "", *, reset: bool = True) -> NoReturn:
        """End the process. `reset` is for a terminal that Textual has not given back."""
        self._leaving.acquire()
        try:
            _cut_off_terminal()
            self._keep_work()
            lines = [*explanation.splitlines(), *self._outcome()]
            _within(_LAST_MESSAGE_SECONDS, lambda: self._print_last_message(lines, reset))
        finally:
            os._exit(status)

    def _watch(self, signals: int) -> None:
        watched = select.poll()
        watched.register(signals, select.POLLIN)
        watched.register(self._input, select.POLLHUP)
        while True:
            for source, event in watched.poll():
                if event & select.POLLNVAL:
                    watched.unregister(source)
                elif source == self._input:
                    self.leave(128 + signal.SIGHUP)
                elif (number := os.read(signals, 1)[0]) in _SIGNALS:
                    self.leave(128 + number)

    def _keep_work(self) -> None:
        # A job that is still computing would otherwise hold up every system call by 5 ms.
        sys.setswitchinterval(0.0002)
        deadline = time.monotonic() + _LARGE_WORK_SECONDS
        _within(_DRAWN_WORK_SECONDS, self._autosaver.write)
        _within(deadline - time.monotonic(), self._autosaver.write_large)

    def _outcome(self) -> list[str]:
        kept = [copy.file for copy in self._autosaver.copies if copy.file.exists()]
        lines = [f"lotus: the next start offers the unsaved work in {file}" for file in kept]
        failure = self._autosaver.failure
        return [*lines, f"lotus: {failure}"] if failure else lines

    def _print_last_message(self, lines: list[str], reset: bool) -> None:
        text = "".join(f"{printable(line, ascii_only=True)}\n" for line in lines)
        with suppress(OSError, termios.error):
            termios.tcsetattr(self._input, termios.TCSANOW, self._modes)
            os.write(self._output, (_RESET * reset + text).encode())


def _cut_off_terminal() -> None:
    """Textual paints no more, and its reader waits on a silent pipe instead of spinning."""
    with suppress(OSError):
        os.dup2(os.pipe()[0], 0)
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, 1)
        os.dup2(nowhere, 2)


def _within(seconds: float, task: Callable[[], None]) -> None:
    thread = threading.Thread(target=task, daemon=True)
    thread.start()
    thread.join(max(0, seconds))
