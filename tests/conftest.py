import json
import re
import shlex
from dataclasses import dataclass

import pytest

import lotus_tui.tui.features  # noqa: F401 (fills the table of commands)
from lotus_tui import load_plugins
from lotus_tui.cli.main import main
from lotus_tui.plugins.registry import registry
from lotus_tui.tui.shell.commands import TABLE


@pytest.fixture(autouse=True)
def private_folders(tmp_path, tmp_path_factory, monkeypatch):
    """Each test works in an empty folder, and never sees the user's own settings."""
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(home))
    for kind in ("STATE", "CONFIG", "DATA", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    for name in ("NO_COLOR", "FORCE_COLOR", "COLUMNS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def own_registry():
    """What a test registers or rebinds is gone after it."""
    registered, commands = registry().copy(), dict(TABLE)
    load_plugins.cache_clear()
    yield
    registry().restore(registered)
    TABLE.clear()
    TABLE.update(commands)


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def lotus(capsys):
    """Runs the command in this process."""

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def run_as_shown(lotus):
    """Runs what follows `$ lotus` in an example. A status other than 0 is given in a comment."""

    def run(line):
        command, status = re.fullmatch(r"(.*?)(?: +# exit status (\d))?", line).groups("0")
        outcome = lotus(*shlex.split(command))
        assert outcome.status == int(status), (line, outcome.err)
        return outcome

    return run
