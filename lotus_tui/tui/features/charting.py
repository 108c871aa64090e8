"""Making and editing charts."""

from __future__ import annotations

import re
from functools import partial
from typing import get_args

from lotus_tui.model.chart import Chart, Delivery
from lotus_tui.model.errors import EditError, InputError
from lotus_tui.model.project import unused_name
from lotus_tui.plugins.operations.tracing import algebra_of
from lotus_tui.plugins.results import Tone
from lotus_tui.tui import needs
from lotus_tui.tui.commands import TABLE, command, key_of
from lotus_tui.tui.dialogs.prompt import ask, whole_number
from lotus_tui.tui.dialogs.reader import read
from lotus_tui.tui.features.components import add_model
from lotus_tui.tui.features.operations import perform_words
from lotus_tui.tui.keyboard import Press
from lotus_tui.tui.lines import Line, wrapped
from lotus_tui.tui.panes.bars import hints
from lotus_tui.tui.workbench import Workbench

MODE = "chart"
MESSAGE = re.compile(r"(?P<sender>(?:(?! -).)+?)\s*->\s*(?P<receiver>[^:>]+?)\s*:\s*(?P<name>.+)")
_EDITOR_KEYS = [
    ("esc", "done"),
    ("ctrl+s", "save"),
    ("ctrl+z", "undo"),
    ("ctrl+g", "go to the error"),
]


@command("add-chart", "Add a sequence chart", "A")
async def add_chart(bench: Workbench) -> None:
    from lotus_tui.formats.chart_text import blank_chart

    suggested = unused_name("Scenario", bench.document.project.names)
    await ask(
        bench, "chart", lambda name: add_model(bench, "add", blank_chart(name)), text=suggested
    )
    bench.focus = None


@command("message", "Add a message", "n", needs.readable_chart, modes=MODE, hint="message")
async def add_message(bench: Workbench) -> None:
    advice = "Sender -> Receiver: name.  A new name makes an instance; env is the environment."
    await ask(bench, "message", partial(add_typed_message, bench), advice=advice)


def add_typed_message(bench: Workbench, text: str) -> None:
    """`A -> B: message`. With no chart on show, it starts one."""
    from lotus_tui.formats.chart_text import blank_chart, with_message

    view, match = bench.charts, MESSAGE.fullmatch(text)
    if not match:
        raise InputError("write a message as: Client -> Server: request")
    if obstacle := needs.readable_chart(bench):
        raise EditError(obstacle)
    fresh = unused_name("Scenario", bench.document.project.names)
    chart = with_message(view.chart if view.exists else blank_chart(fresh), *match.groups())
    bench.show(bench.document, chart.name)
    view.edit("add a message", chart)
    view.picture.scroll_by("end")


@command("edit-text", "Edit the chart as text, beside its picture", "e", modes=MODE, hint="edit")
async def edit_text(bench: Workbench) -> None:
    from lotus_tui.formats.chart_text import text_of
    from lotus_tui.tui.text_editor import TextEditor

    view, editor = bench.charts, TextEditor(text_of(bench.charts.chart))
    await bench.app.screen.mount(editor.widget)
    view.editor, start = editor, view.chart
    _go_to_error(bench)
    try:
        with bench.footer_showing(lambda _: hints(_EDITOR_KEYS)):
            while (press := await _next_editor_key(bench)).key not in ("escape", "ctrl+c"):
                await _editor_key(bench, press, start)
    finally:
        view.editor = view.picture.line_in_view = None
        editor.widget.remove()


async def _next_editor_key(bench: Workbench) -> Press:
    view = bench.charts
    assert view.editor is not None
    view.picture.line_in_view = view.editor.cursor[0] + 1
    if (fault := view.chart.fault) and not bench.console.notice:
        bench.notify(f"line {fault.line}: {fault.message}", Tone.BAD)
    return await bench.next_press(cancels=False)


async def _editor_key(bench: Workbench, press: Press, start: Chart) -> None:
    """The project holds the text after every key, errors and all, as one edit to undo."""
    from lotus_tui.formats.chart_text import parse_chart

    view, editor = bench.charts, bench.charts.source.editor
    before = editor.text
    if press.key in TABLE["save"].keys:
        await bench.attempt(partial(bench.run, TABLE["save"]))
    elif press.key == "ctrl+g":
        _go_to_error(bench)
    else:
        await editor.take(press)
    if editor.text != before:
        chart = parse_chart(start.name, editor.text, start.notation)
        view.edit("edit the text", chart, amend=view.chart is not start)
        await bench.prepare()


def _go_to_error(bench: Workbench) -> None:
    if fault := bench.charts.chart.fault:
        bench.charts.source.editor.go_to((fault.line or 1) - 1, (fault.column or 1) - 1)


async def ensure_bounded(bench: Workbench) -> None:
    """An endless loop has endless traces, so ask how far to follow it."""
    view = bench.charts
    if view.loops is None and view.chart.has_endless_loop:
        advice = f"A loop has no bound. {key_of('loops')} changes this number later."
        view.bound_loops(
            await ask(bench, "rounds of each loop", whole_number, text="2", advice=advice)
        )


def _loop_words(bench: Workbench) -> list[str]:
    return [] if bench.charts.loops is None else [f"--loops={bench.charts.loops}"]


@command(
    "check-chart",
    "Count the traces, and look for deadlocks and races",
    "c",
    needs.readable_chart,
    modes=MODE,
    hint="check",
)
async def check_chart(bench: Workbench) -> None:
    await ensure_bounded(bench)
    await perform_words(bench, ["traces", *_loop_words(bench)])


def next_delivery(bench: Workbench) -> None:
    from lotus_tui.formats.chart_text import with_delivery

    chart, deliveries = bench.charts.chart, get_args(Delivery)
    delivery = deliveries[(deliveries.index(chart.own_delivery) + 1) % len(deliveries)]
    bench.charts.edit(f"{delivery} delivery", with_delivery(chart, delivery))


@command(
    "algebra",
    "Show each instance's term, and the expansion",
    "g",
    needs.readable_chart,
    modes=MODE,
    hint="algebra",
)
async def show_algebra(bench: Workbench) -> None:
    await ensure_bounded(bench)
    view, width = bench.charts, bench.app.size.width - 8
    space = await view.explore()
    terms, expanded = await bench.work(
        "expanding", lambda _: algebra_of(view.chart, space, view.loops)
    )
    title = f"after λ, with {view.chart.own_delivery} delivery"
    lines: list[Line] = []
    for name, text in [*terms.items(), (title, expanded or "too large to read")]:
        rows = wrapped(text.replace(").", ") . "), width)
        lines += [[(f" {name}", "plain")], *([(f"   {row}", "")] for row in rows)]
    await read(bench, f"{view.chart.name} in process algebra", lines)


@command(
    "to-machine",
    "Turn the chart into a machine",
    "M",
    needs.readable_chart,
    modes=MODE,
    hint="machine",
    place="spare",
)
async def to_machine(bench: Workbench) -> None:
    await ensure_bounded(bench)
    await perform_words(bench, ["machine", *_loop_words(bench)])


@command("loops", "Set how often loops go round", "L", modes=MODE)
async def set_loops(bench: Workbench) -> None:
    bench.charts.bound_loops(await ask(bench, "rounds of each loop", whole_number, text="2"))


@command(
    "scroll-chart",
    "Scroll the chart",
    "up down left right h j k l pageup pagedown home end",
    modes=MODE,
)
def scroll(bench: Workbench) -> None:
    bench.charts.picture.scroll_by(bench.last_key)
