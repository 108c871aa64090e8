"""How large a machine can be and still be drawn whole."""

from __future__ import annotations

from lotus_tui.model.errors import LimitError
from lotus_tui.model.machine import Machine

READABLE_STATES = 30
READABLE_TRANSITIONS = 70
MAX_DRAWN = 2000


def reads_whole(machine: Machine) -> bool:
    """Past this, the neighbourhood of one state says more than the whole picture."""
    return (
        machine.state_count <= READABLE_STATES and machine.transition_count <= READABLE_TRANSITIONS
    )


def can_draw(machine: Machine) -> bool:
    return max(machine.state_count, machine.transition_count) <= MAX_DRAWN


def check_drawable(machine: Machine) -> None:
    if not can_draw(machine):
        raise LimitError(
            f"{machine.name} has more than {MAX_DRAWN:,} states or transitions, which is the "
            "limit for a whole picture; look around one state, or export it as .dot"
        )
