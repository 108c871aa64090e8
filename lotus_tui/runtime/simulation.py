"""Walking a machine by hand or at random, with a way back to any earlier point."""

from __future__ import annotations

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from enum import Enum
from unicodedata import normalize

from lotus_tui.model.column import indices
from lotus_tui.model.errors import InputError, listing, suggestion
from lotus_tui.model.job import Job
from lotus_tui.model.machine import TAU, Kind, Machine
from lotus_tui.model.notation import event_of
from lotus_tui.model.run import Run

MAX_STEPS = 1_000_000


class Stop(Enum):
    """Why a run goes no further."""

    FINAL = "final"
    ERROR = "error"
    DEADLOCK = "deadlock"


class Simulation:
    """A run and a position in it. Steps after the position are kept until another is taken."""

    def __init__(self, machine: Machine, steps: Sequence[int] = (), seed: int | None = None):
        if not machine.state_count:
            raise InputError(f"{machine.name} has no states to simulate")
        self.machine = machine
        self.steps = list(steps)
        self.position = len(self.steps)
        self.seed = random.SystemRandom().randrange(1_000_000) if seed is None else seed
        self._random = random.Random(self.seed)

    @property
    def run(self) -> Run:
        """The run up to the position."""
        return Run(self.machine, tuple(self.steps[: self.position]))

    @property
    def state(self) -> int:
        if not self.position:
            return self.machine.initial
        return int(self.machine.target[self.steps[self.position - 1]])

    @property
    def enabled(self) -> list[int]:
        """The numbers of the transitions that can be taken now."""
        return self.machine.outgoing(self.state)

    @property
    def stop(self) -> Stop | None:
        kind = self.machine.kinds[self.state]
        if kind != Kind.PLAIN:
            return Stop.FINAL if kind == Kind.FINAL else Stop.ERROR
        return None if self.enabled else Stop.DEADLOCK

    def take(self, transition: int) -> None:
        if transition not in self.enabled:
            raise InputError(f"transition {transition} is not enabled in {self._state_name}")
        if self.steps[self.position : self.position + 1] != [transition]:
            self.steps[self.position :] = [transition]
        self.position += 1

    def choose(self, action: str) -> None:
        """Take an enabled transition by its action or, failing that, by its place from 1."""
        self.take(self.enabled_called(action))

    def random_steps(self, count: int = 1, job: Job | None = None) -> int:
        """Take up to `count` steps, by probability where there is one. Returns how many."""
        if not 0 <= count <= MAX_STEPS:
            raise InputError(f"the number of random steps must be from 0 to {MAX_STEPS:,}")
        for taken in range(count):
            if job and taken % 1000 == 0:
                job.tick(f"{taken:,} steps")
            step = self._random_choice()
            if step is None:
                return taken
            self.take(step)
        return count

    def jump(self, position: int) -> None:
        """Go to the moment after `position` steps, or as near to it as the run allows."""
        self.position = max(0, min(position, len(self.steps)))

    @property
    def _state_name(self) -> str:
        return f"state {self.machine.names[self.state]}"

    def enabled_called(self, action: str) -> int:
        enabled = self.enabled
        actions = [self.machine.actions[step] for step in enabled]
        places = [str(place) for place in range(1, len(enabled) + 1)]
        for known in (actions, places, list(map(event_of, actions))):
            if action in known:
                return enabled[known.index(action)]
        hint = suggestion(action, dict.fromkeys(actions)) if actions else "nothing is"
        raise InputError(f"{action!r} is not enabled in {self._state_name}; {hint}")

    def _random_choice(self) -> int | None:
        enabled = [] if self.stop else self.enabled
        weights = self._weights(enabled)
        return self._random.choices(enabled, weights)[0] if any(weights) else None

    def _weights(self, transitions: list[int]) -> list[float]:
        """Transitions with no probability share evenly what the others leave."""
        given = [self.machine.probabilities[step] for step in transitions]
        left = max(0, 1 - sum(filter(None, given)))
        share = left / max(1, sum(value is None for value in given))
        return [float(share if value is None else value) for value in given]


def follow(
    machine: Machine, trace: Sequence[str], states: Sequence[str] = (), *, to_fault: bool = True
) -> Run:
    """A run with these actions, trying every branch of a nondeterministic machine.

    `states` names the states passed through. It only decides between branches, so a trace
    still loads after states have been renamed. Of the branches that are then left, `to_fault`
    prefers one that ends in a deadlock or an error, as a counterexample does.
    """
    moments = _moments(machine, trace, states)

    def rank(end: int) -> tuple[int, bool]:
        kind = machine.kinds[end]
        is_fault = kind == Kind.ERROR or (kind == Kind.PLAIN and not machine.outgoing(end))
        return moments[-1][end][0], to_fault and bool(is_fault)

    state, steps = max(moments[-1], key=rank), []
    for moment in reversed(moments[1:]):
        steps.append(moment[state][1])
        state = int(machine.source[steps[-1]])
    return Run(machine, tuple(reversed(steps)))


def possible_ends(run: Run) -> list[int]:
    """Every state that the actions of `run` can lead to."""
    return list(_moments(run.machine, run.trace, ())[-1])


def choosing(run: Run, states: Sequence[str], choices: Sequence[str], *, to_fault: bool) -> Run:
    """`run` and then `choices`, on whichever branch fits them all. A number fixes the way."""
    machine, simulation = run.machine, Simulation(run.machine, run.steps)
    fixed = Run(machine)
    for choice in choices:
        if not choice.isdecimal() and choice not in machine.actions.take(
            indices(simulation.enabled)
        ):
            with suppress(InputError):
                other = _continued(fixed, [*simulation.run.trace, choice], states, to_fault=False)
                simulation = Simulation(machine, other.steps)
                continue
        simulation.choose(choice)
        if choice.isdecimal():
            fixed = simulation.run
    return _continued(fixed, simulation.run.trace, states, to_fault=to_fault)


def _continued(fixed: Run, trace: Sequence[str], states: Sequence[str], *, to_fault: bool) -> Run:
    """A run with the actions of `trace` that begins with the very steps of `fixed`."""
    done = len(fixed.steps)
    machine = replace(fixed.machine, initial=fixed.end) if done else fixed.machine
    rest = follow(machine, trace[done:], states[done:], to_fault=to_fault)
    return Run(fixed.machine, (*fixed.steps, *rest.steps))


def _moments(
    machine: Machine, trace: Sequence[str], states: Sequence[str]
) -> list[dict[int, tuple[int, int]]]:
    """For each moment: state -> (how many names fitted on the way, the transition into it)."""
    if not machine.state_count:
        raise InputError(f"{machine.name} has no states to simulate")
    moments = [{machine.initial: (0, -1)}]
    for place, action in enumerate(_as_spelled(machine, trace), 1):
        wanted = states[place] if place < len(states) else None
        reached = _after(machine, moments[-1], action, wanted)
        if not reached:
            offered = {machine.actions[t]: None for s in moments[-1] for t in machine.outgoing(s)}
            raise InputError(
                f"{machine.name} cannot do {action!r} at step {place} of the trace; "
                f"it offers {listing(offered) or 'nothing'}"
            )
        moments.append(reached)
    return moments


def _as_spelled(machine: Machine, trace: Sequence[str]) -> Sequence[str]:
    """An accent may be saved apart from its letter, and still mean the machine's action."""
    alphabet = machine.alphabet
    if alphabet.issuperset(trace):
        return trace
    own = {normalize("NFC", action): action for action in sorted(alphabet)}
    return [each if each in alphabet else own.get(normalize("NFC", each), each) for each in trace]


def _after(
    machine: Machine, moment: dict[int, tuple[int, int]], action: str, wanted: str | None
) -> dict[int, tuple[int, int]]:
    reached: dict[int, tuple[int, int]] = {}
    for state, (fitted, _) in moment.items():
        for step in machine.outgoing(state):
            if action in (own := machine.actions[step], own or TAU):
                target = int(machine.target[step])
                score = fitted + (machine.names[target] == wanted)
                if target not in reached or score > reached[target][0]:
                    reached[target] = (score, step)
    return reached
