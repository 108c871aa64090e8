"""The graph pane: a window on the picture, with the selection and findings lit up."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import partial

from rich.cells import cell_len
from textual import events

from lotus_tui.drawing.composites import frames
from lotus_tui.drawing.graph import Picture, Role, Shape, Span
from lotus_tui.model.errors import LimitError
from lotus_tui.tui.machine import captions
from lotus_tui.tui.machine.fsp import SHOWN_AT_ONCE
from lotus_tui.tui.machine.view import MachineView, Overlay
from lotus_tui.tui.shell.bars import more, offered
from lotus_tui.tui.shell.commands import add_mode, key_of
from lotus_tui.tui.shell.interface import Shell, register
from lotus_tui.tui.shell.pane import WHEEL_ROWS, Pane, Slot
from lotus_tui.tui.terminal.keyboard import Press
from lotus_tui.tui.terminal.lines import Line, window

Point = tuple[int, int]


add_mode("edit", "In the graph", 10)
add_mode("process", "On an FSP process (the keys of the graph work too)", 40, extends="edit")


@register
class GraphPane(Pane):
    slot = Slot.STAGE

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.view = shell.get(MachineView)
        self.jump_letters: Mapping[int, str] = {}
        self._origin: Point | None = None
        """The point of the picture that is at the pane's top left."""
        self._followed: object = None
        self._held: tuple[int | None, Point] | None = None
        """The state under the mouse button, if any, and where it or the picture was gripped."""
        self._has_dragged = False
        self._framing = 0

    @property
    def mode(self) -> str:  # type: ignore[override]
        return "process" if self.view.is_source else "edit"

    def pan(self, columns: int, rows: int) -> None:
        if self._origin:
            self._origin = (self._origin[0] + columns, self._origin[1] + rows)

    def heading(self) -> tuple[Line, Line]:
        return captions.machine_heading(self.view), captions.health(self.view)

    def footing(self) -> tuple[Line, Line]:
        return captions.selection(self.view), self._beyond_the_edges() or self._next_key()

    def body(self, width: int, height: int) -> Iterator[Line]:
        picture = self.view.picture
        if picture is None or not picture.boxes:
            yield from self._placeholder(width, height)
            return
        left, top = self._frame(picture, width, height)
        highlights = Highlights(self.view, picture)
        dots = defaultdict(list)
        # The usual stand-in for a dot is a dash, which here would pass for a line.
        dot = ":" if self.shell.theme.ascii_only else "·"
        for (x, y), text in dict(frames(self.view.machine, picture)).items():
            dots[y].append((x, text.replace("·", dot), "frame-group"))
        for y in range(top, top + height):
            spans = picture.spans(y, self.shell.theme.ascii_only)
            yield window(sorted([*self._pieces(spans, highlights), *dots[y]]), left, width)

    def _pieces(self, spans: list[Span], highlights: Highlights) -> Iterator[tuple[int, str, str]]:
        for span in spans:
            letter = self.jump_letters.get(span.keys[0]) if span.role is Role.STATE else None
            if span.role is Role.STATE and span.keys[0] in self.view.marked:
                letter = letter or "*"
            if letter:
                yield span.x, letter, "jump"
            skipped = 1 if letter else 0
            yield span.x + skipped, span.text[skipped:], highlights.roles(span)

    def _placeholder(self, width: int, height: int) -> Iterator[Line]:
        # While a file is being opened, or a process built, these keys would do nothing.
        if self.view.machine.state_count or (not self.view.exists and self.shell.is_busy):
            return
        offers = [("add-component", "adds a component"), ("open", "opens a file")]
        if self.view.is_source:
            offers = self._source_offers()
        elif self.view.exists:
            offers = [
                ("new-state", "then an action and enter draws the first transition"),
                ("command", "takes whole chains:  idle -coin-> paid -tea-> idle"),
                ("help", "lists every key"),
            ]
        yield from offered(offers, width, height)

    def _source_offers(self) -> list[tuple[str, str]]:
        program = self.shell.document.project.program
        fault = self.view.failure or (program.fault if program else None)
        if fault is None:
            return [("edit-text", "edits the source")]
        if fault.line and not isinstance(fault, LimitError):
            return [("edit-text", f"mends line {fault.line}: {fault.message}")]
        return [
            ("simulate", "simulates it without building it"),
            ("check", "checks it"),
            ("build", f"builds it: it has more than {SHOWN_AT_ONCE:,} states"),
        ]

    def _frame(self, picture: Picture, width: int, height: int) -> Point:
        """Keep the window where it is, unless what the user is looking at has left it."""
        if self._framing != self.view.framing:
            self._framing, self._origin, self._followed = self.view.framing, None, None
        size, whole = (width, height), _extent(picture)
        origin = list(self._origin or self._first_origin(picture, width, height))
        looked_at = (picture, self.view.state, self.view.transition, size)
        if looked_at != self._followed and not self._held:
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
        if self.view.is_whole and len(picture.boxes) <= 2:
            return picture.left - min(spare_x, 1), picture.top - min(spare_y, 3)
        return picture.left - spare_x // 2, picture.top - spare_y // 2

    def _in_focus(self, picture: Picture) -> Iterator[tuple[Point, Point]]:
        """What must be in view, least important first, as ranges of columns and of rows."""
        box = picture.boxes.get(-1 if self.view.key is None else self.view.key)
        if box:
            yield (box.x - 2, box.x + box.width + 2), (box.y - 1, box.y + 2)
        route = picture.routes.get(
            -1 if self.view.transition is None else self.view.pictures.line_of(self.view.transition)
        )
        if route and route.label_at:
            x, y = route.label_at
            yield (x - 1, x + cell_len(route.label) + 1), (y, y + 1)

    def _beyond_the_edges(self) -> Line:
        picture = self.view.picture
        if not picture or not picture.boxes or not self._origin:
            return []
        (left, right), (top, bottom) = _extent(picture)
        x, y = self._origin
        return more(
            left < x, top < y, bottom > y + self.inner_height, right > x + self.area.width - 2
        )

    def _next_key(self) -> Line:
        view = self.view
        if not self.is_active or not view.machine.state_count:
            return []
        offers = [
            (view.marked, "group", f"groups {len(view.marked | {view.key})}"),
            (view.transition is not None, "follow", "follows it"),
            (view.group, "follow", "opens it"),
            (view.machine.looks[view.state].group is not None, "close-group", "closes the group"),
            (True, "next-transition", "picks a transition"),
        ]
        name, words = next((name, words) for applies, name, words in offers if applies)
        return [(key_of(name), "key"), (f" {words}", "muted")]

    def _point(self, event: events.MouseEvent) -> Point:
        left, top = self._origin or (0, 0)
        return left + event.x - 1, top + event.y - 1

    def on_mouse_down(self, event: events.MouseDown) -> None:
        view, picture, (x, y) = self.view, self.view.picture, self._point(event)
        if picture is None or not self.shell.stage.claim():
            return
        span = None if view.simulation else picture.at(x, y)
        self._held, self._has_dragged = (None, (x, y)), False
        if span and span.role in (Role.STATE, Role.MARK):
            view.select_id(span.keys[0])
            cell = picture.cells[span.keys[0]]
            if view.is_whole and not view.is_source:
                self._held = (span.keys[0], (x - cell[0], y - cell[1]))
        elif span:
            view.select(int(view.machine.source[span.keys[0]]), span.keys[0])
        self.capture_mouse()
        self.shell.keyboard.put(Press(""))

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._held and self.shell.keyboard.is_empty:
            self._drag(event)

    def on_mouse_up(self, event: events.MouseUp) -> None:
        if self._held:
            self._drag(event)
        self._held = None
        self.release_mouse()

    def _drag(self, event: events.MouseEvent) -> None:
        assert self._held is not None
        (key, (grip_x, grip_y)), (x, y) = self._held, self._point(event)
        if key is None:
            self.pan(grip_x - x, grip_y - y)
            self.repaint()
        else:
            self.shell.keyboard.put(partial(self._move, key, (x - grip_x, y - grip_y)))

    async def _move(self, key: int, cell: Point) -> None:
        """A whole drag is one edit to undo."""
        if (picture := self.view.picture) and picture.cells.get(key, cell) != cell:
            await self.view.edit(
                "move", lambda same: same, moves={key: cell}, amend=self._has_dragged
            )
            self._has_dragged = True

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and self.is_active:
            self.shell.post_command("properties")

    def on_mouse_scroll_down(self) -> None:
        self.pan(0, WHEEL_ROWS)
        self.repaint()

    def on_mouse_scroll_up(self) -> None:
        self.pan(0, -WHEEL_ROWS)
        self.repaint()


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


# Where several transitions share a cell, the one whose role comes last here wins.
_EMPHASIS = ("", "incoming", "path", "outgoing", "outgoing selected")


class Highlights:
    """The theme roles of each part of a picture, given the selection and the findings."""

    def __init__(self, view: MachineView, picture: Picture) -> None:
        self._states = _state_roles(view, picture)
        roles = _transition_roles(view, picture)
        self._transitions = {view.pictures.line_of(step): role for step, role in roles.items()}

    def roles(self, span: Span) -> str:
        if span.role is Role.STATE:
            return self._states[span.keys[0]]
        if span.role is Role.MARK:
            return "muted"
        emphasis = max((self._transitions.get(key, "") for key in span.keys), key=_EMPHASIS.index)
        if span.role is Role.LABEL:
            return f"label {emphasis}"
        return f"line {emphasis.removesuffix(' selected')}"


def _state_roles(view: MachineView, picture: Picture) -> dict[int, str]:
    machine, verdict = view.machine, view.verdict
    flawed = (
        set(map(view.key_of, [*verdict.deadlocks.tolist(), *verdict.bad_sums]))
        if verdict
        else set()
    )
    cut_off = set(machine.ids[verdict.unreachable].tolist()) if verdict else set()
    coloured = machine.looks.where(lambda look: look.colour).nonzero()[0].tolist()
    colours = {int(machine.ids[state]): machine.looks[state].colour for state in coloured}
    here, roles = view.key, {}
    for node in picture.diagram.nodes:
        is_start = node.initial and node.shape is Shape.PLAIN
        words = [
            "initial" if is_start else node.shape.name.lower(),
            "deadlock" if node.key in flawed else "",
            "unreachable" if node.key in cut_off else "",
            colours.get(node.key),
            "marked" if node.key in view.marked else "",
            "selected" if node.key == here and view.transition is None else "",
        ]
        roles[node.key] = " ".join(filter(None, words))
    return roles


def _transition_roles(view: MachineView, picture: Picture) -> dict[int, str]:
    paths = (overlay.lit_path() for overlay in view.shell.all(Overlay))
    if path := next(filter(None, paths), None):
        roles, chosen = dict.fromkeys(path.steps, "path"), path.next_step
    else:
        here, chosen, roles = view.key, view.transition, {}
        for edge in picture.diagram.edges if chosen is None else ():
            if here in (edge.source, edge.target):
                roles[edge.key] = "outgoing" if edge.source == here else "incoming"
    if chosen is not None:
        # Last, so that it wins a line that it shares.
        roles.pop(chosen, None)
        roles[chosen] = "outgoing selected"
    return roles
