"""One trace a line, as the Java tool writes them."""

from __future__ import annotations

from collections import Counter
from functools import cache
from itertools import chain

from lotus_tui.formats.logs.delimited import Sheet, unguarded
from lotus_tui.model.log import Case, Log

_ENOUGH_TO_COMPARE = 3
_FENCE = "```"


def read_lines(sheet: Sheet) -> Log:
    # The cache also makes equal actions one object, which keeps a large log small.
    action_of = cache(unguarded)
    cases = [Case(tuple(map(action_of, filter(None, cells))), at) for at, cells in sheet.rows()]
    _warn_of_a_heading(sheet, cases)
    return Log(sheet.source.file, cases)


def _warn_of_a_heading(sheet: Sheet, cases: list[Case]) -> None:
    if cases and cases[0].actions[0].startswith(_FENCE):
        sheet.source.warn(f"Markdown's {_FENCE} is read as a trace; remove it", cases[0].line)
    if len(cases) < _ENOUGH_TO_COMPARE:
        return
    each_line = (set(case.actions) for case in sheet.source.each(cases, "checking"))
    lone = {
        action for action, lines in Counter(chain.from_iterable(each_line)).items() if lines == 1
    }
    strays = (case for case in cases if lone.issuperset(case.actions))
    if stray := next(strays, None):
        sheet.source.warn(
            "this line shares no action with any other but is read as a trace; "
            "remove it if it is a heading",
            stray.line,
        )
