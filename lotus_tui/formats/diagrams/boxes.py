"""UML's combined fragments as a reader finds them, with loop bounds and the meaning of `break`."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import TypeGuard

from lotus_tui.model.chart import Act, Event

_ROUNDS = re.compile(
    r"(?i)[(\[]?\s*([0-9]{1,6})\s*(?:(?:,|\.\.)\s*([0-9]{1,6}|\*|n|inf))?\s*[)\]]?(?:\s*times?)?"
)
_STATED_ROUNDS = re.compile(r"<([0-9]{1,9}),([0-9]{1,9}|inf)> ?(.*)")


@dataclass
class Branch:
    guard: str = ""
    items: list[Event | Box] = field(default_factory=list)


@dataclass
class Box:
    """A combined fragment, under whatever operator its file gave it."""

    operator: str
    line: int | None
    branches: list[Branch]
    rounds: tuple[int, int | None] | None = None


def is_break(item: Event | Box) -> TypeGuard[Box]:
    return isinstance(item, Box) and item.operator == "break"


def split_at_break(
    above: list[Event | Box], below: list[Event | Box]
) -> tuple[list[Event], Branch]:
    """`below` split into the other halves of messages in `above`, and the else branch.

    Those halves go before the alt, because a message cannot cross the edge of a box.
    """
    in_transit = Counter[object]()
    for item in above:
        if isinstance(item, Event) and item.is_paired:
            in_transit[item.channel] += 1 if item.act is Act.OUT else -1
    late_halves, rest = [], Branch("else")
    for item in below:
        if isinstance(item, Event) and in_transit[item.channel]:
            in_transit[item.channel] += 1 if item.act is Act.OUT else -1
            late_halves.append(item)
        else:
            rest.items.append(item)
    return late_halves, rest


def _broken_round(items: list[Event | Box]) -> Branch:
    """The part of a loop's body that runs when one of its breaks is taken."""
    ending: list[Event | Box] = []
    guard = ""
    for place in reversed(range(len(items))):
        if is_break(box := items[place]):
            late_halves, _ = split_at_break(items[:place], items[place + 1 :])
            branches = list(box.branches)
            if guard or ending:
                branches.append(Branch("else", split_at_break(items[:place], ending)[1].items))
            guard = " or ".join(filter(None, [unbracketed(branches[0].guard), guard])) or "break"
            choice = Box("alt" if len(branches) > 1 else "seq", box.line, branches)
            ending = [*late_halves, choice]
        elif guard:
            ending.insert(0, items[place])
    return Branch(guard, ending)


def size_of(item: Event | Box) -> int:
    """How many events are in it."""
    waiting, events = [item], 0
    while waiting:
        if isinstance(item := waiting.pop(), Box):
            waiting += [inner for branch in item.branches for inner in branch.items]
        else:
            events += 1
    return events


def bounds_of(loop: Box) -> tuple[str, tuple[int, int | None]]:
    """Its guard and its rounds. Exports put Z.120's `<1,3>` before the guard."""
    guard = unbracketed(loop.branches[0].guard)
    if not loop.rounds and (found := _STATED_ROUNDS.fullmatch(guard)):
        least = int(found[1])
        return found[3], (least, None if found[2] == "inf" else max(least, int(found[2])))
    return guard, loop.rounds or _rounds_in(guard)


def unbracketed(guard: str) -> str:
    return re.sub(r"^\[ ?([^\[\]]*?) ?\]$", r"\1", " ".join(guard.split()))


def _rounds_in(guard: str) -> tuple[int, int | None]:
    """From `3 times`, `1..3` or `(1,*)`. Any other words set no bound."""
    if not (found := _ROUNDS.fullmatch(guard)):
        return 0, None
    least, most = int(found[1]), found[2] or found[1]
    return (least, max(least, int(most))) if most.isdigit() else (least, None)


def without_breaks(loop: Box) -> list[Event | Box]:
    """A chart has no break, so a loop with one is its whole rounds and then a broken round."""
    [body] = loop.branches
    guard, (least, most) = bounds_of(loop)
    whole = Branch(guard, [item for item in body.items if not is_break(item)])
    last = _broken_round(body.items)

    def rounds(least: int, most: int | None) -> list[Event | Box]:
        box = Box("loop", loop.line, [whole], (least, most))
        return [box] if most != 0 and size_of(box) else []

    if most == 0:
        return []
    if least == 0 and most is None:
        ending = Box("opt", loop.line, [last])
        return [*rounds(0, None), *([ending] if size_of(ending) else [])]
    broken = Branch(last.guard, [*rounds(0, most and most - 1), *last.items])
    return [Box("alt", loop.line, [Branch("", rounds(least, most)), broken])]
