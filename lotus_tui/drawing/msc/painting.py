"""Steps turned into characters."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, partial

from rich.cells import cell_len

from lotus_tui.drawing.msc.boxes import Box
from lotus_tui.drawing.msc.label_positions import Spot, Survey
from lotus_tui.drawing.msc.labels import Label, best_label
from lotus_tui.drawing.msc.picture import Role
from lotus_tui.drawing.msc.script import Kind, Script, Step
from lotus_tui.drawing.msc.sheet import CROSSINGS, Sheet
from lotus_tui.drawing.msc.spacing import trim_of
from lotus_tui.drawing.msc.stubs import stub_at

_TEE = {1: "├", -1: "┤"}
_HEAD = {1: "►", -1: "◄"}
_NO_LABEL = Label(Spot(0, 0, 0, 0), 0, 0, ("",))


def _line_role(step: Step) -> Role:
    return "warning" if step.warns else "line"


def _text_role(step: Step) -> Role:
    return "warning" if step.warns else "label"


class Painter:
    """Each of its drawing methods takes a step and its label, and returns the step's row."""

    def __init__(self, script: Script, survey: Survey, xs: Sequence[int]) -> None:
        self._script, self._survey, self._xs = script, survey, xs
        self._sheet = Sheet(xs, script.timed)
        self._boxes: list[Box] = []
        self._take_offs: dict[int, tuple[int, int, Role]] = {}
        self._lanes: list[tuple[int, range, Role]] = []
        self._coregion_tops: dict[int, int] = {}
        self._active: set[int] = set()
        self.moment_rows: dict[int, int] = {}
        self.line_rows: dict[int, int] = {}

    def paint(self) -> Sheet:
        choose = cache(partial(best_label, xs=self._xs))
        for step, spots in zip(self._survey.steps, self._survey.spots, strict=True):
            label = choose(step.wording, trim_of(step), spots) if spots else _NO_LABEL
            self._record(step, _METHODS[step.kind](self, step, label))
        self._finish()
        return self._sheet

    def _record(self, step: Step, y: int) -> None:
        for moment in step.moments:
            self.moment_rows.setdefault(moment, y)
        for line in step.lines:
            if line is not None:
                self.line_rows[line] = min(y, self.line_rows.get(line, y))
        if step.kind not in _NO_EVENTS:
            own = {Kind.SEND: step.axes[:1], Kind.RECEIVE: step.axes[1:]}.get(step.kind, step.axes)
            self._active.update(own)
            for axis in own:
                self._sheet.stopped.pop(axis, None)
        # After a stop in one operand, the instance may live on in another.
        if step.kind is Kind.STOP and not self._boxes:
            self._sheet.stopped[step.axes[0]] = y

    def _finish(self) -> None:
        sheet, axes = self._sheet, range(1, len(self._xs) - 1)
        if not self._survey.steps:
            sheet.claim(axes)
        foot = sheet.claim(axes)
        for x, top, role in self._take_offs.values():
            self._lanes.append((x, range(top + 1, foot), role))
            sheet.put(x, foot, "▼", role)
        # A trace can have more lanes than axes. Dots tell the two apart without colour.
        upright = "┊" if self._script.timed else "│"
        for x, rows, role in self._lanes:
            sheet.down(x, rows, upright, role, CROSSINGS)
        sheet.draw_axes(self._script.blocked)

    def _claim(self, step: Step, label: Label, side: int = 0) -> int:
        return self._sheet.claim(step.axes, len(label.lines), side or label.spot.side)

    def _write(self, label: Label, y: int, role: Role) -> None:
        for offset, line in enumerate(label.lines):
            self._text(label.x_of(line), y + offset, line, role)

    def _text(self, x: int, y: int, text: str, role: Role) -> None:
        self._sheet.write(x, y, text, role)
        if text:
            self._hold(x, x + cell_len(text) - 1)

    def _hold(self, left: int, right: int) -> None:
        if self._boxes:
            self._boxes[-1].hold(left, right)

    def _arrow(self, step: Step, label: Label) -> int:
        y, sheet = self._claim(step, label), self._sheet
        start, end = (self._xs[axis] for axis in step.axes)
        way, creates = 1 if start < end else -1, step.kind is Kind.CREATE
        self._write(label, y, "note" if creates else "label")
        sheet.put(start, y, _TEE[way], "line")
        sheet.put(end - way, y, _HEAD[way], "line")
        sheet.across(start, end - way, y, "╌" if creates else "─", "line")
        if creates and step.axes[1] not in self._active:
            sheet.born[step.axes[1]] = y
            sheet.put(end, y, "┬", "axis")
        return y

    def _send(self, step: Step, label: Label) -> int:
        to_itself = step.axes[0] == step.axes[1]
        y = self._claim_with_lane(step, label) if to_itself else self._claim(step, label)
        start, lane = self._xs[step.axes[0]], self._xs[step.axes[1]] + step.lane
        self._write(label, y, _text_role(step))
        self._sheet.put(start, y, _TEE[1 if start < lane else -1], _line_role(step))
        self._turn(step, start, y)
        return y

    def _claim_with_lane(self, step: Step, label: Label) -> int:
        axis = step.axes[0]
        axes = (axis - 1, axis) if label.spot.side < 0 else (axis,)
        return self._sheet.claim(axes, len(label.lines), side=1)

    def _receive(self, step: Step, label: Label) -> int:
        side = 1 if step.lane > 0 else -1
        y, head = self._sheet.claim(step.axes[1:], side=side), self._xs[step.axes[1]] + side
        self._sheet.put(head, y, _HEAD[-side], "line")
        self._turn(step, head, y)
        return y

    def _turn(self, step: Step, start: int, y: int) -> None:
        """The line from `start` to a flight's lane, and the corner where it joins it."""
        lane, role = self._xs[step.axes[1]] + step.lane, _line_role(step)
        if step.flight in self._take_offs:
            self._lanes.append((lane, range(self._take_offs.pop(step.flight)[1] + 1, y), role))
            corners = "└┘"
        else:
            self._take_offs[step.flight] = lane, y, role
            corners = "┌┐"
        self._sheet.put(lane, y, corners[start < lane], role)
        self._sheet.across(start, lane, y, "─", role)

    def _stub(self, step: Step, label: Label) -> int:
        side, x, role = label.spot.side, self._xs[step.axes[0]], _line_role(step)
        lines, tip, far_end = stub_at(x, step, label)
        y = self._sheet.claim(step.axes, len(lines), side)
        for offset, (start, line) in enumerate(lines):
            self._text(start, y + offset, line, _text_role(step))
        if step.kind is Kind.STUB_IN:
            self._sheet.put(x + side, y, _HEAD[-side], role)
        else:
            self._sheet.put(x, y, _TEE[side], role)
            self._sheet.put(tip, y, _HEAD[side], role)
        self._sheet.across(x + side, tip, y, "─", role)
        self._hold(tip, tip)
        if far_end is not None:
            self._text(far_end, y, step.sign, "warning" if step.warns else "note")
        return y

    def _mark(self, step: Step, label: Label) -> int:
        """Also a bar, which is the same mark on several axes."""
        y = self._claim(step, label)
        self._write(label, y, "label" if step.sign == "●" else "note")
        if step.sign:
            for axis in step.axes:
                self._sheet.put(self._xs[axis], y, step.sign, "line")
            self._sheet.across(self._xs[step.axes[0]], self._xs[step.axes[-1]], y, "─", "line")
        return y

    def _sign(self, step: Step, label: Label) -> int:
        y, axis = self._claim(step, label), step.axes[0]
        if step.kind is Kind.STOP:
            self._sheet.put(self._xs[axis], y, "╳", "line")
        elif step.kind is Kind.BEGIN_COREGION:
            self._coregion_tops[axis] = y
            self._sheet.put(self._xs[axis], y, "┴", "axis")
        else:
            self._sheet.coregions[axis].append(range(self._coregion_tops.pop(axis) + 1, y))
            self._sheet.put(self._xs[axis], y, "┬", "axis")
        return y

    def _condition(self, step: Step, label: Label) -> int:
        top = self._claim(step, label, side=1)
        left, right = self._xs[step.axes[0]] - 1, self._xs[step.axes[-1]] + 1
        if label.spot.side:
            right = label.start + label.width
        self._write_title(label, top, "note")
        self._hold(left, right)
        for y in range(top, top + len(label.lines)):
            self._sheet.put(left, y, "<", "note")
            self._sheet.put(right, y, ">", "note")
            self._sheet.across(left, right, y, "░", "note")
            for axis in step.axes:
                self._sheet.hidden[axis].add(y)
        return top

    def _write_title(self, label: Label, y: int, role: Role) -> None:
        padded = not label.spot.side and label.width + 2 <= label.room
        lines = tuple(f" {line} " if padded else line for line in label.lines)
        self._write(label._replace(lines=lines), y, role)

    def _box_edge(self, step: Step, label: Label) -> int:
        y, first, last = self._claim(step, label, side=1), step.axes[0], step.axes[-1]
        if step.kind is Kind.OPEN_BOX:
            widest = self._survey.widest
            left, right = self._xs[first] - widest[first, -1], self._xs[last] + widest[last, 1]
            self._boxes.append(Box(step.axes, y, left, right))
        elif step.kind is Kind.DIVIDE_BOX:
            self._boxes[-1].dividers.append(y)
        else:
            walls = self._boxes.pop().draw(self._sheet, y, self._survey.pitch)
            self._hold(*walls)
        if step.text:
            spare = label.room - label.width
            for offset, line in enumerate(label.lines):
                text = f" {line} " if spare > 1 else line
                self._text(label.start + (spare > 2), y + offset, text, "note")
        return y


_NO_EVENTS = (Kind.CONDITION, Kind.OPEN_BOX, Kind.DIVIDE_BOX, Kind.CLOSE_BOX, Kind.END_COREGION)
_METHODS = {
    Kind.ARROW: Painter._arrow,
    Kind.CREATE: Painter._arrow,
    Kind.SEND: Painter._send,
    Kind.RECEIVE: Painter._receive,
    Kind.STUB_OUT: Painter._stub,
    Kind.STUB_IN: Painter._stub,
    Kind.MARK: Painter._mark,
    Kind.BAR: Painter._mark,
    Kind.STOP: Painter._sign,
    Kind.BEGIN_COREGION: Painter._sign,
    Kind.END_COREGION: Painter._sign,
    Kind.CONDITION: Painter._condition,
    Kind.OPEN_BOX: Painter._box_edge,
    Kind.DIVIDE_BOX: Painter._box_edge,
    Kind.CLOSE_BOX: Painter._box_edge,
}
