"""The files opened lately, kept in the user's state folder."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from lotus_tui.model.errors import LotusError
from lotus_tui.plugins.files import write_atomically

_KEPT = 8


def state_folder() -> Path:
    return user_state_path("lotus-tui")


def _file() -> Path:
    return state_folder() / "recent.txt"


def recent_files() -> list[Path]:
    """Those that still exist, the latest first."""
    with suppress(OSError, ValueError):
        return [
            Path(line) for line in _file().read_text("utf-8").splitlines() if os.path.isfile(line)
        ]
    return []


def remember(path: Path) -> None:
    """A convenience only, so a state folder that cannot be written is no error."""
    latest = list(dict.fromkeys([path.resolve(), *recent_files()]))[:_KEPT]
    with suppress(OSError, LotusError):
        _file().parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_file(), (f"{each}\n" for each in latest))
