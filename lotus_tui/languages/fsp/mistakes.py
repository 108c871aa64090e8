"""The mistakes that learners of FSP often make, recognised from the text around a syntax error."""

from __future__ import annotations

import re

from lotus_tui.model.errors import InputError, Readable, error_at

_COMMENT = re.compile(r"//[^\n]*|/\*(?s:.*?)(?:\*/|\Z)")
_ENDED_DECLARATION = re.compile(
    r"\b(const|range|set|progress|menu|fluent|assert)\s[^\n]*([.;])(?=\s|\Z)\s*\w*\s*\Z"
)
_TWO_SIGNS = re.compile(r"\|\||->|&&|::|\.\.|<<|>>|[=!<>]=")
_LOOK_BACK = 400

_INDICES = r"(?:\[[^\[\]]*\])*"
_NAME = rf"[A-Z]\w*{_INDICES}"
_LAST_LINE_OF = r"(?m:^)[ \t]*{}[^\n]*\s*"

# What comes just before the error, what comes at it, and what to say.
_ADVICE = [
    (r"->\s*(?:stop|end|error)", r"[)|]", "STOP, END and ERROR are written in capitals"),
    (rf"->\s*[a-z][\w.]*{_INDICES}", r"[)|]", "a branch ends in a process, as in a -> STOP"),
    (rf"->\s*{_NAME}", r"[a-z{]", "is a '|' missing between two branches?"),
    (r"->\s*[A-Z]\w*\([^()]*\)", r"[)|]", "a local process takes indices, as in P[1]"),
    (rf"->\s*{_NAME}\s*\|?", r"\|", "branches are separated by a single '|'"),
    (r"\)", rf"{_NAME}\s*[=(]", "end the line above with '.', or with ',' before a local process"),
    (r",", r"\|\||(?:property|const|range|set)\b", "a process ends in '.', not ','"),
    (r"(?:\A|\.)\s*[A-Z]\w*", r"\[", "only a local process, which follows a ',', has indices"),
    (r"\)", r"\|(?!\|)", "one pair of parentheses holds a whole choice: (a -> P | b -> Q)"),
    (r"(?:=|then|else)", r"[a-z][\w.]*\s*->", "put the actions in parentheses: (a -> P)"),
    (r"\bwhen\s*\([^()]*|\bif\s[^()]*", r"=(?!=)", "compare with '=='"),
    (r"\bwhen\b[^|]*", r"-?>", "a guard is followed by an action: when (i > 0) a -> P"),
    (_LAST_LINE_OF.format(r"assert\b") + r"\|\|", r"", "put a formula with '||' in parentheses"),
    (_LAST_LINE_OF.format(r"\|\|"), r"\|\|\s*\w+\s*[.|]", "put the parts in parentheses: (P || Q)"),
    (_LAST_LINE_OF.format(r"\|\|"), r"->", "a composite is made of processes, not of actions"),
    (r"[A-Z]\w*\s*=\s*\(\s*[A-Z]\w*", r"\|\|", "a composite is defined as ||NAME = (P || Q)."),
]


def explained(source: Readable, fault: InputError) -> InputError:
    """`fault`, with advice added if it looks like a known mistake."""
    lines_above = source.text.split("\n")[: (fault.line or 1) - 1]
    offset = sum(len(line) + 1 for line in lines_above) + (fault.column or 1) - 1
    code = _COMMENT.sub(lambda found: re.sub(r"[^\n]", " ", found[0]), source.text)
    after = code[offset:]
    if _ends_in_comment(source.text, offset) or not after[:1].isascii():
        return fault
    before = code[:offset].rstrip()
    if after[:1] in (".", ";") and not after[1:2].strip():
        before = code[: offset + 1]
    start = max(0, len(before) - _LOOK_BACK)
    if ended := _ENDED_DECLARATION.search(before, start):
        message = f"'{ended[1]}' does not end in '{ended[2]}'; leave it out"
        return error_at(source, ended.start(2), message)
    message = _with_whole_sign(fault.message, after)
    for behind, ahead, advice in _ADVICE:
        if re.match(ahead, after) and re.compile(rf"(?:{behind})\Z").search(before, start):
            return error_at(source, offset, f"{message}; {advice}")
    return error_at(source, offset, message)


def _ends_in_comment(text: str, offset: int) -> bool:
    return "/*" in text[max(0, offset - 1) : offset + 2]


def _with_whole_sign(message: str, after: str) -> str:
    sign = _TWO_SIGNS.match(after)
    said, found, _ = message.rpartition(", not ")
    return f"{said}, not '{sign[0]}'" if sign and found else message
