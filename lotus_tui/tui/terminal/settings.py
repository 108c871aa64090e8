"""The user's config file, and the theme and recent files that the app remembers."""

from __future__ import annotations

import os
import re
import tomllib
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from platformdirs import user_config_path, user_state_path

from lotus_tui.model.errors import InputError, LotusError, suggestion
from lotus_tui.model.job import Job
from lotus_tui.plugins.drafts import write_atomically
from lotus_tui.plugins.files import read_source


def config_folder() -> Path:
    return user_config_path("lotus-tui")


def read_toml(path: Path) -> dict[str, Any]:
    source = read_source(path, None, Job())
    try:
        return tomllib.loads(source.text)
    except tomllib.TOMLDecodeError as fault:
        # Before Python 3.14 the place is only in the message.
        words, *place = re.split(r" \(at line (\d+), column (\d+)\)", str(fault))
        raise source.error(f"this is not TOML: {words}", *map(int, place[:2])) from None


@dataclass(frozen=True)
class Settings:
    mouse: bool = True
    keys: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """Command name, and the keys that replace its own."""


def read_settings() -> Settings:
    path = config_folder() / "config.toml"
    table = read_toml(path) if path.exists() else {}
    if unknown := sorted(table.keys() - {"mouse", "keys"}):
        hint = suggestion(unknown[0], ["mouse", "keys"])
        raise InputError(f"there is no setting {unknown[0]!r}; {hint}", file=str(path))
    mouse, keys = table.get("mouse", True), table.get("keys", {})
    if not isinstance(mouse, bool) or not isinstance(keys, dict):
        raise InputError("mouse is true or false, and [keys] is a table", file=str(path))
    return Settings(mouse, {name: _keys(name, given, path) for name, given in keys.items()})


def _keys(name: str, given: object, path: Path) -> tuple[str, ...]:
    keys = given.split() if isinstance(given, str) else given
    if not isinstance(keys, list) or not all(isinstance(key, str) for key in keys):
        raise InputError(f'write keys as: {name} = "x" or {name} = ["x", "f5"]', file=str(path))
    return tuple(key if len(key) == 1 else key.lower() for key in keys)


def _theme_file() -> Path:
    return state_folder() / "theme.txt"


def remembered_theme() -> str | None:
    with suppress(OSError, ValueError):
        return _theme_file().read_text("utf-8").strip()
    return None


def remember_theme(name: str) -> None:
    with suppress(OSError, LotusError):
        _theme_file().parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_theme_file(), [name, "\n"])


_KEPT = 8


def state_folder() -> Path:
    return user_state_path("lotus-tui")


def _recent_file() -> Path:
    return state_folder() / "recent.txt"


def recent_files() -> list[Path]:
    """Those that still exist, the latest first."""
    with suppress(OSError, ValueError):
        return [
            Path(line)
            for line in _recent_file().read_text("utf-8").splitlines()
            if os.path.isfile(line)
        ]
    return []


def remember(path: Path) -> None:
    """A convenience only, so a state folder that cannot be written is no error."""
    latest = list(dict.fromkeys([path.resolve(), *recent_files()]))[:_KEPT]
    with suppress(OSError, LotusError):
        _recent_file().parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_recent_file(), (f"{each}\n" for each in latest))
