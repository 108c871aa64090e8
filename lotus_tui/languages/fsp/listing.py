"""LTSA's "Transitions" listing, which is FSP under a heading."""

from __future__ import annotations

import re

_HEADING = re.compile(
    r"^[ \t\ufeff]*Process:\s+(?P<name>\S[^\r\n]*)\s+States:\s+\d+\s+Transitions:\s+"
    r"(?P<head>[^\s=][^=\n]*)=",
    re.MULTILINE,
)


def without_headings(text: str) -> tuple[str, dict[int, str]]:
    """The text as plain FSP with nothing moved, and each listed process's name by its offset.

    A listed name, such as `a:P(2)`, need not be one that FSP can parse.
    """
    names = {found.start("head"): found["name"].strip() for found in _HEADING.finditer(text)}
    return (_HEADING.sub(_blanked, text) if names else text), names


def _blanked(found: re.Match[str]) -> str:
    heading = found.string[found.start() : found.start("head")]
    return re.sub(r"[^\n]", " ", heading) + "P".ljust(len(found["head"])) + "="
