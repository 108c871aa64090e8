"""The one CSV reader and writer, for logs and saved runs."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from lotus_tui.formats.source import Source

SEPARATORS = ",;\t|"
Row = tuple[int, list[str]]
"""The line that a row starts on, and its cells."""

_SAMPLE = 1 << 18
_ROWS_A_TICK = 1 << 15
# A spreadsheet takes these for the start of a formula, unless an apostrophe comes first. One
# set to another separator starts a cell inside ours, so those places are guarded too.
_FORMULA_PLACE, _FORMULA = r"(?:^|(?<=[,;\t|\n]))", r"""(?=[ '"]*[=+\-@\t\r])"""
# An action's own leading space is guarded as well, to tell it from the one after a comma.
_UNGUARDED = re.compile(rf"{_FORMULA_PLACE}{_FORMULA}|^(?='* )")
_GUARD = re.compile(rf"{_FORMULA_PLACE}'{_FORMULA}|^'(?='* )")
_NEEDS_QUOTES = re.compile(r'[,;\t|"\n\r]|^$|^[\s\ufeff<{\[]|\s$|^(?i:sep)=$')
_DECLARATION = re.compile(r'"?sep=([,;\t|])"?[,;\t|]*\n', re.IGNORECASE)


def line_of(trace: Iterable[str]) -> str:
    """A trace as the Java tool writes it, with its line end."""
    return "".join(map(_written, trace))[1:].removeprefix(" ") + "\n"


@lru_cache(maxsize=1 << 14)
def _written(action: str) -> str:
    """With the separator before it. Spreadsheets heed a quote only right after the comma."""
    guarded = _UNGUARDED.sub("'", action)
    if _NEEDS_QUOTES.search(guarded):
        return ',"' + guarded.replace('"', '""') + '"'
    return ", " + guarded


def unguarded(cell: str) -> str:
    """The action in a cell. A spreadsheet may have put the space after a comma inside quotes."""
    return _GUARD.sub("", cell.lstrip(" "))


class Sheet(NamedTuple):
    """A file read with one separator."""

    source: Source
    separator: str

    def rows(self) -> Iterator[Row]:
        """The rows that hold anything. Blanks around a cell count only inside quotes."""
        return self._rows(self.source.text, strict=True)

    def first_rows(self) -> Iterator[Row]:
        """For guessing the layout, so forgiving: the separator may be the wrong one."""
        text = self.source.text
        cut = text.find("\n", _SAMPLE)
        return self._rows(text if cut < 0 else text[:cut], strict=False)

    def _rows(self, text: str, *, strict: bool) -> Iterator[Row]:
        if declaration := _DECLARATION.match(text):
            text = text[declaration.end() - 1 :]
        lines = io.StringIO(_trimmed(text, self.separator))
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=strict)
        line = 1
        try:
            for number, cells in enumerate(reader):
                if number % _ROWS_A_TICK == 0:
                    self.source.job.tick(f"read {line:,} lines")
                if any(cells):
                    yield line, cells
                line = reader.line_num + 1
        except csv.Error as fault:
            if strict:
                raise self.source.error(
                    f"this is not CSV ({fault}); a cell that starts with a quote must end with "
                    "one, and a quote inside it is doubled",
                    line,
                ) from None


def _trimmed(text: str, separator: str) -> str:
    """Without the blanks that the csv module would keep: all but spaces before a cell."""
    odd_blanks = "\t\xa0".replace(separator, "")
    signs = (*odd_blanks, f" {separator}", " \n")
    if not text.endswith(" ") and not any(sign in text for sign in signs):
        return text
    blank, edge = f"[ {odd_blanks}]", f"[^{separator}\n]"
    quoted = f'(?<!{edge}){blank}*+("(?:[^"]++|"")*+")'
    return re.sub(f"{quoted}|(?<!{edge}){blank}++|(?<!{blank}){blank}++(?!{edge})", r"\1", text)


def declared_separator(source: Source) -> str | None:
    """What Excel's first line `sep=;` says."""
    declaration = _DECLARATION.match(source.text)
    return declaration[1] if declaration else None


def likeliest_sheet(source: Source) -> Sheet:
    """By the separator that most lines have outside quotes."""
    unquoted = re.sub(r'(?<![^,;\t|\n ])"(?:[^"]++|"")*+"', "x", source.text[:_SAMPLE])
    lines = [line.strip() for line in unquoted.split("\n")]

    def evidence(separator: str) -> tuple[int, int]:
        having = [line for line in lines if separator in line]
        return len(having), sum(line.count(separator) for line in having)

    best = max(SEPARATORS, key=evidence)
    # The Java tool quotes nothing, so its labels may hold the other separators.
    if best != "\t" and evidence(", ")[0] == evidence(best)[0]:
        best = ","
    return Sheet(source, declared_separator(source) or best)
