"""A window on a sequence chart. The instances' names stay in view while it scrolls."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from rich.cells import cell_len, set_cell_size

from lotus_tui.model.chart import Chart, Trace
from lotus_tui.tui.shell.bars import drawing, more
from lotus_tui.tui.shell.interface import Shell
from lotus_tui.tui.shell.pane import WHEEL_ROWS, Pane
from lotus_tui.tui.shell.workers import BackgroundValue
from lotus_tui.tui.terminal.lines import Line, Placed, window, wrapped

if TYPE_CHECKING:
    from lotus_tui.drawing.msc import ChartPicture

_ROLES = {"instance": "plain", "axis": "frame", "box": "composite", "note": "muted"}
# Past this many events, drawing would hold up the keys.
LONG_CHART = 400


class MscPane(Pane):
    mode = "read"

    def __init__(self, shell: Shell, title: str = "") -> None:
        super().__init__(shell)
        self.caption = title
        self.top = self.left = 0
        self.line_in_view: int | None = None
        """A line of the chart's text whose event is to be scrolled to."""
        self.picture: ChartPicture | None = None
        self.origin = (0, 0)
        """The cell of the picture at the pane's top left, were the header not there."""
        self._subject: Chart | Trace | None = None
        self._remarks: Sequence[str] = ()
        self._is_long = self._seeks_end = False
        self._drawn: BackgroundValue[ChartPicture] = BackgroundValue(shell, shell.sync)
        self._hidden: Line = []

    def show(
        self, subject: Chart | Trace, remarks: Sequence[str] = (), *, at_end: bool = False
    ) -> None:
        if subject != self._subject:
            self._subject, self._remarks = subject, remarks
            steps = subject.events if isinstance(subject, Chart) else subject.moments
            self._is_long = any(islice(steps, LONG_CHART, None))
            self.top, self._seeks_end = 1 << 30 if at_end else self.top, at_end

    def scroll_by(self, key: str) -> None:
        page, stride = max(1, self.inner_height - 4), max(1, self.area.width // 3)
        rows = {"up": -WHEEL_ROWS, "down": WHEEL_ROWS, "pageup": -page, "pagedown": page}
        rows |= {"k": rows["up"], "j": rows["down"], "home": -self.top, "end": 1 << 30}
        self.top += rows.get(key, 0)
        self.left += {"left": -stride, "h": -stride, "right": stride, "l": stride}.get(key, 0)

    def heading(self) -> tuple[Line, Line]:
        return [(self.caption, "title")], []

    def footing(self) -> tuple[Line, Line]:
        return [], self._hidden

    def body(self, width: int, height: int) -> Iterator[Line]:
        self._hidden, self.picture = [], None
        if self._subject is None:
            return
        if (picture := self._picture(self._subject, width)) is None:
            yield from drawing(width, height)
            return
        remarks = [[(row, "bad")] for text in self._remarks for row in wrapped(text, width - 2)]
        room, total = max(1, height - len(picture.header)), len(picture.rows) + len(remarks)
        self.picture = picture
        self.keep_in_view(picture, width, room)
        self.top = max(0, min(self.top, total - room))
        if self._seeks_end:
            self._seeks_end = False
            self._show_last_step(picture, width)
        self.left = max(0, min(self.left, picture.width - width))
        self._hidden = more(
            self.left > 0, self.top > 0, self.top + room < total, self.left + width < picture.width
        )
        left = self.left - max(0, width - picture.width) // 2
        self.origin = left, self.top - len(picture.header)
        shown = [*range(-len(picture.header), 0), *range(len(picture.rows))[self.top :][:room]]
        for y in shown:
            pieces = picture.header[y] if y < 0 else picture.rows[y]
            placed = [(x, text, _ROLES.get(role, role)) for x, text, role in pieces]
            placed = self.decorated(picture, y, placed)
            yield window(_with_label_in_sight(placed, left, width), left, width)
        yield from remarks[max(0, self.top - len(picture.rows)) :]

    def keep_in_view(self, picture: ChartPicture, width: int, room: int) -> None:
        row = picture.row_of_line(self.line_in_view) if self.line_in_view else None
        if row is not None and not self.top <= row < self.top + room:
            self.top = row - room // 2

    def decorated(self, picture: ChartPicture, y: int, pieces: list[Placed]) -> list[Placed]:
        """Line `y` of the picture with a subclass's highlights. The header's are negative."""
        return pieces

    def _show_last_step(self, picture: ChartPicture, width: int) -> None:
        labels = (x for row in reversed(picture.rows) for x, _, role in row if role == "label")
        if not self.left <= (x := next(labels, self.left)) < self.left + width * 3 // 4:
            self.left = x - width // 3

    def _picture(self, subject: Chart | Trace, width: int) -> ChartPicture | None:
        wanted = subject, width, self.shell.theme.ascii_only
        return self._drawn.get(wanted, partial(picture_of, *wanted), is_slow=self._is_long)

    def on_mouse_scroll_down(self) -> None:
        self.scroll_by("down")
        self.repaint()

    def on_mouse_scroll_up(self) -> None:
        self.scroll_by("up")
        self.repaint()


def _with_label_in_sight(row: list[Placed], left: int, width: int) -> list[Placed]:
    """If no label of a row is whole in view, one is written at the edge that it lies beyond."""
    labels = [
        (x, text)
        for x, text, role in row
        if role.startswith("label") and cell_len(text) < width - 2
    ]
    if not labels or any(left <= x <= left + width - cell_len(text) for x, text in labels):
        return row
    x, text = labels[0]
    if x < left:
        return [(left, f"←{text} ", "label"), *row]
    start = left + width - cell_len(text) - 2
    kept = [
        (at, set_cell_size(own, min(cell_len(own), start - at)), role)
        for at, own, role in row
        if at < start
    ]
    return [*kept, (start, f" {text}→", "label")]


def picture_of(subject: Chart | Trace, width: int, ascii_only: bool) -> ChartPicture:
    from lotus_tui.drawing.msc import draw_chart, draw_trace

    if isinstance(subject, Chart):
        return draw_chart(subject, width, ascii_only, in_order=subject.term is None)
    return draw_trace(subject, width, ascii_only)
