"""The examples and themes that come with the program."""

from __future__ import annotations

import re
from pathlib import Path

from lotus_tui.model.errors import InputError, suggestion

EXAMPLE = "example:"


def folder(name: str) -> Path:
    """A wheel carries the folder inside the package; a checkout has it at the top."""
    package = Path(__file__).parent.parent
    installed = package / "shipped" / name
    return installed if installed.is_dir() else package.parent / name


def examples() -> dict[str, Path]:
    found = sorted(folder("examples").iterdir())
    files = (path for path in found if path.is_file() and path.name != "README.md")
    return {path.stem: path for path in files if path.suffix != ".props"}


def specifications() -> dict[str, Path]:
    """Those of the labs, as `specs/lab_bridge`."""
    return {f"specs/{path.stem}": path for path in sorted(folder("examples").glob("specs/*.lts"))}


def descriptions() -> dict[str, str]:
    """Each example's line in the table of the examples' README."""
    table = (folder("examples") / "README.md").read_text("utf-8")
    return dict(re.findall(r"^\| `(\w+)\.\w+` \| (.*?) \|", table, re.MULTILINE))


def locate(name: str | Path) -> Path:
    """The file that a name stands for: `example:vending` is a shipped example."""
    if not str(name).startswith(EXAMPLE):
        return Path(name)
    wanted, known = str(name).removeprefix(EXAMPLE), examples() | specifications()
    if wanted not in known:
        raise InputError(f"there is no example {wanted!r}; {suggestion(wanted, known)}")
    return known[wanted]
