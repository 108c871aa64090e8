"""Preconditions of the commands on a machine. Each returns the reason when it is not met."""

from __future__ import annotations

from lotus_tui.model.machine import Kind
from lotus_tui.tui.machine.view import MachineView
from lotus_tui.tui.shell.commands import has_model, key_of
from lotus_tui.tui.shell.interface import Shell


def machine(shell: Shell) -> str | None:
    if shell.get(MachineView).exists:
        return None
    if shell.get(MachineView).is_source:
        return f"it is not built; {key_of('build')} builds it, and {key_of('edit-text')} edits it"
    return has_model(shell) or "this is a chart, not a machine"


def behaviour(shell: Shell) -> str | None:
    """A machine, or a process whether built or not."""
    return has_model(shell) if shell.get(MachineView).is_source else machine(shell)


def drawable(shell: Shell) -> str | None:
    return shell.get(MachineView).why_read_only


def state(shell: Shell) -> str | None:
    if shell.get(MachineView).machine.state_count:
        return machine(shell)
    return machine(shell) or f"there is no state yet; {key_of('new-state')} makes one"


def simple_state(shell: Shell) -> str | None:
    if shell.get(MachineView).group is None:
        return drawable(shell)
    return f"this is a composite state; {key_of('open-group')} opens it"


def can_leave(shell: Shell) -> str | None:
    view = shell.get(MachineView)
    if not view.machine.state_count or (kind := Kind(view.machine.kinds[view.state])) is Kind.PLAIN:
        return None
    word = kind.name.lower()
    return f"nothing can leave the {word} state; {key_of(word)} makes it plain again"


def diagram(shell: Shell) -> str | None:
    if shell.get(MachineView).picture:
        return None
    return f"an outline arranges itself; {key_of('whole')} shows the diagram"


def marks(shell: Shell) -> str | None:
    return (
        None if shell.get(MachineView).marked else f"first mark states with {key_of('mark-state')}"
    )


def other_marks(shell: Shell) -> str | None:
    view = shell.get(MachineView)
    if view.marked - {view.key}:
        return None
    return f"first mark the other states with {key_of('mark-state')}"
