"""From the rows of one `<component>` to a flat machine."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from lotus_tui.formats.lotus_xml.composites import SEPARATOR, summary_place
from lotus_tui.formats.lotus_xml.extras import attributes_of, content_of, including
from lotus_tui.formats.lotus_xml.rows import StateRow, StateRows, TransitionRows, state_row
from lotus_tui.formats.nesting import lineages
from lotus_tui.formats.xml_document import Address, Element
from lotus_tui.model.column import Column, Indices, Mask, indices
from lotus_tui.model.errors import InputError, listing
from lotus_tui.model.machine import Group, Machine
from lotus_tui.model.text import counted
from lotus_tui.model.transitions import Transitions


class Component:
    """Rows here are states and composite states alike, numbered in the order of the file."""

    def __init__(
        self,
        name: str,
        states: StateRows,
        transitions: TransitionRows,
        inner_groups: Sequence[tuple[Element, list[str]]],
    ) -> None:
        self._name = name
        self._document = states.document
        self._states = states
        self._transitions = transitions
        self._inner_groups = [element for element, _ in inner_groups]
        self.rows = list(states.rows)
        for element, comments in inner_groups:
            with self._document.at(element):
                children = [*comments, *content_of(element)]
                self.rows.append(state_row(attributes_of(element), children, is_group=True))
        self._row_of = self._rows_by_id()
        self._resolve_groups()
        self.state_rows = self._in_order(composite=False)
        """The row of each of the machine's states."""

    def machine(self) -> Machine:
        table, orders = self._transitions.table()
        ends = self._ends(np.column_stack([table.source, table.target]))
        state_of = np.full(len(self.rows), -1, np.int32)
        state_of[self.state_rows] = np.arange(len(self.state_rows))
        is_real = state_of[ends].min(axis=1) >= 0
        if not is_real.all():
            self._absorb_summaries(ends, is_real, table)
        real = _reordered(np.flatnonzero(is_real), orders[is_real])
        states = [self.rows[row] for row in self.state_rows.tolist()]
        return Machine(
            name=self._name,
            initial=int(state_of[self._initial_row()]) if states else 0,
            ids=indices(state.id for state in states),
            kinds=np.array([state.kind for state in states], np.uint8),
            names=Column.of(state.name for state in states),
            looks=Column.of(state.look for state in states),
            transitions=table.with_columns(
                source=state_of[ends[:, 0]], target=state_of[ends[:, 1]]
            ).take(real),
            groups=tuple(_group(self.rows[row]) for row in self._in_order(composite=True)),
        )

    def error(self, message: str, row: int) -> InputError:
        return self._document.error(message, self._address(row))

    def _address(self, row: int) -> Address:
        inner = row - self._states.count
        return self._states.address(row) if inner < 0 else Address.of(self._inner_groups[inner])

    def _rows_by_id(self) -> dict[int, int]:
        row_of: dict[int, int] = {}
        for number, row in enumerate(self.rows):
            if (first := row_of.setdefault(row.id, number)) != number:
                line, _ = self._document.place_of(self._address(first))
                cause = " (the Java tool does this on grouping in a component never yet reopened)"
                raise self.error(
                    f"the id {row.id} collides with that of the state on line {line}, so the "
                    f"transitions of {self._name} are ambiguous"
                    f"{cause if row.holder is not None else ''}; give each state its own id",
                    number,
                )
        return row_of

    def _resolve_groups(self) -> None:
        """Sets each look's group: what `tui-group` says if the id agrees, else what the id says."""
        composites = {row.id: row for row in self.rows if row.is_composite}
        known_to_java = {row.id for row in self._states.rows if row.is_composite}
        for number, row in enumerate(self.rows):
            if row.holder is not None and row.holder not in known_to_java:
                raise self.error(
                    f"state {row.id} is in the composite state {row.holder}, but no state of "
                    f'{self._name} has that id and bigstate="true"',
                    number,
                )
        for row in composites.values():
            if row.id in known_to_java or row.look.group not in composites:
                row.look = replace(row.look, group=row.holder)
        self._lineages = lineages(map(_group, composites.values()))
        for row in self.rows:
            if not row.is_composite and row.look.group != row.holder:
                around = [] if row.look.group is None else self._lineages.get(row.look.group, [])
                holder = next((group for group in around if group in known_to_java), None)
                if not around or holder != row.holder:
                    row.look = replace(row.look, group=row.holder)

    def _in_order(self, composite: bool) -> Indices:
        rows = [number for number, row in enumerate(self.rows) if row.is_composite == composite]
        return _reordered(indices(rows), indices(_order(self.rows[row].order) for row in rows))

    def _initial_row(self) -> int:
        marked = [number for number, row in enumerate(self.rows) if row.is_initial]
        if not marked:
            return int(self.state_rows.min())
        chosen = self.rows[marked[-1]]
        if chosen.is_composite:
            raise self.error(
                f"the composite state {chosen.name!r} is initial; mark one of its members instead",
                marked[-1],
            )
        if len(marked) > 1:
            self._document.warn(
                f"{self._name} has {len(marked)} initial states "
                f"({listing(self.rows[row].name for row in marked)}); "
                f"only the last, {chosen.name!r}, stays initial",
                self._address(marked[-1]),
            )
        return marked[-1]

    def _ends(self, ids: Indices) -> Indices:
        """The rows that each transition leaves and enters."""
        declared = indices(self._row_of)
        is_declared = np.isin(ids, declared)
        if not is_declared.all():
            transition, end = np.argwhere(~is_declared)[0].tolist()
            known = listing(map(str, self._row_of))
            raise self._document.error(
                f'{("from", "to")[end]}="{ids[transition, end]}" names no state of {self._name}; '
                + (f"its ids are {known}" if known else "it has no <state>"),
                self._transitions.address(transition),
            )
        if np.array_equal(declared, np.arange(len(declared))):
            return ids
        order = np.argsort(declared)
        return order[np.searchsorted(declared[order], ids)]

    def _absorb_summaries(self, ends: Indices, is_real: Mask, table: Transitions) -> None:
        """Moves each summary transition's extras to its group. Warns of any with no real one."""
        actions = table.action
        summed_up = self._summed_up(ends, is_real, actions)
        ids = indices(row.id for row in self.rows)[ends]
        lost: dict[int, list[str]] = defaultdict(list)
        for number in sorted(np.flatnonzero(~is_real).tolist(), key=lambda at: ids[at].tolist()):
            source, target = (self.rows[row] for row in ends[number])
            owner = source if source.is_composite else target
            extras = table.column("extras")[number]
            place = summary_place(source.id, target.id)
            owner.look = replace(owner.look, extras=including(owner.look.extras, place, extras))
            found = summed_up.get((source.id, target.id))
            if found is None or not found.issuperset(_words(actions[number])):
                lost[owner.id].append(f"{source.name} -{actions[number]}-> {target.name}")
        for group, summaries in lost.items():
            row = self._row_of[group]
            self._document.warn(
                f"{self._name} may be incomplete: the file does not say which members of the "
                f"composite state {self.rows[row].name!r} have "
                f"{counted(len(summaries), 'transition')} ({listing(summaries)}), and may lack "
                "inner ones too, as the Java tool loses them on saving nested groups; "
                "draw them again",
                self._address(row),
            )

    def _summed_up(
        self, ends: Indices, is_real: Mask, actions: Column[str]
    ) -> dict[tuple[int, int], set[str]]:
        """The labels of the real transitions between two ids, or anything inside them."""
        is_member = np.array([row.look.group is not None for row in self.rows])
        found: dict[tuple[int, int], set[str]] = defaultdict(set)
        for number in np.flatnonzero(is_real & is_member[ends].any(axis=1)).tolist():
            source, target = (self._with_groups(self.rows[row]) for row in ends[number])
            for pair in product(source, target):
                found[pair].update(_words(actions[number]))
        return found

    def _with_groups(self, row: StateRow) -> list[int]:
        return [row.id] if row.look.group is None else [row.id, *self._lineages[row.look.group]]


def _group(row: StateRow) -> Group:
    return Group(row.id, row.name, row.look)


def _words(label: str) -> set[str]:
    return {word.strip() for word in label.split(SEPARATOR.strip())} - {""}


def _order(written: int | None) -> int:
    return -1 if written is None else written


def _reordered(rows: Indices, orders: Indices) -> Indices:
    """The rows that have an order (0 or more) go there; the others fill the gaps in turn."""
    moved = np.flatnonzero(orders >= 0)
    moved = moved[np.argsort(orders[moved], kind="stable")]
    others = rows[orders < 0]
    places = np.clip(orders[moved] - np.arange(len(moved)), 0, len(others))
    return np.insert(others, places, rows[moved])
