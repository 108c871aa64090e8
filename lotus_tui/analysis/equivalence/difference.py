"""What a comparison finds, and how to say it."""

from __future__ import annotations

from dataclasses import dataclass

from lotus_tui.model.errors import listing
from lotus_tui.model.machine import TAU, Kind, Machine
from lotus_tui.model.run import Run

_ACTIONS_SHOWN = 40
_ROUNDS_SHOWN = 12
_KINDS = {Kind.PLAIN: "an ordinary state", Kind.FINAL: "final", Kind.ERROR: "an error state"}


@dataclass(frozen=True)
class Round:
    """One machine moves and the other answers. No answer leaves them equivalent."""

    side: int
    """Which machine moves: 0 or 1."""
    action: str
    target: int
    answer: int | None
    """The state after the answer that holds out longest; None if there is no answer."""
    answers: int
    """How many there are, not counting those equivalent to another."""
    is_cut_short: bool = False
    """The answer differs already after its first silent steps. So `answer` is where those end,
    and the mover stays where it was. Only branching bisimulation looks there."""


@dataclass(frozen=True)
class Difference:
    """Either a `trace` that only the machine on `side` has, or `rounds` that tell the two apart."""

    runs: tuple[Run, Run]
    """How each machine gets to where the difference shows."""
    side: int = 0
    trace: tuple[str, ...] | None = None
    rounds: tuple[Round, ...] = ()
    """After the last, either a move has no answer or the two states are of different kinds."""

    @property
    def run(self) -> Run:
        return self.runs[self.side]

    def in_words(self, names: tuple[str, str]) -> list[str]:
        if self.trace is not None:
            mover, other = names[self.side], names[1 - self.side]
            after = f"after {listing(self.trace[:-1], _ACTIONS_SHOWN)}, " if self.trace[1:] else ""
            return [
                f"{after or 'at the start, '}{mover} can do {self.trace[-1]} and {other} cannot"
            ]
        rounds = self.rounds
        if (skipped := len(rounds) - _ROUNDS_SHOWN) > 1:
            first, last = rounds[: _ROUNDS_SHOWN // 2], rounds[-_ROUNDS_SHOWN // 2 :]
            lines = [self._round(each, names) for each in (*first, *last)]
            lines.insert(len(first), f"... {skipped:,} more moves ...")
        else:
            lines = [self._round(each, names) for each in rounds]
        if not rounds or rounds[-1].answer is not None:
            ends = (_end(name, run) for name, run in zip(names, self.runs, strict=True))
            lines.append(f"{'now' if rounds else 'at the start,'} {', but '.join(ends)}")
        return lines

    def machines(self, side: int) -> tuple[Machine, Machine]:
        """The machine on `side`, and the other."""
        return self.runs[side].machine, self.runs[1 - side].machine

    def _round(self, played: Round, names: tuple[str, str]) -> str:
        mover, other = names[played.side], names[1 - played.side]
        mine, theirs = self.machines(played.side)
        deed = "take a silent step" if played.action == TAU else f"do {played.action}"
        if played.answer is None:
            stuck = theirs.names[self.runs[1 - played.side].end]
            return f"now {mover} can {deed}, and {other}, in {stuck}, cannot"
        move = f"{mover} can {deed} and reach {mine.names[played.target]}"
        there = theirs.names[played.answer]
        if played.is_cut_short:
            lead = "must first" if played.answers == 1 else "at best can first"
            return f"{move}; to answer, {other} {lead} go silently to {there}, so let {mover} wait"
        if played.answers == 1:
            return f"{move}; {other} can only answer by reaching {there}"
        return f"{move}; {other} has {played.answers} answers, and the best reaches {there}"


def _end(name: str, run: Run) -> str:
    kind = _KINDS[Kind(run.machine.kinds[run.end])]
    return f"{name} is in {run.machine.names[run.end]}, which is {kind}"
