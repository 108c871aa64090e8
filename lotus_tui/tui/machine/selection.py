"""What is selected in a machine: a state or a closed group, and perhaps one of its transitions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lotus_tui.model import grouping
from lotus_tui.model.machine import Group, Machine
from lotus_tui.tui.shell.view import View

if TYPE_CHECKING:
    from lotus_tui.tui.shell.workbench import Workbench


class SelectingView(View):
    def __init__(self, bench: Workbench, machine: Machine) -> None:
        super().__init__(bench)
        self.machine: Machine = machine
        self.state = 0
        self.transition: int | None = None
        self.marked: set[int] = set()
        self.trail: list[int] = []
        """The ids of the states walked away from."""

    @property
    def shows_groups(self) -> bool:
        """Whether a closed group is on the screen in place of its states."""
        raise NotImplementedError

    @property
    def state_id(self) -> int | None:
        return int(self.machine.ids[self.state]) if self.machine.state_count else None

    @property
    def group(self) -> Group | None:
        """The closed group that stands for the selected state in the picture, if one does."""
        return self._cover(self.state)

    @property
    def key(self) -> int | None:
        """The id of what is selected in the picture: a state or a closed group."""
        return self.key_of(self.state) if self.machine.state_count else None

    def key_of(self, state: int) -> int:
        group = self._cover(state)
        return group.id if group else int(self.machine.ids[state])

    def state_at(self, key: int | None) -> int | None:
        """The state of an id; for a group, its first."""
        for group in self.machine.groups:
            if group.id == key:
                return grouping.states_in(self.machine, group)[0]
        return None if key is None else self.machine.state_with_id(key)

    def select(self, state: int, transition: int | None = None) -> None:
        self.state, self.transition = state, transition
        if self.state_id is not None:
            self.bench.document.selections[self.machine.name] = self.state_id

    def select_id(self, state_id: int | None) -> None:
        found = self.state_at(state_id)
        self.select(self.machine.initial if found is None else found)

    def select_near(self, transition: int) -> None:
        """Select a transition, from the selected state if it ends there, else from its source."""
        step = self.machine.transitions[transition]
        self.select(self.state if self.state == step.target else step.source, transition)

    def _cover(self, state: int) -> Group | None:
        if not (self.machine.groups and self.shows_groups):
            return None
        return grouping.cover(self.machine, self.machine.looks[state])
