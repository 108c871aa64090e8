"""A plain model checker in exact fractions, which shares no code or method with the real one.

A situation is a state with the action that led to it; LOST is a run that touched what it was to
avoid. Conditions are functions of a situation. Systems are solved by Gauss-Jordan elimination.
"""

import math
from fractions import Fraction

LOST = (None, None)


def solve(rows):
    """`rows` is a square matrix with the right-hand side as one more column."""
    for at in range(len(rows)):
        pivot = next(index for index in range(at, len(rows)) if rows[index][at])
        rows[at], rows[pivot] = rows[pivot], rows[at]
        rows[at] = [Fraction(each) / rows[at][at] for each in rows[at]]
        for index, row in enumerate(rows):
            if index != at and row[at]:
                rows[index] = [a - row[at] * b for a, b in zip(row, rows[at], strict=True)]
    return [row[-1] for row in rows]


class Reference:
    def __init__(self, machine, avoid_states=(), avoid_actions=()):
        self.avoided = {machine.find_state(name) for name in avoid_states}
        transitions = [step for step in machine.transitions if step.probability != 0]
        situations = [(state, None) for state in range(machine.state_count)]
        situations += [(step.target, step.action) for step in transitions]
        self.moves = {LOST: [(LOST, 1)]}
        for here in (each for each in situations if each[0] not in self.avoided):
            self.moves[here] = [
                (
                    LOST if step.action in avoid_actions else self.at(step.target, step.action),
                    step.probability or 1,
                )
                for step in transitions
                if step.source == here[0]
            ] or [((here[0], None), 1)]

    def at(self, state, action=None):
        return LOST if state in self.avoided else (state, action)

    def where(self, condition):
        return {each for each in self.moves if each != LOST and condition(each)}

    def next(self, goal):
        return self._step({each: int(each in goal) for each in self.moves})

    def until(self, constraint, goal, steps=None):
        chances = {each: int(each in goal) for each in self.moves}
        if steps is None:
            unknown = [each for each in constraint - goal if self.future(each, constraint) & goal]
            return chances | self._totals(unknown, self._step(chances))
        for _ in range(steps):
            later = self._step(chances)
            chances |= {each: later[each] for each in constraint - goal}
        return chances

    def always(self, good, steps=None):
        broken = self.until(set(self.moves), set(self.moves) - good, steps)
        return {each: 1 - chance for each, chance in broken.items()}

    def steps_to(self, goal):
        sure = {each for each, chance in self.until(set(self.moves), goal).items() if chance == 1}
        steps = {each: 0 if each in sure else math.inf for each in self.moves}
        return steps | self._totals(list(sure - goal), dict.fromkeys(sure, 1))

    def long_run(self, goal):
        futures = {each: frozenset(self.future(each, self.moves)) for each in self.moves}
        bottoms = {
            ahead for ahead in futures.values() if all(futures[each] == ahead for each in ahead)
        }
        shares = dict.fromkeys(self.moves, 0)
        for bottom in bottoms:
            balance = [[self._chance(a, b) - (a == b) for a in bottom] + [0] for b in bottom]
            stationary = solve([*balance[1:], [1] * (len(bottom) + 1)])
            share = sum(p for each, p in zip(bottom, stationary, strict=True) if each in goal)
            for each, chance in self.until(set(self.moves), set(bottom)).items():
                shares[each] += chance * share
        return shares

    def first_ends(self, origin, action):
        """The chance of each state being where `action` first ends, given that it happens."""
        done = self.where(lambda each: each[1] == action)
        rest = set(self.moves) - done
        ends = {end[0]: self.until(rest, {end})[origin, None] for end in done}
        return {state: chance / sum(ends.values()) for state, chance in ends.items() if chance}

    def likeliest(self, constraint, goal, steps=None):
        best = {each: int(each in goal) for each in self.moves}
        for _ in range(len(self.moves) if steps is None else steps):
            best |= {
                here: max(chance * best[there] for there, chance in self.moves[here])
                for here in constraint - goal
            }
        return best

    def future(self, start, through):
        seen, waiting = {start}, [start]
        while waiting:
            if (here := waiting.pop()) in through:
                new = {there for there, _ in self.moves[here]} - seen
                seen |= new
                waiting += new
        return seen

    def _chance(self, here, there):
        return sum(chance for end, chance in self.moves[here] if end == there)

    def _step(self, values):
        return {
            here: sum(chance * values[there] for there, chance in moves)
            for here, moves in self.moves.items()
        }

    def _totals(self, unknown, gain):
        rows = [[(a == b) - self._chance(a, b) for b in unknown] + [gain[a]] for a in unknown]
        return dict(zip(unknown, solve(rows), strict=True))
