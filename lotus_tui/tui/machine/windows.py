"""The part of a picture that is in view, for a diagram and for an outline."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from rich.cells import cell_len

from lotus_tui.drawing.composites import dots_by_row
from lotus_tui.drawing.graph import Picture, Role, Span
from lotus_tui.drawing.graph.picture import in_ascii
from lotus_tui.drawing.outline import Outline, Place, Row
from lotus_tui.tui.machine.view import MachineView

Point = tuple[int, int]
Edges = tuple[bool, bool, bool, bool]
"""Whether there is more to the left, above, below and to the right."""


class DiagramWindow:
    def __init__(self, view: MachineView) -> None:
        self.view = view
        self.is_held = False
        """While the mouse drags, the window does not follow the selection."""
        self._origin: Point | None = None
        """The point of the picture that is at the pane's top left."""
        self._size = 0, 0
        self._followed: object = None

    @property
    def picture(self) -> Picture:
        assert self.view.picture is not None
        return self.view.picture

    @property
    def origin(self) -> Point:
        return self._origin or (0, 0)

    def edge_of(self, transition: int) -> int | None:
        return self.picture.edge_of(transition)

    def state_keys(self) -> list[int]:
        return sorted(self.picture.boxes)

    def rows(self, width: int, height: int) -> Iterator[Row]:
        picture, self._size = self.picture, (width, height)
        _, top = self._frame(picture, width, height)
        dots, ascii_only = dots_by_row(self.view.machine, picture), self.view.shell.theme.ascii_only
        for y in range(top, top + height):
            frames = map(in_ascii, dots[y]) if ascii_only else dots[y]
            yield sorted([*picture.spans(y, ascii_only), *frames], key=lambda span: span.x)

    def at(self, x: int, y: int) -> Span | None:
        return self.picture.at(self.origin[0] + x, self.origin[1] + y)

    def pan(self, columns: int, rows: int) -> None:
        if self._origin:
            self._origin = (self._origin[0] + columns, self._origin[1] + rows)

    def move(self, dx: int, dy: int) -> None:
        key = self.view.key
        if key not in self.picture.boxes:
            self.view.select_id(None)
        elif key is not None and (nearest := self.picture.nearest(key, dx, dy)) is not None:
            self.view.select_id(nearest)

    def beyond(self) -> Edges:
        (left, right), (top, bottom) = _extent(self.picture)
        (x, y), (width, height) = self.origin, self._size
        return left < x, top < y, bottom > y + height, right > x + width

    def _frame(self, picture: Picture, width: int, height: int) -> Point:
        """Keep the window where it is, unless what the user is looking at has left it."""
        size, whole = (width, height), _extent(picture)
        origin = list(self._origin or self._first_origin(picture, width, height))
        looked_at = (picture, self.view.state, self.view.transition, size)
        if looked_at != self._followed and not self.is_held:
            self._followed = looked_at
            for axis, room in enumerate(size):
                fits = whole[axis][1] - whole[axis][0] <= room
                if not fits:
                    origin[axis] = max(whole[axis][0], min(origin[axis], whole[axis][1] - room))
                for wanted in [whole] if fits else self._in_focus(picture):
                    origin[axis] = _scrolled(origin[axis], room, wanted[axis], whole[axis])
        self._origin = (origin[0], origin[1])
        return self._origin

    def _first_origin(self, picture: Picture, width: int, height: int) -> Point:
        """Centred, but a sketch starts near the top left so that it has room to grow."""
        spare_x, spare_y = max(0, width - picture.width), max(0, height - picture.height)
        if len(picture.boxes) <= 2:
            return picture.left - min(spare_x, 1), picture.top - min(spare_y, 3)
        return picture.left - spare_x // 2, picture.top - spare_y // 2

    def _in_focus(self, picture: Picture) -> Iterator[tuple[Point, Point]]:
        """What must be in view, least important first, as ranges of columns and of rows."""
        view = self.view
        if view.key is not None and (box := picture.boxes.get(view.key)):
            yield (box.x - 2, box.x + box.width + 2), (box.y - 1, box.y + 2)
        if view.transition is not None and (key := self.edge_of(view.transition)) is not None:
            x, y = picture.routes[key].label_at
            yield (x - 1, x + cell_len(picture.routes[key].label) + 1), (y, y + 1)


def _extent(picture: Picture) -> tuple[Point, Point]:
    return (picture.left, picture.left + picture.width), (picture.top, picture.top + picture.height)


def _scrolled(start: int, room: int, wanted: Point, whole: Point) -> int:
    """Where a window begins so that it shows `wanted`: as it is, or else after one long jump."""
    low, high = max(wanted[0], whole[0]), min(wanted[1], whole[1])
    if start <= low and high <= start + room:
        return start
    if whole[1] - whole[0] <= room:
        return low if low < start else high - room
    return min(low, max(whole[0], min((low + high - room) // 2, whole[1] - room)))


class OutlineWindow:
    origin = 0, 0

    def __init__(self, view: MachineView) -> None:
        self.view = view
        self._top = Place(0, 0)
        self._width, self._height = 0, 0
        self._followed: object = None

    @property
    def outline(self) -> Outline:
        return self.view.pictures.outline(self._width)

    def edge_of(self, transition: int) -> int | None:
        return self.outline.edge_of(transition)

    def state_keys(self) -> list[int]:
        rows = map(self.outline.row, self._places())
        return [span.keys[0] for row in rows for span in row if span.role is Role.STATE]

    def rows(self, width: int, height: int) -> Iterator[Row]:
        self._width, self._height = width - 1, height
        looked_at = self.outline, self.view.state, self.view.transition, height
        if looked_at != self._followed:
            self._followed = looked_at
            self._follow()
        return map(self.outline.row, self._places())

    def at(self, x: int, y: int) -> Span | None:
        rows = map(self.outline.row, self._places()[y : y + 1])
        return next((s for row in rows for s in row if 0 <= x - s.x < cell_len(s.text)), None)

    def pan(self, columns: int, rows: int) -> None:
        self._top = self.outline.shifted(self._top, rows)
        self._fill()

    def move(self, dx: int, dy: int) -> None:
        """Up and down go from row to row; left and right, along a row."""
        view, outline = self.view, self.outline
        if (here := outline.place_of(view.state, view.transition)) is None:
            return view.select_id(None)
        if dy:
            rows = map(outline.row, islice(outline.places(here, dy), 1, None))
            stops = next(filter(None, map(self._stops, rows)), [])
        else:
            stops = self._stops(outline.row(here))
            if stops and stops[0][1] is not None:
                stops.insert(0, (stops[0][0], None))
            edge = None if view.transition is None else self.edge_of(view.transition)
            own: list[object] = [(view.key_of(state), key) for state, key in stops]
            place = own.index((view.key, edge)) + dx if (view.key, edge) in own else 0
            stops = stops[max(place, 0) :]
        return view.select(*stops[0]) if stops else None

    def _stops(self, row: Row) -> list[tuple[int, int | None]]:
        """What can be selected in a row: states, and transitions with their sources."""
        stops: list[tuple[int, int | None]] = []
        for span in row:
            if span.role is Role.LABEL:
                stops.append((int(self.view.machine.source[span.keys[0]]), span.keys[0]))
            elif span.role is Role.STATE:
                stops.append((self.view.state_at(span.keys[0]) or 0, None))
        # What only continues the row above is no stop of its own.
        return [] if any(span.text in ("↳", "\\") for span in row) else stops

    def beyond(self) -> Edges:
        places = list(islice(self.outline.places(self._top), self._height + 1))
        return False, self._top > (0, 0), len(places) > self._height, False

    def _places(self) -> list[Place]:
        return list(islice(self.outline.places(self._top), self._height))

    def _follow(self) -> None:
        """Bring the selection into view; with a state, as many of its ways out as fit."""
        view, outline = self.view, self.outline
        self._top = min(self._top, Place(outline.page_count - 1, self._top.row))
        self._fill()
        if (here := outline.place_of(view.state, view.transition)) is None:
            return
        ways = view.machine.outgoing(view.state) if view.transition is None else []
        ends = filter(None, (outline.place_of(view.state, each) for each in ways))
        last = max([here, *ends])
        last, places = min(last, outline.shifted(here, self._height - 1)), self._places()
        if here not in places or last not in places:
            # A scroll sends the whole pane, so it goes a long way at once.
            third = outline.shifted(here, -(self._height // 3))
            self._top = max(third, outline.shifted(last, 1 - self._height))
            self._fill()

    def _fill(self) -> None:
        """Leave no blank rows below while there are more above."""
        rows = len(self.outline.page(self._top.page).rows)
        self._top = self._top._replace(row=min(self._top.row, max(rows - 1, 0)))
        self._top = self.outline.shifted(self._top, len(self._places()) - self._height)
