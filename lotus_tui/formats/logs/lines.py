"""One trace a line, as the Java tool writes them."""

from __future__ import annotations

from collections import Counter
from functools import cache
from itertools import chain

from lotus_tui.formats.logs.delimited import Sheet, unguarded
from lotus_tui.model.log import Case, Log

_ENOUGH_TO_COMPARE = 3


def read_lines(sheet: Sheet) -> Log:
    # The cache also makes equal actions one object, which keeps a large log small.
    action_of = cache(unguarded)
    cases = [Case(tuple(map(action_of, filter(None, cells))), at) for at, cells in sheet.rows()]
    _warn_of_a_heading(sheet, cases)
    return Log(sheet.source.file, cases)


def _warn_of_a_heading(sheet: Sheet, cases: list[Case]) -> None:
    if len(cases) < _ENOUGH_TO_COMPARE:
        return
    lines_with = Counter(chain.from_iterable(set(case.actions) for case in cases))
    strays = (case for case in cases if all(lines_with[each] == 1 for each in case.actions))
    if stray := next(strays, None):
        sheet.source.warn(
            "this line shares no action with any other but is read as a trace; "
            "remove it if it is a heading",
            stray.line,
        )
