"""The top line, and the bottom one that shows keys, questions and progress."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING

from textual import events

from lotus_tui.tui.commands import Command, Place, bound_to, commands_in, key_name
from lotus_tui.tui.keyboard import Press
from lotus_tui.tui.lines import Line, fitted, length, styled
from lotus_tui.tui.panes.pane import Pane

if TYPE_CHECKING:
    from lotus_tui.tui.workbench import Workbench


def hints(pairs: Iterable[tuple[str, str]]) -> Line:
    """Keys and what they do, as the footer shows them."""
    return [piece for key, word in pairs for piece in ((f" {key}", "key"), (f" {word} ", ""))]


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
        self._shown = [] if self.content else [*self._usable("footer"), *self._usable("spare")]
        while length(_hints_of(self._shown)) > width:
            self._shown.pop()
        line = self.content(width) if self.content else _hints_of(self._shown)
        yield styled(fitted(line, width), under="bar")


def _hints_of(commands: Iterable[Command]) -> Line:
    return hints((key_name(each.keys[0]), each.hint) for each in commands)
