"""The trace browser: going through, filtering, grouping and exporting a chart's traces."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from lotus_tui.model.errors import InputError
from lotus_tui.model.text import counted
from lotus_tui.operations.traces import (
    EXPORTED,
    MAX_LISTED,
    TRACE_FILES,
    ordering,
    titled,
    trace_writers,
)
from lotus_tui.plugins.results import Tone
from lotus_tui.tui.chart.browser import Browser
from lotus_tui.tui.chart.commands import ensure_bounded, next_delivery
from lotus_tui.tui.dialogs.file_picker import file_to_write, write_with
from lotus_tui.tui.dialogs.form import form
from lotus_tui.tui.dialogs.prompt import ask, whole_number
from lotus_tui.tui.machine import needs
from lotus_tui.tui.shell.commands import command
from lotus_tui.tui.shell.fields import Field
from lotus_tui.tui.shell.workbench import Workbench

if TYPE_CHECKING:
    from lotus_tui.scenarios import Filter

MODE = "traces"
_KINDS = {"all": None, "deadlocking": True, "complete": False}
_EVENTS = "An event is out(i,j,k), or !k for a send, ?k for a receipt, k for either."


def _browser(bench: Workbench) -> Browser:
    return bench.charts.traces.browser


def _any_trace(bench: Workbench) -> str | None:
    return None if _browser(bench).listing.count else "no trace passes the filter"


async def _browse(bench: Workbench, wanted: Filter, grouped: bool) -> None:
    view = bench.charts
    space = await view.explore()
    view.browser = await bench.work("selecting", partial(Browser, space, wanted, grouped))
    view.traces.cursor = view.trace_picture.top = 0


@command(
    "traces", "Browse every trace", "t enter", needs.readable_chart, modes="chart", hint="traces"
)
async def browse(bench: Workbench) -> None:
    from lotus_tui.scenarios import Filter

    await ensure_bounded(bench)
    await _browse(bench, Filter(), grouped=False)


command(
    "flow-traces",
    "Browse the traces of every path",
    "t",
    needs.readable_chart,
    modes="flow",
    hint="traces",
)(browse)


@command(
    "jump-to-trace", "Jump to a trace by its number", "g", _any_trace, modes=MODE, hint="go to"
)
async def jump(bench: Workbench) -> None:
    advice = f"From 1 to {_browser(bench).listing.count:,}."
    bench.charts.traces.go_to(await ask(bench, "number", whole_number, advice=advice) - 1)


@command(
    "filter",
    "Filter: deadlocking only, containing an event, one before another",
    "f",
    modes=MODE,
    hint="filter",
)
async def filter_traces(bench: Workbench) -> None:
    browser = _browser(bench)
    wanted = browser.wanted
    kind = Field(
        "show",
        next(word for word, value in _KINDS.items() if value is wanted.deadlocks),
        list(_KINDS),
    )
    contains = Field(
        "containing", "; ".join(wanted.contains), help=f"{_EVENTS} Separate several with ;"
    )
    order = Field(
        "in the order", "; ".join(map(" < ".join, wanted.before)), help=f"A < B.  {_EVENTS}"
    )

    def accept() -> Filter:
        events, pairs = (
            filter(None, map(str.strip, each.value.split(";"))) for each in (contains, order)
        )
        return replace(
            wanted,
            deadlocks=_KINDS[kind.value],
            contains=tuple(events),
            before=tuple(map(ordering, pairs)),
        )

    # An event that the chart lacks is only found out by selecting, so the form is offered again.
    while True:
        chosen = await form(bench, "Filter the traces", [kind, contains, order], accept)
        try:
            return await _browse(bench, chosen, browser.grouped)
        except InputError as error:
            bench.notify(str(error), Tone.BAD)


@command(
    "group-traces",
    "Group the traces that are the same chart, or list them all",
    "G",
    modes=MODE,
    hint="group",
)
async def toggle_groups(bench: Workbench) -> None:
    await _browse(bench, _browser(bench).wanted, not _browser(bench).grouped)


@command(
    "delivery",
    "Change the delivery: async, fifo or sync",
    "d",
    needs.readable_chart,
    modes=f"chart flow {MODE}",
    hint="delivery",
)
async def change_delivery(bench: Workbench) -> None:
    browser = bench.charts.browser
    await next_delivery(bench)
    if browser:
        await bench.prepare()
        # Steps are named differently under sync delivery, so a filter on events cannot stay.
        await _browse(bench, replace(browser.wanted, contains=(), before=()), browser.grouped)


@command("mark", "Mark the trace for export", "space", _any_trace, modes=MODE, hint="mark")
def mark(bench: Workbench) -> None:
    traces = bench.charts.traces
    _browser(bench).marked ^= {traces.cursor}
    traces.navigate("down")


@command(
    "export-traces",
    "Export the marked traces, or many from here on",
    "w E",
    _any_trace,
    modes=MODE,
    hint="export",
)
async def export_traces(bench: Workbench) -> None:
    browser, first, name = _browser(bench), bench.charts.traces.cursor, bench.charts.chart.name
    places = sorted(browser.marked)
    if not places:
        left = min(MAX_LISTED, browser.listing.count - first)
        advice = "None is marked, so the export starts at this one."
        count = await ask(
            bench, "how many", whole_number, text=str(min(EXPORTED, left)), advice=advice
        )
        places = list(range(first, first + max(1, min(count, left))))
    kinds = {extension: kind for extension, (kind, _) in TRACE_FILES.items()}
    path = await file_to_write(
        bench, f"Export {counted(len(places), browser.noun)}", kinds, f"{name}-traces"
    )
    await write_with(
        bench, path, partial(trace_writers, partial(titled, name, browser.listing, places))
    )


def _scroll(key: str, bench: Workbench) -> None:
    bench.charts.trace_picture.scroll_by(key)


for _name, _keys, _key in [
    ("down", "J", "pagedown"),
    ("up", "K", "pageup"),
    ("left", "left h", "left"),
    ("right", "right l", "right"),
]:
    command(f"trace-{_name}", f"Scroll the picture {_name}", _keys, modes=MODE)(
        partial(_scroll, _key)
    )


@command("stop-browsing", "Back to the chart", "escape t", modes=MODE, hint="back")
def stop(bench: Workbench) -> None:
    bench.charts.browser = None
