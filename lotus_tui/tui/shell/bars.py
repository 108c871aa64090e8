"""The top line, and the bottom one that shows keys, questions and progress."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from textual import events

from lotus_tui.tui.shell.commands import Command, Place, bound_to, commands_in, key_name, key_of
from lotus_tui.tui.shell.pane import Pane
from lotus_tui.tui.terminal.keyboard import Press
from lotus_tui.tui.terminal.lines import Line, fitted, length, styled

if TYPE_CHECKING:
    from lotus_tui.tui.shell.workbench import Workbench


def hints(pairs: Iterable[tuple[str, str]], width: int | None = None) -> Line:
    """Keys and what they do, as the footer shows them: as many as fit in `width`, each whole."""
    line = [piece for key, word in pairs for piece in ((f" {key}", "key"), (f" {word} ", ""))]
    while width is not None and length(line) > width:
        del line[-2:]
    return line


class _Bar(Pane):
    """A line with hints of commands, which can also be clicked."""

    framed = False

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._shown: list[Command] = []
        self._hints_start = 0

    def _usable(self, place: Place) -> list[Command]:
        mode = self.bench.mode
        return [
            each
            for each in commands_in(mode)
            if each.hint and each.place == place and each.keys
            if bound_to(each.keys[0], mode) is each and not each.obstacle(self.bench)
        ]

    def on_click(self, event: events.Click) -> None:
        for count, each in enumerate(self._shown, 1):
            if 0 <= event.x - self._hints_start < length(_hints_of(self._shown[:count])):
                self.bench.keyboard.put(Press(each.keys[0]))
                return


class TitleBar(_Bar):
    def body(self, width: int, height: int) -> Iterator[Line]:
        left = [(" lotus ", "brand"), (f" {self.bench.document.title} ", "title")]
        if self.bench.document.is_outdated:
            left.append((f" changed on disk ({key_of('reload')}) ", "warning"))
        self._shown = [] if self.bench.footer.content else self._usable("title")
        while self._shown[1:] and length([*left, *_hints_of(self._shown)]) > width:
            del self._shown[0]
        keys = _hints_of(self._shown)
        self._hints_start = width - length(keys)
        yield styled([*fitted(left, self._hints_start), *keys], under="bar")


class Footer(_Bar):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.content: Callable[[int], Line] | None = None
        """Shown in place of the keys, given the width."""

    def body(self, width: int, height: int) -> Iterator[Line]:
        self._shown = [] if self.content else self._divided(width)[0]
        line = self.content(width) if self.content else _hints_of(self._shown)
        yield styled(fitted(line, width), under="bar")

    def overflow(self, width: int) -> Line:
        """The hints that are left over, for a frame, which adds the blanks at the ends."""
        line = _hints_of(self._divided(self.app.size.width)[1], width + 2)
        if line:
            line[0], line[-1] = (line[0][0].lstrip(), "key"), (line[-1][0].rstrip(), "")
        return line

    def _divided(self, width: int) -> tuple[list[Command], list[Command]]:
        commands = [*self._usable("footer"), *self._usable("spare")]
        fitting = len(_hints_of(commands, width)) // 2
        return commands[:fitting], commands[fitting:]


def _hints_of(commands: Iterable[Command], width: int | None = None) -> Line:
    return hints(((key_name(each.keys[0]), each.hint) for each in commands), width)
