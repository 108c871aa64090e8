"""Progress and fluent LTL.

`progress` needs only the terminal sets (`components`). For a formula, `terms` gives its normal
form and `observing` labels the machine's steps with what is true after them. `automaton` then looks
for a bad prefix or any violating cycle, and `fairness` for violations that fair choice allows.
`ltl` picks among them. All work on a `graph`, which `product` combines with an automaton.
"""

from lotus_tui.analysis.logic.ltl import Counterexample, counterexample, lacking_actions
from lotus_tui.analysis.logic.progress import Starvation, TerminalSets

__all__ = ["Counterexample", "Starvation", "TerminalSets", "counterexample", "lacking_actions"]
