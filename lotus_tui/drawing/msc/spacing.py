"""How far apart the axes stand: the roomiest lettering that fits the width."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from lotus_tui.drawing.msc.label_positions import Rank, Spot, Survey
from lotus_tui.drawing.msc.lettering import longest_word, wrapped_width
from lotus_tui.drawing.msc.script import Kind, Step

_PLEASANT_GAP = 13


class Squeeze(NamedTuple):
    line: int
    """Longer text wraps."""
    word: int
    """Longer words break."""
    padding: int
    """Cells of line around a label."""
    rank: Rank
    """The worst spot that counts."""

    def room_for(self, text: str) -> int:
        return max(self.line, min(longest_word(text), self.word))


SCROLLING = Squeeze(14, 20, 2, Rank.SECOND)
ROOMY = (Squeeze(72, 72, 4, Rank.PLAIN), Squeeze(72, 72, 2, Rank.PLAIN))
WRAPPED = (
    *(Squeeze(line, 72, 2, Rank.SECOND) for line in (72, 40, 24, 16, 12, 9, 7)),
    Squeeze(7, 40, 0, Rank.SECOND),
    Squeeze(4, 40, 0, Rank.SECOND),
    Squeeze(4, 40, 0, Rank.LAST),
)
BROKEN = tuple(Squeeze(4, word, 0, Rank.LAST) for word in (24, 16, 12, 10, 8, 7))
CRAMPED = tuple(Squeeze(4, word, 0, Rank.LAST) for word in (6, 5, 4))


class Demand(NamedTuple):
    text: str
    trim: int
    """Cells that the step needs around its text, however tight the picture is."""
    spots: tuple[Spot, ...]


def trim_of(step: Step) -> int:
    return _TRIMS.get(step.kind, 0)


_TRIMS = {
    Kind.STUB_OUT: 1,
    Kind.STUB_IN: 1,
    Kind.CONDITION: 1,
    Kind.OPEN_BOX: 1,
    Kind.DIVIDE_BOX: 1,
}


class Spacer:
    def __init__(self, names: Sequence[str], survey: Survey) -> None:
        self._names, self._least = names, survey.least_gaps
        uses = Counter(
            Demand(step.wording, trim_of(step), spots)
            for step, spots in zip(survey.steps, survey.spots, strict=True)
            if spots
        )
        self._commonest = [demand for demand, _ in uses.most_common()]
        # Those with no choice go first; the others can often use the room that they open.
        self._demands = sorted(uses, key=lambda demand: len(demand.spots))

    def first_fitting(self, squeezes: Sequence[Squeeze], width: int) -> Squeeze | None:
        index = bisect_left(squeezes, True, key=lambda each: _total(self._gaps(each)) <= width)
        return squeezes[index] if index < len(squeezes) else None

    def positions(self, squeeze: Squeeze, width: int) -> list[int]:
        """The x of each axis, between those of the cells just outside the picture."""
        gaps = self._gaps(squeeze)
        if squeeze not in ROOMY:
            gaps = self._relieved(gaps, width)
        _even_out(gaps, width)
        return _positions(gaps)

    def _gaps(self, squeeze: Squeeze) -> list[int]:
        gaps = list(self._least)
        self._make_room_for_names(gaps, squeeze)
        for demand in self._demands:
            _make_room(gaps, demand, squeeze)
        return gaps

    def _make_room_for_names(self, gaps: list[int], squeeze: Squeeze) -> None:
        widths = [max(wrapped_width(name, squeeze.room_for(name)), 1) for name in self._names]
        before, after = [(w - 1) // 2 for w in widths], [w // 2 for w in widths]
        for gap, (left, right) in enumerate(zip([0, *after], [*before, 0], strict=True)):
            between = (2 if squeeze.padding else 1) * (0 < gap < len(widths))
            gaps[gap] = max(gaps[gap], left + right + between)

    def _relieved(self, gaps: list[int], width: int) -> list[int]:
        """Spends the cells left over on undoing as much wrapping as they can."""
        for squeeze in (Squeeze(4, 40, 0, Rank.SECOND), Squeeze(40, 40, 0, Rank.SECOND), ROOMY[1]):
            for demand in [None, *self._commonest]:
                wider = list(gaps)
                if demand is None:
                    self._make_room_for_names(wider, squeeze)
                else:
                    _make_room(wider, demand, squeeze)
                if _total(wider) <= width:
                    gaps = wider
        return gaps


def _make_room(gaps: list[int], demand: Demand, squeeze: Squeeze) -> None:
    text_width = wrapped_width(demand.text, squeeze.room_for(demand.text))
    best, least_missing = demand.spots[0], None
    for spot in demand.spots:
        if spot.rank > squeeze.rank:
            continue
        padding = squeeze.padding
        if spot.side:
            padding = min(padding, 2) if demand.trim else padding // 4
        cells = sum(gaps[spot.left : spot.right]) + spot.right - spot.left - 1
        missing = text_width + demand.trim + padding + spot.left_inset + spot.right_inset - cells
        if missing <= 0:
            return
        if least_missing is None or missing < least_missing:
            best, least_missing = spot, missing
    inner = range(max(best.left, 1), min(best.right, len(gaps) - 1)) or range(best.left, best.right)
    for _ in range(least_missing or 0):
        gaps[min(inner, key=gaps.__getitem__)] += 1


def _even_out(gaps: list[int], width: int) -> None:
    """Widens the narrowest gaps towards the widest, but never just to fill the pane."""
    inner = range(1, len(gaps) - 1)
    if inner:
        goal = max(_PLEASANT_GAP, min(max(gaps[1:-1]), 2 * _PLEASANT_GAP))
        for _ in range(width - _total(gaps)):
            narrowest = min(inner, key=gaps.__getitem__)
            if gaps[narrowest] >= goal:
                break
            gaps[narrowest] += 1


def _total(gaps: list[int]) -> int:
    return sum(gaps) + len(gaps) - 1


def _positions(gaps: list[int]) -> list[int]:
    return list(accumulate((gap + 1 for gap in gaps), initial=-1))
