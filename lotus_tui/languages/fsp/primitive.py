"""Compiles a primitive process to a machine, before relabelling and hiding."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice

from lotus_tui.languages.fsp import syntax
from lotus_tui.languages.fsp.assembly import (
    MAX_TRANSITIONS,
    Step,
    check_transitions,
    reachable_machine,
    steps_by_state,
)
from lotus_tui.languages.fsp.evaluation import Evaluator, Scope
from lotus_tui.model.column import Column, OnDemand, indices
from lotus_tui.model.errors import Diagnostic, InputError, LimitError, Severity, Span, suggestion
from lotus_tui.model.job import Job
from lotus_tui.model.machine import TAU, Kind, Look, Machine
from lotus_tui.model.transitions import Origin

_STOP, _END, _ERROR = range(3)
_BUILT_IN = {"STOP": _STOP, "END": _END, "ERROR": _ERROR}
_KINDS = {_END: Kind.FINAL, _ERROR: Kind.ERROR}
_ALWAYS_BUILT = 4096
"""So few states are built under any limit, since the unreachable ones do not count."""


class PrimitiveBuilder:
    """Makes a node for each local process and each point inside a prefix.

    Unreachable local processes are built too, because their actions belong to the alphabet.
    """

    def __init__(
        self,
        definition: syntax.Primitive,
        evaluator: Evaluator,
        machine_of: Callable[[syntax.Call, Scope], Machine],
        processes: Container[str],
        job: Job,
    ) -> None:
        self.undefined: dict[Span, Diagnostic] = {}
        """A warning for each reference to an undefined process, which means ERROR."""
        self._definition = definition
        self._evaluator = evaluator
        self._machine_of = machine_of
        self._processes = processes
        self._job = job
        self._steps: list[list[Step]] = [[] for _ in _BUILT_IN]
        self._step_count = 0
        self._owners = list(_BUILT_IN.values())
        """For each node, that of the local process in whose text it lies."""
        self._locals: dict[str, int] = {}
        self._heads: dict[int, tuple[str, Span]] = {}
        self._aliases: dict[int, int] = {}
        self._alphabet: set[str] = set()
        self._origins: dict[int, list[Origin]] = {}

    def build(self, name: str, scope: Scope) -> Machine:
        for local in self._job.each(self._definition.locals):
            self._check_size(local, scope)
        bodies = [
            (self._declare(local.head.name, indices), local.body, bound)
            for local in self._definition.locals
            for indices, bound in self._evaluator.expand(local.head.indices, scope)
        ]
        for node, body, bound in self._job.each(bodies):
            self._fill(node, body, bound)
        if self._definition.extension:
            self._alphabet.update(self._evaluator.labels(self._definition.extension, scope))
        for node in self._job.each(list(self._aliases)):
            self._resolve(node)
        return reachable_machine(
            name,
            self._initial(bodies[0][0]),
            self._resolved_steps,
            lambda node: _KINDS.get(node, Kind.PLAIN),
            self._described,
            frozenset(self._alphabet - {TAU}),
            self._job,
        )

    def _check_size(self, local: syntax.Local, scope: Scope) -> None:
        """Refuses a local process, before it is built, if its ranges multiply past a limit."""
        sizes = {id(each): self._least_size(each, scope) for each in _branches(local.body)}
        copies = self._evaluator.multiply_ranges(local.head.indices.parts, scope) if sizes else 0
        most_states = max(self._job.max_states, _ALWAYS_BUILT)
        if (
            copies * (1 + sum(inner for inner, _ in sizes.values())) <= most_states
            and copies * sum(steps for _, steps in sizes.values()) <= MAX_TRANSITIONS
        ):
            return
        if isinstance(local.body, syntax.Choice):
            unguarded = (each for each in local.body.branches if each.guard is None)
            check_transitions(copies * sum(sizes[id(each)][1] for each in unguarded))
        # A guarded branch counts only in the copies where its guard holds.
        states = transitions = 0
        for _, bound in self._job.each(self._evaluator.expand(local.head.indices, scope)):
            body = self._evaluator.decided(local.body, bound)
            for branch in _branches(body):
                if branch.guard is None or self._evaluator.holds(branch.guard, bound):
                    inner, steps = sizes[id(branch)]
                    states, transitions = states + inner, transitions + steps
            states += isinstance(body, syntax.Choice)
            check_transitions(transitions)
            if states > most_states:
                self._job.check_states(states)

    def _least_size(self, branch: syntax.Branch, scope: Scope) -> tuple[int, int]:
        """The states inside `branch`, and its transitions. A part with a variable counts 1."""
        states, paths = -1, 1
        for prefix in branch.prefixes:
            states += paths
            for part in prefix.parts:
                if not isinstance(part, str):
                    with suppress(InputError, LimitError):
                        paths *= self._evaluator.multiply_ranges((part,), scope)
        return states, states + paths

    def _declare(self, name: syntax.Name, indices: str) -> int:
        key = _key(name, indices)
        if key == "ERROR":
            raise InputError.at(name.span, "ERROR is built in and cannot be defined")
        if key in self._locals:
            line = self._heads[self._locals[key]][1].line
            raise InputError.at(name.span, f"{_shown(key)} is already defined, on line {line}")
        node = self._locals[key] = self._new_node(len(self._steps))
        self._heads[node] = key, name.span
        return node

    def _new_node(self, owner: int) -> int:
        node = len(self._steps)
        if node % _ALWAYS_BUILT == 0:
            self._job.check_states(node - len(_BUILT_IN) - len(self._aliases))
            self._job.tick(f"{self._definition.name.text}: {node:,} states")
        self._steps.append([])
        self._owners.append(owner)
        return node

    def _add_step(self, source: int, action: str, target: int, origin: Origin | None) -> None:
        self._steps[source].append((action, target, origin))
        self._alphabet.add(action)
        self._step_count += 1
        self._job.spend()
        check_transitions(self._step_count)

    def _fill(self, node: int, body: syntax.Body, scope: Scope) -> None:
        body = self._evaluator.decided(body, scope)
        if isinstance(body, syntax.Choice):
            for branch in body.branches:
                if branch.guard is None or self._evaluator.holds(branch.guard, scope):
                    self._add_branch(node, branch, scope)
        elif isinstance(body, syntax.Succession):
            self._splice(node, body, scope)
        elif isinstance(body, syntax.Reference):
            target = self._look_up(body, scope)
            if not (target == _STOP and self._definition.is_listing):
                self._aliases[node] = target

    def _node_for(self, body: syntax.Body, scope: Scope, owner: int) -> int:
        body = self._evaluator.decided(body, scope)
        if isinstance(body, syntax.Reference):
            return self._look_up(body, scope)
        node = self._new_node(owner)
        self._fill(node, body, scope)
        return node

    def _add_branch(self, node: int, branch: syntax.Branch, scope: Scope) -> None:
        owner, last = self._owners[node], branch.prefixes[-1]
        frontier = [(node, scope)]
        if id(branch) not in self._origins:
            self._origins[id(branch)] = _origins_of(branch)
        for prefix, origin in zip(branch.prefixes, self._origins[id(branch)], strict=True):
            sources, frontier = frontier, []
            for source, known in sources:
                for action, bound in self._evaluator.expand(prefix, known):
                    if prefix is last:
                        target = self._node_for(branch.then, bound, owner)
                    else:
                        target = self._new_node(owner)
                        frontier.append((target, bound))
                    self._add_step(source, action, target, origin)

    def _look_up(self, reference: syntax.Reference, scope: Scope) -> int:
        name = reference.name
        rows = list(islice(self._evaluator.expand(reference.indices, scope), 2))
        if len(rows) != 1:
            raise InputError.at(
                name.span,
                f"{name.text} needs one value for each index here; to offer a choice, "
                f"bind a variable in the action, as in a[i:0..2] -> {name.text}[i]",
            )
        key = _key(name, rows[0][0])
        node = self._locals.get(key, _BUILT_IN.get(key))
        if node is None and name.span not in self.undefined:
            message = self._undefined_warning(name.text, key)
            self.undefined[name.span] = Diagnostic(message, Severity.WARNING, name.span)
        return _ERROR if node is None else node

    def _undefined_warning(self, name: str, key: str) -> str:
        said = f"{_shown(key)} is not defined in {self._definition.name.text}, so it means ERROR"
        names = dict.fromkeys(local.head.name.text for local in self._definition.locals)
        if name in names:
            return said
        if name in self._processes:
            return f"{said}; to use the other {name}, join the two definitions with ','"
        return f"{said}; {suggestion(name, [*names, *_BUILT_IN])}"

    def _splice(self, node: int, succession: syntax.Succession, scope: Scope) -> None:
        """Put at `node` a copy of the first process, whose END is whatever follows it."""
        first, owner = self._machine_of(succession.first, scope), self._owners[node]
        kinds = first.kinds.tolist()
        if Kind.FINAL not in kinds:
            name = succession.first.name
            raise InputError.at(
                name.span, f"{name.text} never reaches END, so nothing can follow it"
            )
        exits = {Kind.FINAL: self._node_for(succession.then, scope, owner), Kind.ERROR: _ERROR}
        copies = [
            exits[kind] if kind in exits else node if at == first.initial else self._new_node(owner)
            for at, kind in enumerate(kinds)
        ]
        if kinds[first.initial] in exits:
            self._aliases[node] = copies[first.initial]
        self._alphabet |= first.alphabet
        for copy, kind, steps in zip(copies, kinds, steps_by_state(first, self._job), strict=True):
            for action, target, origin in steps if kind == Kind.PLAIN else ():
                self._add_step(copy, action, copies[target], origin)

    def _resolve(self, node: int) -> None:
        """Point `node`, and every alias on the way, straight at the node that they all mean."""
        passed = set()
        while node in self._aliases:
            if node in passed:
                key, span = self._heads[self._owners[node]]
                raise InputError.at(span, f"{_shown(key)} leads back to itself without any action")
            passed.add(node)
            node = self._aliases[node]
        self._aliases.update(dict.fromkeys(passed, node))

    def _initial(self, node: int) -> int:
        if self._aliases.get(node) == _ERROR:
            self._steps[node] = [(TAU, _ERROR, None)]
            return node
        return self._aliases.get(node, node)

    def _resolved_steps(self, node: int) -> list[Step]:
        return [(action, self._aliases.get(to, to), at) for action, to, at in self._steps[node]]

    def _described(self, nodes: list[int], machine: Machine) -> Machine:
        """With names for its states. One inside a prefix is numbered after its local process."""
        keys = {node: key for key, node in _BUILT_IN.items()}
        keys |= {node: key for key, node in self._locals.items()}
        inside: Counter[int] = Counter()
        names, ordinals = [], []
        for node in self._job.each(nodes):
            owner = self._owners[node]
            inside[owner] += node != owner
            names.append(keys[owner])
            ordinals.append(0 if node == owner else inside[owner])

        @cache
        def name_of(state: int) -> str:
            name = _shown(names[state])
            return f"{name}.{ordinals[state]}" if ordinals[state] else name

        return replace(
            machine,
            names=Column(machine.ids, OnDemand(len(nodes), name_of)),
            looks=Column(indices(map(bool, ordinals)), (Look(), Look(is_anonymous=True))),
        )


def _origins_of(branch: syntax.Branch) -> list[Origin]:
    spans = [prefix.span for prefix in branch.prefixes]
    end = branch.then.name.span if isinstance(branch.then, syntax.Reference) else spans[-1]
    return list(map(Origin, spans, [*spans[1:], end]))


def _branches(body: syntax.Body) -> Sequence[syntax.Branch]:
    """Those of a choice, or of the choices on both sides of a condition."""
    if isinstance(body, syntax.Conditional):
        return [*_branches(body.then), *_branches(body.otherwise)]
    return body.branches if isinstance(body, syntax.Choice) else ()


def _key(name: syntax.Name, indices: str) -> str:
    """Indices are one dotted text, as in LTSA, so that a label `1.2` can stand for two of them."""
    return f"{name.text}.{indices}" if indices else name.text


def _shown(key: str) -> str:
    name, *indices = key.split(".")
    return name + "".join(f"[{index}]" for index in indices)
