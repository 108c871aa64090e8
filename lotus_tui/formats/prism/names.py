"""Users' names as PRISM's identifiers."""

from __future__ import annotations

import re
import sys

_NEEDS_ESCAPE = re.compile(r"\A[0-9]|[^A-Za-z0-9_]|_(?=x[0-9a-f]{2})")
_ESCAPE = re.compile(r"_x([0-9a-f]{2,6})_")


def escaped(name: str) -> str:
    """An identifier from which `unescaped` gives `name` back: `take fork` is `take_x20_fork`."""
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):02x}_", name)


def unescaped(word: str) -> str:
    """A word that `escaped` could not have made is another tool's, and stays as it is."""
    name = _ESCAPE.sub(lambda found: chr(min(int(found[1], 16), sys.maxunicode)), word)
    return name if escaped(name) == word else word
