"""Making and editing charts."""

from __future__ import annotations

import re
from functools import partial
from typing import get_args

from lotus_tui.model.chart import Delivery
from lotus_tui.model.errors import EditError, InputError
from lotus_tui.model.project import unused_name
from lotus_tui.operations.traces import algebra_of
from lotus_tui.tui.dialogs.prompt import ask, confirm, whole_number
from lotus_tui.tui.dialogs.reader import read
from lotus_tui.tui.machine import needs
from lotus_tui.tui.operations.commands import perform_words
from lotus_tui.tui.project.components import add_model
from lotus_tui.tui.shell.commands import DIRECTIONS, TABLE, command, key_of
from lotus_tui.tui.shell.workbench import Workbench
from lotus_tui.tui.terminal.lines import Line, wrapped

MODE, FLOW = "chart", "flow"
MESSAGE = re.compile(r"(?P<sender>(?:(?! -).)+?)\s*->\s*(?P<receiver>[^:>]+?)\s*:\s*(?P<name>.+)")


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


async def add_typed_message(bench: Workbench, text: str) -> None:
    """`A -> B: message`. With no chart on show, it starts one."""
    from lotus_tui.formats.chart_text import blank_chart, with_message

    view, match = bench.charts, MESSAGE.fullmatch(text)
    if not match:
        raise InputError("write a message as: Client -> Server: request")
    if obstacle := needs.readable_chart(bench):
        raise EditError(obstacle)
    fresh = unused_name("Scenario", bench.document.project.names)
    before = view.chart if view.exists else blank_chart(fresh)
    chart = await bench.work("adding", lambda _: with_message(before, *match.groups()))
    bench.show(bench.document, chart.name)
    view.edit("add a message", chart)
    view.picture.scroll_by("end")


async def ensure_bounded(bench: Workbench) -> None:
    """An endless loop has endless traces, so ask how far to follow it."""
    from lotus_tui.scenarios.hmsc import is_endless

    view = bench.charts
    if view.loops is None and is_endless(view.linked):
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


async def next_delivery(bench: Workbench) -> None:
    from lotus_tui.formats.chart_text import with_delivery

    chart, deliveries = bench.charts.chart, get_args(Delivery)
    delivery = deliveries[(deliveries.index(bench.charts.delivery) + 1) % len(deliveries)]
    what = f"{delivery} delivery"
    bench.charts.edit(what, await bench.work(what, lambda _: with_delivery(chart, delivery)))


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
    title = f"after λ, with {view.delivery} delivery"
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
    modes=f"{MODE} {FLOW}",
    hint="machine of events",
    place="spare",
)
async def to_machine(bench: Workbench) -> None:
    await ensure_bounded(bench)
    await perform_words(bench, ["machine", *_loop_words(bench)])


@command(
    "diagram-machine",
    "Turn the chart into a machine with a transition for each message",
    "m",
    needs.readable_chart,
    modes=MODE,
    hint="machine of messages",
    place="spare",
)
async def diagram_machine(bench: Workbench) -> None:
    await bench.run(TABLE["lts"])


@command("loops", "Set how often loops go round", "L", modes=f"{MODE} {FLOW}")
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


def _move(dx: int, dy: int, bench: Workbench) -> None:
    bench.charts.flow.move(dx, dy)


for _way, (_letter, _step) in DIRECTIONS.items():
    _where = {"up": "above", "down": "below"}.get(_way, f"to the {_way}")
    command(f"scenario-{_way}", f"Select the scenario {_where}", f"{_way} {_letter}", modes=FLOW)(
        partial(_move, *_step)
    )


def _scenario(bench: Workbench) -> str | None:
    node = bench.charts.flow.node
    return None if node and node.kind == "reference" else "this node refers to no chart"


@command("open-scenario", "Open the scenario", "enter", _scenario, modes=FLOW, hint="open")
async def open_scenario(bench: Workbench) -> None:
    from lotus_tui.formats.chart_text import blank_chart

    view, node = bench.charts, bench.charts.flow.node
    assert node is not None
    opened_from = view.chart.name
    if node.name not in bench.document.project.names:
        await confirm(bench, f"There is no chart {node.name}. Add it?", {"y": "add"})
        add_model(bench, "add", blank_chart(node.name))
    bench.show(bench.document, node.name)
    view.way_back.append((opened_from, node.name))
    bench.notify(f"{key_of('close-scenario')} goes back to {opened_from}")


@command(
    "close-scenario",
    "Back to the high-level chart",
    "escape backspace",
    modes=f"{MODE} {FLOW}",
)
def close_scenario(bench: Workbench) -> None:
    way = bench.charts.way_back
    if way and way[-1][0] in bench.document.project.names:
        bench.show(bench.document, way.pop()[0])


@command(
    "check-flow",
    "Look for an implied scenario",
    "c",
    needs.readable_chart,
    modes=FLOW,
    hint="check",
)
async def check_flow(bench: Workbench) -> None:
    await perform_words(bench, ["implied"])


@command(
    "instance-machines",
    "Make a machine for each instance",
    "m",
    needs.readable_chart,
    modes=FLOW,
    hint="machines",
)
async def instance_machines(bench: Workbench) -> None:
    await perform_words(bench, ["synthesise"])


@command("edit-flow", "Edit the graph as text", "e", modes=FLOW, hint="edit")
async def edit_flow(bench: Workbench) -> None:
    await bench.run(TABLE["edit-text"])
