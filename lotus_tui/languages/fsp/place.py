"""Where in an FSP text something was written, so that a fault found later can point at it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from lotus_tui.model.errors import InputError, LimitError, error_at


@dataclass(frozen=True)
class Text:
    text: str
    file: str = ""

    def error(self, message: str, line: int, column: int) -> InputError:
        shown = self.text.split("\n", line)[line - 1].rstrip("\r")
        return InputError(
            message, file=self.file or None, line=line, column=column, source_line=shown
        )


@dataclass(frozen=True, slots=True, eq=False)
class Place:
    source: Text
    offset: int
    line: int

    def error(self, message: str) -> InputError:
        return error_at(self.source, self.offset, message)

    def limit(self, message: str) -> LimitError:
        at = self.error(message)
        return LimitError(
            message, file=at.file, line=at.line, column=at.column, source_line=at.source_line
        )

    def warning(self, message: str) -> str:
        file = self.source.file
        return f"{file}:{self.line}: {message}" if file else f"line {self.line}: {message}"

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Faults that have no place of their own are reported here."""
        try:
            yield
        except RecursionError:
            raise self.error("this is nested too deeply; split it into smaller parts") from None
        except (InputError, LimitError) as fault:
            if fault.line is not None:
                raise
            located = self.limit if isinstance(fault, LimitError) else self.error
            raise located(fault.message) from None
