"""Making and editing charts."""

from __future__ import annotations

import re
from functools import partial
from typing import get_args

from lotus_tui.model.chart import Delivery
from lotus_tui.model.errors import EditError, InputError
from lotus_tui.model.project import unused_name
from lotus_tui.operations.traces import algebra_of
from lotus_tui.tui.chart.hmsc import FlowPane
from lotus_tui.tui.chart.panes import ChartPane
from lotus_tui.tui.chart.view import ChartView, readable_chart
from lotus_tui.tui.dialogs.prompt import ask, confirm, whole_number
from lotus_tui.tui.dialogs.reader import read
from lotus_tui.tui.operations.commands import perform_words
from lotus_tui.tui.shell.commands import DIRECTIONS, command, key_of
from lotus_tui.tui.shell.interface import Shell
from lotus_tui.tui.terminal.lines import Line, wrapped

MODE, FLOW = "chart", "flow"
MESSAGE = re.compile(r"(?P<sender>(?:(?! -).)+?)\s*->\s*(?P<receiver>[^:>]+?)\s*:\s*(?P<name>.+)")


@command("add-chart", "Add a sequence chart", "A")
async def add_chart(shell: Shell) -> None:
    from lotus_tui.formats.chart_text import blank_chart

    suggested = unused_name("Scenario", shell.document.project.names)
    await ask(
        shell, "chart", lambda name: shell.add_model("add", blank_chart(name)), text=suggested
    )
    shell.focus = None


@command("message", "Add a message", "n", readable_chart, modes=MODE, hint="message")
async def add_message(shell: Shell) -> None:
    advice = "Sender -> Receiver: name.  A new name makes an instance; env is the environment."
    await ask(shell, "message", partial(add_typed_message, shell), advice=advice)


async def add_typed_message(shell: Shell, text: str) -> None:
    """`A -> B: message`. With no chart on show, it starts one."""
    from lotus_tui.formats.chart_editing.events import with_message
    from lotus_tui.formats.chart_text import blank_chart

    view, match = shell.get(ChartView), MESSAGE.fullmatch(text)
    if not match:
        raise InputError("write a message as: Client -> Server: request")
    if obstacle := readable_chart(shell):
        raise EditError(obstacle)
    fresh = unused_name("Scenario", shell.document.project.names)
    before = view.chart if view.exists else blank_chart(fresh)
    chart = await shell.work("adding", lambda _: with_message(before, *match.groups()))
    shell.show(shell.document, chart.name)
    view.edit("add a message", chart)
    shell.get(ChartPane).scroll_by("end")


async def ensure_bounded(shell: Shell) -> None:
    """An endless loop has endless traces, so ask how far to follow it."""
    from lotus_tui.scenarios.hmsc import is_endless

    view = shell.get(ChartView)
    if view.loops is None and is_endless(view.linked):
        advice = f"A loop has no bound. {key_of('loops')} changes this number later."
        view.bound_loops(
            await ask(shell, "rounds of each loop", whole_number, text="2", advice=advice)
        )


def _loop_words(shell: Shell) -> list[str]:
    return [] if shell.get(ChartView).loops is None else [f"--loops={shell.get(ChartView).loops}"]


@command(
    "check-chart",
    "Count the traces, and look for deadlocks and races",
    "c",
    readable_chart,
    modes=MODE,
    hint="check",
)
async def check_chart(shell: Shell) -> None:
    await ensure_bounded(shell)
    await perform_words(shell, ["traces", *_loop_words(shell)])


async def next_delivery(shell: Shell) -> None:
    from lotus_tui.formats.chart_text import with_delivery

    chart, deliveries = shell.get(ChartView).chart, get_args(Delivery)
    delivery = deliveries[(deliveries.index(shell.get(ChartView).delivery) + 1) % len(deliveries)]
    what = f"{delivery} delivery"
    shell.get(ChartView).edit(
        what, await shell.work(what, lambda _: with_delivery(chart, delivery))
    )


@command(
    "algebra",
    "Show each instance's term, and the expansion",
    "g",
    readable_chart,
    modes=MODE,
    hint="algebra",
)
async def show_algebra(shell: Shell) -> None:
    await ensure_bounded(shell)
    view, width = shell.get(ChartView), shell.app.size.width - 8
    space = await view.explore()
    terms, expanded = await shell.work(
        "expanding", lambda _: algebra_of(view.chart, space, view.loops)
    )
    title = f"after λ, with {view.delivery} delivery"
    lines: list[Line] = []
    for name, text in [*terms.items(), (title, expanded or "too large to read")]:
        rows = wrapped(text.replace(").", ") . "), width)
        lines += [[(f" {name}", "plain")], *([(f"   {row}", "")] for row in rows)]
    await read(shell, f"{view.chart.name} in process algebra", lines)


@command(
    "to-machine",
    "Turn the chart into a machine",
    "M",
    readable_chart,
    modes=f"{MODE} {FLOW}",
    hint="machine of events",
    place="spare",
)
async def to_machine(shell: Shell) -> None:
    await ensure_bounded(shell)
    await perform_words(shell, ["machine", *_loop_words(shell)])


@command(
    "diagram-machine",
    "Turn the chart into a machine with a transition for each message",
    "m",
    readable_chart,
    modes=MODE,
    hint="machine of messages",
    place="spare",
)
async def diagram_machine(shell: Shell) -> None:
    await shell.run("lts")


@command("loops", "Set how often loops go round", "L", modes=f"{MODE} {FLOW}")
async def set_loops(shell: Shell) -> None:
    shell.get(ChartView).bound_loops(
        await ask(shell, "rounds of each loop", whole_number, text="2")
    )


@command(
    "scroll-chart",
    "Scroll the chart",
    "up down left right h j k l pageup pagedown home end",
    modes=MODE,
)
def scroll(shell: Shell) -> None:
    shell.get(ChartPane).scroll_by(shell.last_key)


def _move(dx: int, dy: int, shell: Shell) -> None:
    shell.get(FlowPane).move(dx, dy)


for _way, (_letter, _step) in DIRECTIONS.items():
    _where = {"up": "above", "down": "below"}.get(_way, f"to the {_way}")
    command(f"scenario-{_way}", f"Select the scenario {_where}", f"{_way} {_letter}", modes=FLOW)(
        partial(_move, *_step)
    )


def _scenario(shell: Shell) -> str | None:
    node = shell.get(FlowPane).node
    return None if node and node.kind == "reference" else "this node refers to no chart"


@command("open-scenario", "Open the scenario", "enter", _scenario, modes=FLOW, hint="open")
async def open_scenario(shell: Shell) -> None:
    from lotus_tui.formats.chart_text import blank_chart

    view, node = shell.get(ChartView), shell.get(FlowPane).node
    assert node is not None
    opened_from = view.chart.name
    if node.name not in shell.document.project.names:
        await confirm(shell, f"There is no chart {node.name}. Add it?", {"y": "add"})
        shell.add_model("add", blank_chart(node.name))
    shell.show(shell.document, node.name)
    view.breadcrumbs.append((opened_from, node.name))
    shell.notify(f"{key_of('close-scenario')} goes back to {opened_from}")


@command(
    "close-scenario",
    "Back to the high-level chart",
    "escape backspace",
    modes=f"{MODE} {FLOW}",
)
def close_scenario(shell: Shell) -> None:
    way = shell.get(ChartView).breadcrumbs
    if way and way[-1][0] in shell.document.project.names:
        shell.show(shell.document, way.pop()[0])


@command(
    "check-flow",
    "Look for an implied scenario",
    "c",
    readable_chart,
    modes=FLOW,
    hint="check",
)
async def check_flow(shell: Shell) -> None:
    await perform_words(shell, ["implied"])


@command(
    "instance-machines",
    "Make a machine for each instance",
    "m",
    readable_chart,
    modes=FLOW,
    hint="machines",
)
async def instance_machines(shell: Shell) -> None:
    await perform_words(shell, ["synthesise"])


@command("edit-flow", "Edit the graph as text", "e", modes=FLOW, hint="edit")
async def edit_flow(shell: Shell) -> None:
    await shell.run("edit-text")
