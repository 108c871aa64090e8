"""What the lines of `.tra` and `.lab` files have in common."""

from __future__ import annotations

import re

from lotus_tui.model.source import Source, check_is_text
from lotus_tui.model.text import counted

BLANK = r"[^\S\n]"
NUMBER = r"[0-9]{1,18}+"
FILLED_LINE = re.compile(rf"^{BLANK}*+([^#\n].*)", re.M)
"""A line that is neither blank nor a comment."""
WORD = re.compile(r"\S+")


def first_line(source: Source, expected: str) -> re.Match[str]:
    check_is_text(source)
    line = FILLED_LINE.search(source.text)
    if not line:
        raise source.error(f"the file is empty; {expected}", 1, 1)
    return line


def no_such_state(state: int, states: int) -> str:
    return (
        f"there is no state {state}: the .tra declares {counted(states, 'state')}, numbered from 0"
    )
