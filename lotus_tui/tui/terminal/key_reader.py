"""Mends the terminal's input before Textual parses it."""

from __future__ import annotations

import re
from collections.abc import Callable

_ESCAPE_KEY = "\x1b[27u"
_PASTE_START, _PASTE_END = "\x1b[200~", "\x1b[201~"
_TOKEN = re.compile(r"\x1b\[20[01]~|\x1b([^\[O\x1b])")
# Terminals send these, in one piece, for the keys that move or delete by words.
_WORD_KEYS = "bf\x7f"
PASTE_PAUSE_SECONDS = 1.0


class KeyReader:
    """Esc and a quick key after it are two keys, unless that key is bound with alt.

    A paste is over when it pauses, since its end marker can be lost.
    """

    def __init__(self, is_bound_with_alt: Callable[[str], bool]) -> None:
        self._is_bound_with_alt = is_bound_with_alt
        self._pasting = False
        self._tail, self._arrived = "", 0.0

    def mended(self, text: str, now: float) -> str:
        """Called with "" whenever nothing has come for a while."""
        pause = now - self._arrived
        ending = ""
        if self._pasting and (pause > PASTE_PAUSE_SECONDS or text == "\x03"):
            self._pasting, self._tail, ending = False, "", _PASTE_END
        if not text:
            # By now Textual has taken a lone Esc for the key.
            self._tail = self._tail if self._pasting else ""
            return ending
        # A sequence may have begun in the last piece.
        seen = len(self._tail)
        whole = self._tail + text
        mended = _TOKEN.sub(lambda token: self._mend(token, seen), whole)[seen:]
        self._tail = next(iter(re.findall(r"\x1b(?:\[[0-9]{0,3})?\Z", whole[-5:])), "")
        self._arrived = now
        return ending + mended

    def _mend(self, token: re.Match[str], seen: int) -> str:
        key = token[1]
        if key is None:
            self._pasting = token[0] == _PASTE_START
            return token[0]
        is_word_key = key in _WORD_KEYS and token.start() >= seen
        is_one_key = self._pasting or is_word_key or self._is_bound_with_alt(key)
        return token[0] if is_one_key else _ESCAPE_KEY + key
