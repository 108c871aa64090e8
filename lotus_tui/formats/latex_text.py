"""Users' text as LaTeX that pdflatex can set, in short lines."""

from __future__ import annotations

import re
import textwrap
import unicodedata

from lotus_tui.model.job import Job
from lotus_tui.model.text import printable

FITTED = r"\begin{adjustbox}{max totalsize={\textwidth}{0.97\textheight},center}"
COLUMNS = 22
_MOST_LINES = 5
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΞΠΣΦΨΩ"
_IN_T1 = re.compile("(?![×÷ĦħĸĿŀŉŦŧ])[ -~À-ž¡¿ªº°§–—‘’“”]")
_SPELLED = {
    **{char: f"\\{char}" for char in "#$%&_{}"},
    # Braces stop ligatures, and keep the msc package from reading these as its own syntax.
    **{char: f"{{{char}}}" for char in "[]*,=-<>"},
    **{char: f"$\\{unicodedata.name(char).split()[-1].lower()}$" for char in _GREEK[:23]},
    **{char: f"$\\{unicodedata.name(char).split()[-1].title()}$" for char in _GREEK[23:]},
    "λ": r"$\lambda$",
    "Λ": r"$\Lambda$",
    "×": r"$\times$",
    "·": r"$\cdot$",
    "→": r"$\rightarrow$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "≠": r"$\neq$",
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
}


def wrapped(text: str, columns: int = COLUMNS) -> list[str]:
    """Short lines of characters that can be set. Any other is written as its code point."""
    shown = "".join(char if _can_set(char) else f"[U+{ord(char):04X}]" for char in printable(text))
    return textwrap.wrap(shown, columns, max_lines=_MOST_LINES, placeholder="...") or [""]


def label(text: str, job: Job, columns: int = COLUMNS) -> str:
    if not all(map(_can_set, printable(text))):
        job.warn("letters that pdflatex cannot set are written as code points, like [U+0416]")
    lines = ["".join(_SPELLED.get(char, char) for char in line) for line in wrapped(text, columns)]
    if lines[-1].endswith("...") and not text.rstrip().endswith("..."):
        job.warn(f"labels of more than {_MOST_LINES} lines are cut short")
    if len(lines) == 1:
        return lines[0]
    return r"{\shortstack{" + r"\\".join(lines) + "}}"


def _can_set(char: str) -> bool:
    return char in _SPELLED or _IN_T1.match(char) is not None
