"""What a reader is given, and what a writer is told."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePath

from lotus_tui.model.errors import InputError
from lotus_tui.model.job import Job


@dataclass
class Source:
    """The content of one file."""

    file: str
    data: bytes
    encoding: str | None = None
    """As the user named it; None means UTF-8, or what an XML file declares."""
    job: Job = field(default_factory=Job)

    @property
    def stem(self) -> str:
        return PurePath(self.file).stem

    @cached_property
    def text(self) -> str:
        """The content, with no byte-order mark and with every line ended by `\\n`."""
        try:
            text = self.data.decode(self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"{self.encoding!r} is not a text encoding; try cp1252") from None
        except UnicodeDecodeError as fault:
            raise InputError(
                f"this is not {self.encoding or 'UTF-8'} text; name its encoding, "
                "as in --encoding cp1252 or --encoding utf-16",
                file=self.file,
                line=self.data.count(b"\n", 0, fault.start) + 1,
                column=fault.start - self.data.rfind(b"\n", 0, fault.start),
            ) from None
        return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

    def error(self, message: str, line: int | None = None, column: int | None = None) -> InputError:
        """An error at a place in this file, carrying that line to show."""
        lines = self.data.splitlines() if line else []
        shown = lines[line - 1] if line and line <= len(lines) else None
        return InputError(
            message,
            file=self.file,
            line=line,
            column=column,
            source_line=None
            if shown is None
            else shown.decode(self.encoding or "utf-8-sig", "replace"),
        )

    def warn(self, message: str, line: int | None = None) -> None:
        self.job.warn(f"{self.file}:{line}: {message}" if line else f"{self.file}: {message}")


@dataclass
class Output:
    """How the user wants things written."""

    width: int = 80
    ascii_only: bool = False
    job: Job = field(default_factory=Job)
