"""Opening a log of any kind."""

from __future__ import annotations

import gzip
import io
import re
import sys
import unicodedata
import zlib
from collections import Counter
from collections.abc import Set
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import chain, islice

from lotus_tui.formats.logs import columns
from lotus_tui.formats.logs.delimited import ARROW, Sheet, likeliest_sheet, unguarded
from lotus_tui.formats.logs.layout import find_table
from lotus_tui.formats.logs.options import Options
from lotus_tui.formats.logs.table import read_table
from lotus_tui.model.errors import LimitError, error_at, listing
from lotus_tui.model.log import Case, Log
from lotus_tui.model.source import Source, check_is_text, gc_paused

MAX_UNPACKED = 1 << 30
_UNPACKED_AT_ONCE = 1 << 22
_ROWS_PREVIEWED = 8
_XML = re.compile(rb"\s*<(?:\?xml|!--|!DOCTYPE|(?:\w+:)?log[\s>/]|\w+\s+[\w:]+=)")
_JSON = re.compile(r'\s*(?:\[\s*)*\{\s*"|\s*(?:\[\s*)+"')
_KINDS = "a log is CSV or XES"


@dataclass(frozen=True)
class Preview:
    """The start of a log, for choosing its columns. XES has none to choose, and no rows."""

    is_table: bool
    """Also if it only looks like one; reading it then takes columns or a layout."""
    columns: list[str] = field(default_factory=list)
    rows: list[list[str]] = field(default_factory=list)
    case: str | None = None
    activity: str | None = None
    time: str | None = None


def read(source: Source, options: Options | None = None) -> Log:
    with gc_paused():
        log = _read(_unpacked(source), options or Options())
    if not log.cases:
        raise source.error("there are no traces in it")
    _warn_of_lookalikes(source, log)
    return log


def preview(source: Source) -> Preview:
    source = _unpacked(source)
    if _is_xml(source):
        return Preview(False)
    _refuse_other_kinds(source)
    table = find_table(source, Options())
    if table is None:
        rows = islice(likeliest_sheet(source).first_rows(), _ROWS_PREVIEWED)
        return Preview(False, rows=[cells for _, cells in rows])
    header = table.header
    # A column with no name of its own goes by its number.
    names = [
        name if name and header.index(name) == at else str(at + 1) for at, name in enumerate(header)
    ]
    roles = table.usual_case, columns.usual(header, columns.ACTIVITY), columns.usual_time(header)
    case, activity, time = (None if at is None else names[at] for at in roles)
    shown = [(cells + [""] * len(names))[: len(names)] for _, cells in table.body[:_ROWS_PREVIEWED]]
    return Preview(True, names, shown, case, activity, time)


def _read(source: Source, options: Options) -> Log:
    if _is_xml(source):
        from lotus_tui.formats.logs.xes import read_xes

        return read_xes(source, options)
    _refuse_other_kinds(source)
    if options.layout == "traces" and options.names_columns:
        raise source.error("lines of traces have no columns; drop --layout or the columns")
    table = find_table(source, options)
    if table is None:
        return read_lines(likeliest_sheet(source), options)
    if table.doubt:
        raise source.error(
            f"this may be a table of events, as {table.doubt}; give --case and --activity "
            f"(its columns are {listing(table.header, 20)}), or --layout traces if each line "
            "is a trace",
            table.line,
        )
    return read_table(table, options)


def _unpacked(source: Source) -> Source:
    if not source.data.startswith(b"\x1f\x8b"):
        return source
    packed, unpacked = io.BytesIO(source.data), io.BytesIO()
    try:
        with gzip.open(packed) as file:
            while unpacked.tell() <= MAX_UNPACKED and unpacked.write(file.read(_UNPACKED_AT_ONCE)):
                source.report(packed.tell(), len(source.data), "unpacking")
    except (OSError, EOFError, zlib.error):
        raise source.error("this gzip file is damaged or cut short") from None
    if unpacked.tell() > MAX_UNPACKED:
        raise LimitError("unpacks to more than 1 GiB, which is the limit", file=source.file)
    return replace(source, data=unpacked.getvalue())


def _is_xml(source: Source) -> bool:
    # Without its mark and its zeros, the start of UTF-16 reads as ASCII too.
    start = source.data[:1024].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe")
    return source.file.lower().endswith((".xes", ".xes.gz")) or bool(_XML.match(start))


def _refuse_other_kinds(source: Source) -> None:
    if source.data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise source.error(f"this is a workbook or an archive, and {_KINDS}; save it as CSV")
    check_is_text(source)
    if (zero := source.text.find("\0")) >= 0:
        raise error_at(source, zero, "there is a zero byte here, so this is not plain text")
    if _JSON.match(source.text):
        raise source.error(f"this is JSON, and {_KINDS}", 1)


def _warn_of_lookalikes(source: Source, log: Log) -> None:
    first_spelling: dict[str, str] = {}
    for action in sorted(log.alphabet):
        spelling = " ".join(unicodedata.normalize("NFKC", action).casefold().split()).rstrip(".")
        if (other := first_spelling.setdefault(spelling, action)) != action:
            source.warn(f"{other!a} and {action!a} look alike, but count as different actions")
            return


_ENOUGH_TO_COMPARE = 3
_FENCE = "```"
_OTHER_SEPARATORS = {"arrows": ARROW, "blanks": re.compile(r"\s+")}


def read_lines(sheet: Sheet, options: Options) -> Log:
    # The cache also makes equal actions one object, which keeps a large log small.
    action_of = cache(unguarded)
    cases = [Case(tuple(map(action_of, filter(None, cells))), at) for at, cells in sheet.rows()]
    if all(len(case.actions) == 1 for case in cases) and options.layout != "traces":
        cases = _divided(sheet.source, cases, options.known_actions)
    _warn_of_a_heading(sheet, cases)
    return Log(sheet.source.file, cases)


def _divided(source: Source, cases: list[Case], known: Set[str]) -> list[Case]:
    """Lines with no CSV separator, split at arrows or else at blanks. A quoted line stays whole."""
    lines = source.text.split("\n")
    texts = {case.actions[0] for case in cases if '"' not in lines[case.line - 1]} - known
    for name, separator in _OTHER_SEPARATORS.items():
        if any(map(separator.search, texts)):
            source.warn(f"{name} separate the events; --layout traces makes each line one event")
            split = {
                text: tuple(map(sys.intern, filter(None, separator.split(text)))) for text in texts
            }
            return [Case(split.get(case.actions[0]) or case.actions, case.line) for case in cases]
    if len(cases) >= _ENOUGH_TO_COMPARE and texts:
        source.warn("each line has one event, and is a trace; commas separate a trace's events")
    return cases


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
