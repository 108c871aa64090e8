"""A program on a real pseudo-terminal."""

import fcntl
import os
import pty
import re
import select
import struct
import subprocess
import termios
import time

import pyte

_ESCAPES = re.compile(rb"\x1b\[[0-9;?<>=$]*[a-zA-Z]")


class Terminal:
    def __init__(self, command, columns=80, rows=24, *, controlling=True, **environment):
        """A terminal that is not `controlling` sends no SIGHUP when it closes."""
        self.master, slave = pty.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("HHHH", rows, columns, 0, 0))
        self.output = b""
        self._screen, self._unshown = pyte.Screen(columns, rows), b""
        self._stream = pyte.ByteStream(self._screen)
        self._started = time.monotonic()
        self.process = subprocess.Popen(
            command,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=os.environ | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8"} | environment,
            start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) if controlling else None,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        self.hang_up()

    def hang_up(self):
        if self.master is not None:
            os.close(self.master)
            self.master = None

    def send(self, keys):
        os.write(self.master, keys.encode())

    @property
    def screen(self):
        self._stream.feed(self._unshown)
        self._unshown = b""
        return "\n".join(self._screen.display)

    def wait_for(self, text, patience=60):
        """Read until `text` has been shown. Returns the seconds since the start."""
        deadline = time.monotonic() + patience
        while text.encode() not in _ESCAPES.sub(b"", self.output) and text not in self.screen:
            assert time.monotonic() < deadline, f"no {text!r} in {self.output[-1500:]!r}"
            self.read(0.05)
        return time.monotonic() - self._started

    def wait_until(self, condition, patience=60):
        """Keeps reading meanwhile, as a terminal would."""
        deadline = time.monotonic() + patience
        while not condition():
            assert time.monotonic() < deadline, f"still waiting, after {self.output[-1500:]!r}"
            if self.master is None or not self.read(0.01):
                time.sleep(0.01)

    def exit_status(self):
        self.wait_until(lambda: self.process.poll() is not None)
        while self.master is not None and self.read(0):
            pass
        return self.process.returncode

    def exchange(self, keys, quiet=0.3):
        """Send keys and read until it is quiet. Returns the seconds taken and the bytes read."""
        before, start = len(self.output), time.monotonic()
        self.send(keys)
        last = start
        while self.read(quiet):
            last = time.monotonic()
        return last - start, len(self.output) - before

    def read(self, seconds):
        if not select.select([self.master], [], [], seconds)[0]:
            return False
        try:
            data = os.read(self.master, 65536)
        except OSError:
            data = b""
        self.output += data
        self._unshown += data
        return bool(data)
