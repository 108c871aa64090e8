"""Test purposes: patterns such as `a,*,!b&ACCEPT`, matched against a whole test."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from lotus_tui.model.errors import InputError, suggestion
from lotus_tui.model.machine import TAU, Machine

_VERDICT = re.compile(r"&\s*(accept|reject)\s*$", re.IGNORECASE)


@dataclass(frozen=True)
class Purpose:
    """Bit `i` of a number stands for having matched `i` of the pattern's single steps."""

    accepts: bool
    length: int
    stars: int
    """The places where any steps may pass."""
    advances: dict[str, int]
    """For each action, the places that it moves on from."""

    def matches(self, trace: Iterable[str]) -> bool:
        places = 1
        for action in trace:
            places = (places & self.advances[action]) << 1 | places & self.stars
            if not places:
                return False
        return bool(places >> self.length)


def parse_purpose(text: str, machine: Machine) -> Purpose:
    verdict = _VERDICT.search(text)
    advances = dict.fromkeys(machine.actions.used(), 0)
    labels = {action.strip() or TAU for action in advances}
    length = stars = 0
    for word in _words(text[: verdict.start()] if verdict else text, labels):
        if word == "*":
            stars |= 1 << length
            continue
        if not word:
            raise InputError(f"the purpose {text!r} has an empty step; write one such as a,*,!b")
        negated = word.startswith("!") and word not in labels
        named = _labels_called(word[1:].strip() if negated else word, labels, machine)
        for action in advances:
            if ((action.strip() or TAU) in named) != negated:
                advances[action] |= 1 << length
        length += 1
    return Purpose(not verdict or verdict[1].lower() == "accept", length, stars, advances)


def serves(purposes: Sequence[Purpose], trace: Sequence[str]) -> bool:
    """It matches one of the accepting purposes, if there are any, and no rejecting one."""
    accepted = [purpose.matches(trace) for purpose in purposes if purpose.accepts]
    rejected = any(purpose.matches(trace) for purpose in purposes if not purpose.accepts)
    return not rejected and (not accepted or any(accepted))


def _words(pattern: str, labels: set[str]) -> Iterator[str]:
    """Split at commas, except those inside a label such as `pay(1,2)`."""
    with_commas = {label.casefold() for label in labels if "," in label}
    longest = max((label.count(",") + 1 for label in with_commas), default=1)
    pieces = pattern.split(",")
    while pieces:
        spans = range(min(len(pieces), longest), 1, -1)
        joined = ((span, ",".join(pieces[:span]).strip().removeprefix("!")) for span in spans)
        span = next((span for span, word in joined if word.casefold() in with_commas), 1)
        yield ",".join(pieces[:span]).strip()
        del pieces[:span]


def _labels_called(word: str, labels: set[str], machine: Machine) -> set[str]:
    """Case matters only where it tells two labels apart."""
    named = {word} & labels or {label for label in labels if label.casefold() == word.casefold()}
    if not named:
        hint = suggestion(word, sorted(labels))
        if "&" in word:
            hint = "a purpose may end in &ACCEPT or &REJECT"
        raise InputError(f"{machine.name} has no action {word!r}; {hint}")
    return named
