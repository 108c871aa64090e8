"""Undo, the palette, the command line and help."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial
from itertools import chain

from lotus_tui.model.errors import EditError, InputError, suggestion
from lotus_tui.plugins.registry import registry
from lotus_tui.tui.chart.commands import MESSAGE, add_typed_message
from lotus_tui.tui.dialogs.picker import Choice, narrowing, pick
from lotus_tui.tui.dialogs.prompt import among, ask
from lotus_tui.tui.dialogs.reader import help_lines, read
from lotus_tui.tui.general.preferences import switch_theme
from lotus_tui.tui.machine import needs
from lotus_tui.tui.machine.edit import draw_typed, known_actions
from lotus_tui.tui.operations.commands import perform_words, split_words
from lotus_tui.tui.project.open import open_file
from lotus_tui.tui.shell.commands import TABLE, Command, command, commands_in
from lotus_tui.tui.shell.workbench import Workbench
from lotus_tui.tui.terminal.keyboard import Gesture

_MOVING_ABOUT = ("go-", "move-", "scroll-", "next-", "previous-", "follow", "back", "deselect")
_ALIASES = {"w": "save", "q": "quit"}


def _has_past(bench: Workbench) -> str | None:
    return None if bench.document.history.can_undo else "there is nothing to undo"


def _has_future(bench: Workbench) -> str | None:
    return None if bench.document.history.can_redo else "there is nothing to redo"


@command("undo", "Undo", "u ctrl+z", _has_past, hint="undo")
def undo(bench: Workbench) -> None:
    document = bench.document
    edited = document.history.present.model
    bench.notify(f"undid: {document.history.undo()}")
    bench.show(
        document, edited if edited in document.project.names else document.history.present.model
    )


@command("redo", "Redo", "U ctrl+r ctrl+y", _has_future)
def redo(bench: Workbench) -> None:
    document = bench.document
    bench.notify(f"redid: {document.history.redo()}")
    bench.show(document, document.history.present.model)


@command("sides", "Show or fold the side panes", "z")
def toggle_sides(bench: Workbench) -> None:
    bench.layout.sides_wanted = not bench.layout.has_sides


def _available(bench: Workbench) -> dict[str, Command]:
    """The commands of the pane that has the keys, then the stage's, then the tree's."""
    modes = (bench.mode, bench.view.visible[0].mode, bench.tree.mode)
    return {each.name: each for mode in modes for each in commands_in(mode)}


@command("palette", "Find any command by its description", "ctrl+p")
async def palette(bench: Workbench) -> None:
    by_title = {each.title: each for each in reversed(_available(bench).values())}
    choices = [
        Choice(each.title, each, f":{each.name}  {each.shown_keys}".strip(), each.obstacle(bench))
        for each in reversed(by_title.values())
    ]
    # What has no obvious key is what people come here for, so moving about goes last.
    choices.sort(key=lambda each: each.value.name.startswith(_MOVING_ABOUT))
    await bench.run(await pick(bench, "Commands", narrowing(choices)))


@command("command", "Type transitions, or a command by name", ":", hint="command", place="title")
async def command_line(bench: Workbench) -> None:
    example = "A -> B: message" if bench.charts.exists else "idle -coin-> paid"
    advice = f"{example}, or a command such as  compose --name All.  Tab completes; ↑ recalls."
    gesture = await ask(
        bench,
        ":",
        partial(_interpret, bench),
        advice=advice,
        complete=partial(_completions, bench),
        history=bench.command_history,
    )
    if gesture:
        await gesture()


async def _interpret(bench: Workbench, text: str) -> Gesture | None:
    """Make an edit now, so that a slip can be put right in place. A command is returned."""
    name, _, rest = text.partition(" ")
    name, available = _ALIASES.get(name, name), _available(bench)
    if name in registry().operations and rest.strip() and not re.match(r"\s*-[^>]*->", rest):
        return partial(perform_words, bench, split_words(text))
    if "->" in text and (MESSAGE.fullmatch(text) or bench.charts.exists):
        await add_typed_message(bench, text)
    elif "->" in text:
        if obstacle := needs.machine(bench):
            raise EditError(obstacle)
        await draw_typed(bench, text)
    elif name == "open" and rest.strip():
        return partial(open_file, bench, os.path.expanduser(rest.strip()))
    elif name == "theme" and rest.strip():
        switch_theme(bench, rest.strip())
    elif name in available and not rest.strip():
        return partial(bench.run, available[name])
    elif name in TABLE:
        problem = (
            "asks for what it needs; type it alone" if name in available else "does not apply here"
        )
        raise InputError(f"{name} {problem}")
    elif " -" in text:
        raise InputError("write a transition as: idle -coin-> paid")
    elif text:
        raise InputError(f"there is no command {name!r}; {suggestion(name, available)}")
    return None


def _completions(bench: Workbench, text: str) -> Iterator[str]:
    word = re.split(r"[\s>]", text)[-1]
    start = text.removesuffix(word)
    operation = registry().operations.get(text.partition(" ")[0]) if start else None
    if operation:
        flags = ["-m", *(each.flag for each in operation.parameters if not each.positional)]
        options = among([*flags, *bench.document.project.names])(word)
    elif word.startswith("-"):
        options = (f"-{action}-> " for action in known_actions(bench)(word[1:]))
    else:
        commands = [] if start else list(_available(bench))
        names = chain(bench.machines.machine.names, bench.charts.chart.instances)
        options = chain(among(commands)(word), among(names)(word))
    return (start + option for option in options)


@command("help", "List the keys", "? f1", hint="help", place="title")
async def show_help(bench: Workbench) -> None:
    await read(bench, "Keys", help_lines(bench.mode, bench.app.size.width))
