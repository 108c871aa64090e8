"""Picking something in a picture by the letter that is laid over it."""

from __future__ import annotations

from collections.abc import Iterable
from string import ascii_uppercase, digits
from typing import Generic, NamedTuple, TypeVar

from lotus_tui.tui.shell.bars import hints
from lotus_tui.tui.shell.interface import Shell

T = TypeVar("T")
_LETTERS = "asdfghjklqwertyuiopzxcvbnm" + ascii_uppercase


class Jump(NamedTuple, Generic[T]):
    target: T | None
    typed: str = ""
    """With no target, the user is going to name one, and this is how the name begins."""


async def jump(
    shell: Shell, noun: str, targets: Iterable[T], here: T, letters: dict[T, str]
) -> Jump[T]:
    """`letters` is the pane's own table of the letters to draw, which is filled meanwhile."""
    keys = dict(zip(_LETTERS, targets, strict=False))
    choices = [("letter", f"that {noun}"), ("/", "by name"), ("enter", "itself"), ("esc", "cancel")]
    letters.update((target, letter) for letter, target in keys.items())
    try:
        with shell.footer_showing(lambda _: [(" To where?", "title"), *hints(choices)]):
            while (key := (await shell.next_press()).key) not in (*keys, "enter", "/", *digits):
                pass
    finally:
        letters.clear()
    return Jump(here if key == "enter" else keys.get(key), key.strip("/"))
