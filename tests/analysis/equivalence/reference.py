"""The equivalences straight from their definitions: greatest fixed points on pairs of states."""

from itertools import product

from lotus_tui.model.machine import TAU


class Reference:
    """A state is a pair: the number of its machine, and its own."""

    def __init__(self, *machines):
        self.kind, self.moves = {}, {}
        self.initial = [(side, machine.initial) for side, machine in enumerate(machines)]
        for side, machine in enumerate(machines):
            for number, state in enumerate(machine.states):
                self.kind[side, number], self.moves[side, number] = state.kind, set()
            for step in machine.transitions:
                self.moves[side, step.source].add((step.action, (side, step.target)))

    def step(self, states, action):
        return {end for state in states for own, end in self.moves[state] if own == action}

    def silently(self, states, through=lambda state: True):
        found = set(states)
        while more := set(filter(through, self.step(found, TAU))) - found:
            found |= more
        return found

    def after(self, states, trace, strong=False):
        states = set(states) if strong else self.silently(states)
        for action in trace:
            if strong:
                states = self.step(states, action)
            elif action != TAU:
                states = self.silently(self.step(states, action))
        return frozenset(states)

    def reachable(self, state):
        found = {state}
        while more := {end for each in found for _, end in self.moves[each]} - found:
            found |= more
        return found

    def answers(self, by, related, mover, action, other):
        """Where `other` can be after answering a move by `mover`."""
        if by != "branching":
            return self.after([other], [action], strong=by == "strong")
        ready = self.silently([other], lambda state: (mover, state) in related)
        return self.step(ready, action) | (ready if action == TAU else set())

    def bisimilar(self, by):
        related = {(p, q) for p, q in product(self.kind, repeat=2) if self.kind[p] == self.kind[q]}
        while failing := {
            (p, q)
            for p, q in related
            for action, end in self.moves[p]
            if not any((end, reply) in related for reply in self.answers(by, related, p, action, q))
        }:
            related -= failing | {(q, p) for p, q in failing}
        return related

    def shortest_lone_trace(self, mine, theirs, strong=False):
        """The length of the shortest trace that the states `mine` have and `theirs` lack."""
        actions = {action for moves in self.moves.values() for action, _ in moves}
        actions -= set() if strong else {TAU}
        level = {(self.after(mine, [], strong), self.after(theirs, [], strong))}
        seen, length = set(), 0
        while level:
            if any(left and not right for left, right in level):
                return length
            seen |= level
            length += 1
            level = {
                (self.after(left, [action], strong), self.after(right, [action], strong))
                for left, right in level
                for action in actions
            } - seen
        return None
