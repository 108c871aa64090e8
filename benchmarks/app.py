"""The app on a real pseudo-terminal at 80x24, beside an empty Textual app.

Run from the project's root: python -m benchmarks.app
"""

import os
import sys
import tempfile
from statistics import median

from tests.tui.terminal import Terminal

EMPTY_APP = """
from textual.app import App
from textual.widgets import Static

class Empty(App):
    BINDINGS = [("x", "change")]
    count = 0

    def compose(self):
        yield Static("ready")

    def action_change(self):
        self.count += 1
        self.query_one(Static).update(f"key {self.count}")

Empty().run()
"""
LOTUS = [sys.executable, "-m", "lotus_tui", "example:vending"]
PEER = [sys.executable, "-c", EMPTY_APP]
RUNS = 5


def start_seconds(command, sign):
    times = []
    for _ in range(RUNS):
        with Terminal(command) as terminal:
            times.append(terminal.wait_for(sign))
    return median(times)


def answers(terminal, keys, before=""):
    """For each key: seconds until the screen's last change, and the bytes that it took."""
    found = []
    for key in keys:
        if before:
            terminal.exchange(before)
        found.append(terminal.exchange(key))
    return [seconds for seconds, _ in found], [size for _, size in found]


def main():
    folder = tempfile.mkdtemp()
    os.environ.update(XDG_STATE_HOME=folder, XDG_CONFIG_HOME=folder, COLORTERM="truecolor")
    ours, peers = start_seconds(LOTUS, "brewing"), start_seconds(PEER, "ready")
    print(f"start to picture: {ours:.2f} s, {ours / peers:.2f}x an empty app's {peers:.2f} s")
    with Terminal(PEER) as terminal:
        terminal.wait_for("ready")
        terminal.exchange("")
        floor = median(answers(terminal, "x" * 20)[0])
    print(f"a key in the empty app: {floor * 1000:.0f} ms")
    with Terminal(LOTUS) as terminal:
        terminal.wait_for("brewing")
        terminal.exchange("")
        work = {
            "selection": answers(terminal, "lljhhk\t\t\t" * 3),
            "move": answers(terminal, "KLJHKKJJ" * 2),
            "new state": answers(terminal, "\r" * 12, before="nstep"),
        }
        for name, (seconds, sizes) in work.items():
            print(
                f"{name}: median {median(seconds) * 1000:.0f} ms ({median(seconds) / floor:.1f}x),"
                f" {median(sizes):,.0f} bytes; worst {max(seconds) * 1000:.0f} ms, {max(sizes):,} bytes"
            )
        print(f"idle for 5 s: {terminal.exchange('', quiet=5)[1]} bytes")


if __name__ == "__main__":
    main()
