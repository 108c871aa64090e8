"""The one CSV reader and writer, for logs, saved runs and tables of transitions."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, chain, compress, islice
from typing import NamedTuple

from lotus_tui.model.source import UNSEEN, Source, end_of_block

SEPARATORS = ",;\t|"
ARROW = re.compile(r"(?<!\s)\s*+(?:(?<![-=])[-=]++>|[→⇒⟶]|(?<=\s)>(?=\s))\s*+")
Row = tuple[int, list[str]]
"""The line that a row starts on, and its cells."""
Batch = tuple[Sequence[int], list[list[str]]]
"""Some rows, as the lines that they start on and the cells of each."""

_SAMPLE = 1 << 18
_ROWS_AT_ONCE = 1024
_ODD_BLANKS = f"\t\f\xa0\u2009\u202f\u3000{UNSEEN}"
_QUOTED = r'"(?:[^"]++|"")*+"'
# A spreadsheet takes these for the start of a formula, unless an apostrophe comes first. One
# set to another separator starts a cell inside ours, so those places are guarded too.
_FORMULA_PLACE, _FORMULA = r"(?:^|(?<=[,;\t|\n]))", r"""(?=[ '"]*[=+\-@\t\r])"""
# An action's own leading space is guarded as well, to tell it from the one after a comma.
_UNGUARDED = re.compile(rf"{_FORMULA_PLACE}{_FORMULA}|^(?='* )")
_GUARD = re.compile(rf"{_FORMULA_PLACE}'{_FORMULA}|^'(?='* )")
_NEEDS_QUOTES = re.compile(rf'[,;\t|"\n\r]|^$|^[\s{UNSEEN}<{{\[]|[\s{UNSEEN}]$|^(?i:sep)=$')
_DECLARATION = re.compile(r'"?sep=([,;\t|])"?[,;\t|]*\n', re.IGNORECASE)


def line_of(trace: Iterable[str]) -> str:
    """A trace as the Java tool writes it, with its line end."""
    cells = list(map(_written, trace))
    line = "".join(cells)[1:].removeprefix(" ")
    # Unquoted, a lone action could pass for several.
    is_divisible = len(cells) == 1 and line[0] != '"' and (ARROW.search(line) or line.split()[1:])
    return f'"{line}"\n' if is_divisible else f"{line}\n"


@lru_cache(maxsize=1 << 14)
def _written(action: str) -> str:
    """With the separator before it. Spreadsheets heed a quote only right after the comma."""
    cell = _cell(action)
    return ("," if cell.startswith('"') else ", ") + cell


def row_of(texts: Iterable[str]) -> str:
    """A row of a table, with its line end."""
    return ",".join(text and _cell(text) for text in texts) + "\n"


@lru_cache(maxsize=1 << 14)
def _cell(text: str) -> str:
    guarded = _UNGUARDED.sub("'", text)
    return '"' + guarded.replace('"', '""') + '"' if _NEEDS_QUOTES.search(guarded) else guarded


def unguarded(cell: str) -> str:
    """The action in a cell. A spreadsheet may have put the space after a comma inside quotes."""
    return _GUARD.sub("", cell.lstrip(" "))


class Sheet(NamedTuple):
    """A file read with one separator."""

    source: Source
    separator: str

    def rows(self) -> Iterator[Row]:
        """The rows that hold anything. Blanks around a cell count only inside quotes."""
        return _one_by_one(self.batches())

    def batches(self) -> Iterator[Batch]:
        """The same rows, for work on whole columns."""
        return self._batches(self.source.text, strict=True)

    def first_rows(self) -> Iterator[Row]:
        """For guessing the layout, so forgiving: the separator may be the wrong one."""
        text = self.source.text
        cut = text.find("\n", _SAMPLE)
        return _one_by_one(self._batches(text if cut < 0 else text[:cut], strict=False))

    def _batches(self, text: str, *, strict: bool) -> Iterator[Batch]:
        lines = chain.from_iterable(map(io.StringIO, self._pieces(text)))
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)
        while True:
            first, fault = reader.line_num + 1, ""
            rows: list[list[str]] = []
            try:
                rows.extend(islice(reader, _ROWS_AT_ONCE))
            except csv.Error as error:
                fault = str(error)
            *starts, following = _starts(rows, first, reader.line_num)
            filled = list(map(any, rows))
            yield list(compress(starts, filled)), list(compress(rows, filled))
            if fault and strict:
                raise self.source.error(
                    f"this is not CSV ({fault}); a cell that starts with a quote must end with "
                    "one, and a quote inside it is doubled",
                    following,
                )
            if fault or not rows:
                return

    def _pieces(self, text: str) -> Iterator[str]:
        """Runs of whole rows, trimmed."""
        declaration = _DECLARATION.match(text)
        start = declaration.end() - 1 if declaration else 0
        while start < len(text):
            self.source.report(start, len(self.source.text))
            stop = end_of_block(text, start)
            if text.find('"', start, stop) >= 0:
                stop = _end_of_rows(text, start, self.separator)
            yield _trimmed(text[start:stop], self.separator)
            start = stop


def _one_by_one(batches: Iterable[Batch]) -> Iterator[Row]:
    return chain.from_iterable(zip(*batch, strict=True) for batch in batches)


def _starts(rows: list[list[str]], first: int, last: int) -> Iterable[int]:
    """The line that each row starts on, and then the line below them."""
    if last - first + 1 == len(rows):
        return range(first, last + 2)
    return accumulate(("".join(cells).count("\n") + 1 for cells in rows), initial=first)


def _end_of_rows(text: str, start: int, separator: str) -> int:
    """A line end some way on that is not inside a quoted cell."""
    blank = f"[ {_ODD_BLANKS.replace(separator, '')}]"
    cell = f'{blank}*+(?:{_QUOTED}|(?!"))[^{separator}\n]*+'
    rows = re.compile(f"(?:{cell}(?:[{separator}]{cell})*+\n){{1,{_ROWS_AT_ONCE}}}+")
    found = rows.match(text, start)
    return found.end() if found else len(text)


def _trimmed(text: str, separator: str) -> str:
    """Without the blanks that the csv module would keep: all but spaces before a cell."""
    odd_blanks = _ODD_BLANKS.replace(separator, "")
    signs = (*odd_blanks, f" {separator}", " \n")
    if not text.endswith(" ") and not any(sign in text for sign in signs):
        return text
    blank, edge = f"[ {odd_blanks}]", f"[^{separator}\n]"
    quoted = f"(?<!{edge}){blank}*+({_QUOTED})"
    return re.sub(f"{quoted}|(?<!{edge}){blank}++|(?<!{blank}){blank}++(?!{edge})", r"\1", text)


def declared_separator(source: Source) -> str | None:
    """What Excel's first line `sep=;` says."""
    declaration = _DECLARATION.match(source.text)
    return declaration[1] if declaration else None


def likeliest_sheet(source: Source) -> Sheet:
    """By the separator that most lines have outside quotes."""
    unquoted = re.sub(rf"(?<![^,;\t|\n ]){_QUOTED}", "x", source.text[:_SAMPLE])
    lines = [line.strip() for line in unquoted.split("\n")]

    def evidence(separator: str) -> tuple[int, int]:
        having = [line for line in lines if separator in line]
        return len(having), sum(line.count(separator) for line in having)

    best = max(SEPARATORS, key=evidence)
    # The Java tool quotes nothing, so its labels may hold the other separators.
    if best != "\t" and evidence(", ")[0] == evidence(best)[0]:
        best = ","
    return Sheet(source, declared_separator(source) or best)
