"""Resolves a property against a machine: gives the chain, and the sets of nodes that it names."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import chain as joined

import numpy as np

from lotus_tui.analysis.markov.chain import Chain, avoiding, chain_of, remembering
from lotus_tui.analysis.markov.query import Formula, Query, parse_query, quoted
from lotus_tui.model.column import Indices, Mask
from lotus_tui.model.errors import InputError, suggestion
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind, Machine, Property

_BUILT_IN = ("init", "final", "error", "deadlock")


@dataclass(frozen=True, eq=False)
class Prefix:
    """The runs up to the first time that an action happens."""

    chain: Chain
    done: Mask
    """The nodes just after the action."""


@dataclass(frozen=True, eq=False)
class Problem:
    query: Query
    chain: Chain
    goal: Mask
    constraint: Mask
    """The left operand of until."""
    origin: int
    """The initial state, or the one named in its place."""
    prefix: Prefix | None
    starts: Indices
    """The origin or, with a prefix, each state that it can end in."""


def problem_of(machine: Machine, prop: Property, job: Job) -> Problem:
    query = parse_query(prop.query)
    plain, names = chain_of(machine, job), _Names(machine, query, job)
    mentioned = joined(query.goal.actions(), query.constraint.actions())
    chain = remembering(plain, machine, [names.action(each.word, each) for each in mentioned])
    avoided = np.zeros(machine.state_count, np.bool_)
    for name in prop.avoid_states:
        avoided |= names.states(name)
    chain = avoiding(chain, machine, avoided, [names.action(name) for name in prop.avoid_actions])
    origin = machine.initial if prop.start is None else machine.find_state(prop.start)
    prefix, starts = None, np.array([origin])
    if prop.after is not None:
        before = remembering(plain, machine, [names.action(prop.after)])
        prefix = Prefix(before, np.arange(before.size) >= plain.size)
        starts = _first_ends(prefix, origin, job)
        if not len(starts):
            place = machine.names[origin]
            raise InputError(f"{prop.after!r} has probability 0 of ever happening from {place!r}")
    goal, constraint = (
        names.nodes(formula, chain) & chain.counts for formula in (query.goal, query.constraint)
    )
    return Problem(query, chain, goal, constraint, origin, prefix, starts)


def _first_ends(prefix: Prefix, origin: int, job: Job) -> Indices:
    chain = prefix.chain
    reached = chain.keeping(~prefix.done[chain.source]).reachable(chain.nodes(origin), job)
    return chain.state[reached & prefix.done]


@dataclass(frozen=True)
class _Names:
    machine: Machine
    query: Query
    job: Job

    def nodes(self, formula: Formula, chain: Chain) -> Mask:
        parts = [self.nodes(part, chain) for part in formula.parts]
        match formula.kind:
            case "name":
                return self.states(formula.word, formula)[chain.state]
            case "did":
                return np.equal(chain.last_action, self.action(formula.word, formula))
            case "not":
                return ~parts[0]
            case "both":
                return np.asarray(np.all(parts, axis=0))
            case "either":
                return np.asarray(np.any(parts, axis=0))
            case "implies":
                return ~parts[0] | parts[1]
        return np.full(chain.size, formula.kind == "true")

    def action(self, name: str, place: Formula | None = None) -> int:
        machine, known = self.machine, self.machine.actions.values
        if name in machine.actions.used():
            return known.index(name)
        if name in machine.blocked:
            return len(known)
        hint = suggestion(name, sorted(machine.alphabet))
        raise self._error(f"{machine.name} has no action {name!r}; {hint}", place)

    def states(self, word: str, place: Formula | None = None) -> Mask:
        """A label if there is one, else a state's name, else one of the built-in words."""
        machine, built_in = self.machine, self._built_in(word)
        if labelled := [label.ids for label in machine.labels if label.name == word]:
            found = np.isin(machine.ids, np.concatenate(labelled))
            return found if built_in is None else found | built_in
        named = machine.names.where(word.__eq__)
        if not named.any():
            if built_in is None:
                raise self._error(self._unknown(word), place)
            return built_in
        if built_in is not None and (built_in & ~named).any():
            self.job.warn(f"{quoted(word)} is taken as the state of that name, and no other")
        return named

    def _built_in(self, word: str) -> Mask | None:
        machine = self.machine
        if word == "init":
            return np.equal(np.arange(machine.state_count), machine.initial)
        if word == "deadlock":
            stuck = np.bincount(machine.source, minlength=machine.state_count) == 0
            return np.asarray(stuck & (machine.kinds == Kind.PLAIN))
        return np.equal(machine.kinds, Kind[word.upper()]) if word in _BUILT_IN else None

    def _unknown(self, word: str) -> str:
        machine = self.machine
        if word in machine.alphabet:
            hint = f"that is an action, which a query writes as did({quoted(word)})"
        else:
            labels = (label.name for label in machine.labels)
            hint = suggestion(word, joined(labels, _BUILT_IN, machine.names))
        return f"{machine.name} has no state or label {word!r}; {hint}"

    def _error(self, message: str, place: Formula | None) -> InputError:
        return self.query.error_in(place, message) if place else InputError(message)
