"""Which theme roles each part of a picture takes, given the selection and the findings."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lotus_tui.drawing.graph import Picture, Role, Shape, Span

if TYPE_CHECKING:
    from lotus_tui.tui.machine.view import MachineView

# Where several transitions share a cell, the one whose role comes last here wins.
_EMPHASIS = ("", "incoming", "path", "outgoing", "outgoing selected")


class Highlights:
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
    if simulation := view.simulation:
        roles = dict.fromkeys(simulation.steps[: simulation.position], "path")
        chosen = view.choices.transition
    elif view.suite.run:
        return dict.fromkeys(view.suite.run.steps, "path")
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
