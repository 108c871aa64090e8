"""One saved run: JSON with its states, or a line of CSV as the Java tool writes traces."""

from __future__ import annotations

import csv
import json
import re

from lotus_tui.formats.source import Source
from lotus_tui.model.run import Run

# A spreadsheet would take these for the start of a formula, unless an apostrophe comes first.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def as_json(run: Run) -> str:
    states = [run.machine.names[state] for state in run.states]
    return json.dumps({"model": run.machine.name, "trace": run.trace, "states": states}) + "\n"


def as_csv(run: Run) -> str:
    return ", ".join(map(_cell, run.trace)) + "\n"


def _cell(action: str) -> str:
    action = f"'{action}" if _FORMULA.match(action) else action
    if action and action == action.strip() and not re.search('[,;"\n\r\t]', action):
        return action
    return '"' + action.replace('"', '""') + '"'


def read(source: Source) -> tuple[list[str], list[str]]:
    """The actions of the trace and, if the file has them, the names of its states."""
    if source.file.lower().endswith(".json"):
        return _read_json(source)
    return _read_csv(source), []


def _read_json(source: Source) -> tuple[list[str], list[str]]:
    try:
        saved = json.loads(source.text)
    except json.JSONDecodeError as fault:
        raise source.error(f"this is not JSON: {fault.msg}", fault.lineno, fault.colno) from None
    except (RecursionError, ValueError):
        saved = None
    match saved:
        case {"trace": list(trace)} if all(isinstance(action, str) for action in trace):
            states = saved.get("states")
            return trace, [str(name) for name in states] if isinstance(states, list) else []
    raise source.error('a saved trace looks like {"trace": ["coin", "tea"]}', 1)


def _read_csv(source: Source) -> list[str]:
    lines = [
        (at, line) for at, line in enumerate(source.text.split("\n"), 1) if line.strip(" ,;\t")
    ]
    if len(lines) > 1:
        raise source.error("a saved trace is one line of actions; this is a second", lines[1][0])
    if not lines:
        return []
    number, line = lines[0]
    unquoted = re.sub(r'"[^"]*"', "", line)
    separator = next((mark for mark in ",;\t" if mark in unquoted), ",")
    # Blanks around a separator, and empty cells at the end, are not part of the trace.
    tidy = re.sub(rf'("[^"]*")| *({separator}) *', lambda found: found[1] or found[2], line)
    try:
        cells = next(csv.reader([tidy.strip().rstrip(separator)], delimiter=separator, strict=True))
    except csv.Error as fault:
        raise source.error(f"this is not CSV: {fault}", number) from None
    return [cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell for cell in cells]
