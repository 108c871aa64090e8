"""PlantUML's text as it is shown: without its Creole and HTML marks, links and escapes."""

from __future__ import annotations

import re

_BREAK = re.compile(r"\\\\|\\[nlrt]")
_HEADING = re.compile(r"^\*+(?=[^*]+$| )|^(?:=+|#+) |^=+(?=\w.*)")
_ESCAPED = re.compile(r'~([*/"_\-\[\]<#.])')
_TAG = re.compile(
    r"(?i)</?(?:[biusw]|del|strike|plain|su[bp]|color|size|font|back)(?:[: ][^<>]*)?>"
    r"|<(?:#\w+)?[&$][\w/-]+(?:[{*,][^<>]*)?>|<(?:#\w+)?:\w+:>|<img[: ][^<>]*>"
)
# Lengths are bounded, or a long line would be searched again from each of its marks.
_LINK = re.compile(r"\[\[([^\[\]{} ]{0,2000})(?: ?\{[^{}]{0,2000}\})? ?([^\[\]]{0,2000})\]\]")
_STYLED = re.compile(r'(\*\*|//|""|__|--|~~)(.+?)\1')
_CHARACTER = re.compile(r"<U\+([0-9a-fA-F]{4,6})>|&#([0-9]{1,7});")


def plain(text: str) -> str:
    lines = _BREAK.sub(lambda found: found[0] if found[0] == "\\\\" else "\n", text).split("\n")
    return _CHARACTER.sub(_character, " ".join(_unmarked(line.strip()) for line in lines))


def _unmarked(line: str) -> str:
    """A mark is closed on its own line, or else it is text."""
    line = _ESCAPED.sub(lambda found: f"&#{ord(found[1])};", _HEADING.sub("", line))
    line = _LINK.sub(lambda found: found[2] or found[1].replace("/", "&#47;"), line)
    return _TAG.sub("", _unstyled(line))


def _unstyled(text: str) -> str:
    return _STYLED.sub(lambda found: _unstyled(found[2]), text)


def _character(escape: re.Match[str]) -> str:
    code = int(escape[1], 16) if escape[1] else int(escape[2])
    return chr(code) if code <= 0x10FFFF and not 0xD800 <= code <= 0xDFFF else escape[0]
