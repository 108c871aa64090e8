"""Lane assignment by greedy interval colouring.

A lane is a column beside a receiver, down which a message runs until it arrives.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence

from lotus_tui.drawing.msc.symbols import Shape, Symbol

Side = tuple[int, int]
"""An axis, and a side of it: -1 for left, 1 for right."""


def lane_side(symbol: Symbol) -> Side:
    sender, receiver = symbol.axes
    return receiver, -1 if sender < receiver else 1


def is_half(symbol: Symbol) -> bool:
    return symbol.shape is Shape.SEND or symbol.shape is Shape.RECEIVE


def with_lanes(symbols: Sequence[Symbol], pitch: int, limit: int) -> list[Symbol]:
    """Gives each message a lane. Past `limit` lanes at a place, it becomes two numbered stubs."""
    busiest = _busiest(symbols)
    taken: dict[Side, set[int]] = defaultdict(set)
    depths: dict[int, int] = {}
    numbers: dict[int, int] = {}
    placed = list(symbols)
    for index, symbol in enumerate(symbols):
        if not is_half(symbol):
            continue
        place = lane_side(symbol)
        if symbol.message in depths:
            depth = depths.pop(symbol.message)
            taken[place].remove(depth)
        elif symbol.message in numbers or len(taken[place]) == limit:
            placed[index] = _numbered(symbol, numbers.setdefault(symbol.message, len(numbers) + 1))
            continue
        else:
            depth = depths[symbol.message] = _free_depth(taken[place], min(busiest[place], limit))
            taken[place].add(depth)
        placed[index] = symbol._replace(lane=place[1] * (1 + pitch * (depth + 1)))
    return placed


def _free_depth(taken: set[int], depths: int) -> int:
    """Outside the older flights if possible: then only overtaking makes lines cross."""
    outside = max(taken, default=-1) + 1
    return outside if outside < depths else min(set(range(depths)) - taken)


def _busiest(symbols: Sequence[Symbol]) -> Counter[Side]:
    in_transit: dict[Side, set[int]] = defaultdict(set)
    most: Counter[Side] = Counter()
    for symbol in filter(is_half, symbols):
        place = lane_side(symbol)
        in_transit[place] ^= {symbol.message}
        most[place] = max(most[place], len(in_transit[place]))
    return most


def _numbered(symbol: Symbol, number: int) -> Symbol:
    sender, receiver = symbol.axes
    side = lane_side(symbol)[1]
    if symbol.shape is Shape.SEND:
        return symbol._replace(shape=Shape.STUB_OUT, axes=(sender,), sign=f"#{number}", side=-side)
    return symbol._replace(shape=Shape.STUB_IN, axes=(receiver,), sign=f"#{number}", side=side)
