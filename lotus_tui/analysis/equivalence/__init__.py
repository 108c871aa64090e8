"""Minimising and comparing machines, by bisimulation or by their traces."""

from lotus_tui.analysis.equivalence.comparing import Comparison, compare
from lotus_tui.analysis.equivalence.difference import Difference, Round
from lotus_tui.analysis.equivalence.minimising import determinise, minimise

__all__ = ["Comparison", "Difference", "Round", "compare", "determinise", "minimise"]
