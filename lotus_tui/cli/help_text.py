"""What the command says of itself: in `--help`, and to a shell that asks for completions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_TOPICS = {
    "Look and convert": "open info show convert",
    "Hand in and mark": "report mark",
    "Compose and verify": "compose check alphabet minimize compare",
    "Run": "simulate run unfold tests",
    "Scenarios": "traces implied conform machine lts synthesise",
    "Probabilities and logs": "prob spread normalise sample replay annotate learn",
    "Change a model": "hide relabel rename-action prioritise property prune group ungroup",
}
_OTHERS = "Plugins"
_UNCUT = 1000


class Subcommands(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """By topic, and with each summary whole."""
        unlisted = dict(self.commands)
        topics = {
            topic: {name: unlisted.pop(name) for name in names.split() if name in unlisted}
            for topic, names in _TOPICS.items()
        }
        width = max(map(len, self.commands))
        for topic, commands in (topics | {_OTHERS: unlisted}).items():
            with formatter.section(topic):
                formatter.write_dl(
                    [
                        (name.ljust(width), command.get_short_help_str(_UNCUT))
                        for name, command in commands.items()
                    ]
                )

    def shell_complete(self, ctx: click.Context, incomplete: str) -> list[CompletionItem]:
        """What begins no subcommand is a file to open."""
        from click.shell_completion import CompletionItem

        return super().shell_complete(ctx, incomplete) or [CompletionItem(incomplete, "file")]


def epilog(examples: Sequence[str]) -> str | None:
    # Click leaves a paragraph that begins with \b unwrapped.
    return "\n".join(["\b", "For example:", *examples]) if examples else None
