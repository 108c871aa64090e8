"""Model checking of progress properties and fluent LTL.

`progress` needs only the terminal strongly connected components. For LTL, `normal_form` rewrites
the formula and `labelling` marks each transition with the atoms that hold after it. `buchi` then
looks for a bad prefix or an accepting cycle in the `product` with a Büchi automaton, and `fairness`
for a violation that fair choice allows. `ltl` picks among them, and `lasso` finds the
counterexample's path. `monitor` turns a safety formula into a machine.
"""

from lotus_tui.analysis.logic.ltl import Counterexample, counterexample, lacking_actions
from lotus_tui.analysis.logic.progress import Starvation, TerminalSets

__all__ = ["Counterexample", "Starvation", "TerminalSets", "counterexample", "lacking_actions"]
