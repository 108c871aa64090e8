"""Writes keys.md and commands.md from the tables that define them: `python docs/generate.py`."""

from collections.abc import Iterator
from pathlib import Path

import click

import lotus_tui.tui.features  # noqa: F401 (fills the table of commands)
from lotus_tui.cli.main import command_group
from lotus_tui.tui.operations import commands as operations
from lotus_tui.tui.shell.commands import TABLE, mode_titles

NOTICE = "<!-- Written by docs/generate.py; do not edit. -->"


def keys_page() -> Iterator[str]:
    operations.add_commands()
    yield from (NOTICE, "# Keys", "`?` shows this list in the app. `:NAME` runs a command by name.")
    for mode, title in mode_titles().items():
        yield from ("", f"## {title}", "| Keys | Name | Does |", "|---|---|---|")
        for each in TABLE.values():
            if mode in each.modes:
                keys = " ".join(f"`{key}`" for key in each.keys)
                yield f"| {keys} | `{each.name}` | {each.title} |"


def commands_page() -> Iterator[str]:
    yield from (
        NOTICE,
        "# Commands",
        "[scripts.md](scripts.md) has what they share, and their JSON.",
    )
    for name, command in command_group().commands.items():
        context = click.Context(command, info_name=f"lotus {name}", terminal_width=96)
        yield from ("", f"## {name}", "```text", command.get_help(context), "```")


PAGES = {"keys.md": keys_page, "commands.md": commands_page}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (Path(__file__).parent / name).write_text("\n".join(page()) + "\n", "utf-8")
