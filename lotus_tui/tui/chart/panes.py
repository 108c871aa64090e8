"""The two panes of the trace browser."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import pairwise, takewhile
from operator import eq

from textual.geometry import Region

from lotus_tui.model.chart import Act, Moment, Trace
from lotus_tui.model.text import common_prefix, counted
from lotus_tui.tui.chart.view import ChartView, TraceBrowser
from lotus_tui.tui.dialogs.msc import MscPane
from lotus_tui.tui.shell.bars import offered
from lotus_tui.tui.shell.commands import add_mode, key_of
from lotus_tui.tui.shell.interface import Shell, register
from lotus_tui.tui.shell.pane import Pane, RowsPane, Slot
from lotus_tui.tui.terminal.lines import Line, length

_DIGITS = 5
_LONG_NUMBER = 10**15
_LONG_IN_LIST = 10**11


def amount(number: int, noun: str, too_long: int = _LONG_NUMBER) -> str:
    """Rounded when it is too long for a frame; the console always has the exact number."""
    return counted(number, noun) if number < too_long else f"~{Decimal(number):.2e} {noun}s"


_LIST_WIDTH = 36
add_mode("traces", "In the trace browser", 90)


class _BrowserPane:
    view: ChartView

    @property
    def browser(self) -> TraceBrowser:
        assert self.view.browser is not None
        return self.view.browser


@register
class TraceListPane(_BrowserPane, RowsPane):
    slot, rank = Slot.STAGE, 50
    mode = "traces"

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.view = shell.get(ChartView)

    @property
    def is_open(self) -> bool:
        return self.view.browser is not None

    @property
    def hides_console(self) -> bool:
        return True

    def regions(self, stage: Region) -> Iterator[tuple[Pane, Region]]:
        left, right = stage.split_vertical(min(_LIST_WIDTH, stage.width // 3))
        yield from ((self, left), (self.shell.get(TracePicturePane), right))

    @property
    def count(self) -> int:
        return self.browser.listing.count

    def heading(self) -> tuple[Line, Line]:
        return [(amount(self.count, self.browser.noun, _LONG_IN_LIST), "title")], []

    def footing(self) -> tuple[Line, Line]:
        facts = [self.view.delivery, *self.browser.filter_words]
        return [(" · ".join(facts), "muted")], []

    def row(self, index: int, width: int) -> Line:
        """Neighbours share a long beginning, so a row shows where it departs from each of them."""
        trace = self.browser.at(index)
        others = (self.browser.at(at) for at in (index - 1, index + 1) if 0 <= at < self.count)
        forks = {sum(takewhile(bool, map(eq, trace.labels, each.labels))) for each in others}
        digits = min(_DIGITS, len(str(min(self.count, self.top + self.inner_height))))
        number = str(index + 1)
        number = f"…{number[1 - _DIGITS :]}" if len(number) > _DIGITS else number.rjust(digits)
        return [
            ("•" if index in self.browser.marked else " ", "key"),
            (number, "muted"),
            (" ✗ " if trace.deadlocks else " ", "bad"),
            *_at_forks(trace, forks, width - digits - 3),
        ]


@register
class TracePicturePane(_BrowserPane, MscPane):
    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.view = shell.get(ChartView)

    def heading(self) -> tuple[Line, Line]:
        browser, index = self.browser, self.shell.get(TraceListPane).cursor
        if not browser.listing.count:
            return [], []
        verdict = ("✗ deadlock", "bad") if browser.at(index).deadlocks else ("✓ complete", "good")
        size = f" · {amount(browser.listing.size(index), 'trace')}" if browser.grouped else ""
        return [(f"{browser.noun.title()} {index + 1:,}", "title"), (size, "muted")], [verdict]

    def footing(self) -> tuple[Line, Line]:
        hidden = super().footing()[1]
        return [
            (f"{key_of('trace-down')} {key_of('trace-up')}", "key"),
            (" scroll", "muted"),
        ] if hidden else [], hidden

    def body(self, width: int, height: int) -> Iterator[Line]:
        from lotus_tui.scenarios import explain

        if not self.browser.listing.count:
            return offered([("filter", "changes the filter, which no trace passes")], width, height)
        trace = self.browser.at(self.shell.get(TraceListPane).cursor)
        # The picture itself says who waits for what.
        reasons = explain(trace) if trace.deadlocks else []
        self.show(trace, [reason for reason in reasons if reason.startswith("causal cycle")])
        return super().body(width, height)


def _at_forks(trace: Trace, forks: set[int], width: int) -> Line:
    """The steps from the first fork on; with a gap, if the second would be out of sight."""
    first, last = min(forks, default=0), max(forks, default=0)
    initials = _initials(trace.instances) if len(trace.instances) > 2 else {}

    def pieces(start: int, stop: int) -> Line:
        steps = enumerate(trace.moments[start:stop], start)
        return [
            (f"{_brief(each, initials)} ", "outgoing" if at in forks else "") for at, each in steps
        ]

    gap = [("…", "muted")]
    between = pieces(first, min(last + 1, first + width))
    if last > first + 1 and length(between) > width:
        between = [*pieces(first, first + 1), *gap, *pieces(last, last + 1)]
    return [*gap * bool(first), *between, *pieces(last + 1, last + width)]


def _initials(names: Sequence[str]) -> dict[str, str]:
    """The shortest beginning of each name that tells it from the others."""
    shared = dict.fromkeys(names, 0)
    for pair in pairwise(sorted(shared)):
        for name in pair:
            shared[name] = max(shared[name], len(common_prefix(pair)))
    return {name: name[: size + 1] for name, size in shared.items()}


def _brief(moment: Moment, initials: dict[str, str]) -> str:
    """`!k` for an output and `?k` for an input, after the instance when there are many."""
    event = moment.events[0]
    sign = {Act.OUT: "!", Act.IN: "?"}.get(event.act, "") if len(moment.events) == 1 else ""
    name = event.name or event.act.value
    instance = initials.get(event.instance, event.instance)
    return f"{instance}{sign or '.'}{name}" if initials else sign + name
