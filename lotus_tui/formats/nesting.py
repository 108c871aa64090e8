"""Which composite states lie inside which."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from lotus_tui.model.errors import LimitError
from lotus_tui.model.machine import Group, Machine

MAX_GROUP_DEPTH = 100


def lineages(groups: Iterable[Group]) -> dict[int, list[int]]:
    """For each group's id: that id, then those of the groups around it, outwards."""
    by_id = {group.id: group for group in groups}
    return {group.id: _lineage(group, by_id) for group in by_id.values()}


def _lineage(group: Group, by_id: dict[int, Group]) -> list[int]:
    lineage = [group.id]
    while (parent := by_id[lineage[-1]].look.group) in by_id:
        lineage.append(parent)
        if len(lineage) > MAX_GROUP_DEPTH:
            raise LimitError(
                f"the composite state {group.name!r} lies inside itself or more than "
                f"{MAX_GROUP_DEPTH} deep, which is the limit; ungroup some"
            )
    return lineage


class Contents:
    """What lies directly in each group, by its id. The key None is the machine itself."""

    def __init__(self, machine: Machine) -> None:
        known = lineages(machine.groups)
        self.states: dict[int | None, list[int]] = defaultdict(list)
        self.groups: dict[int | None, list[Group]] = defaultdict(list)
        for state, look in enumerate(machine.looks):
            self.states[look.group if look.group in known else None].append(state)
        for group in machine.groups:
            self.groups[group.look.group if group.look.group in known else None].append(group)
