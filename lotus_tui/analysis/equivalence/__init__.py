"""Minimising and comparing machines, by bisimulation or by their traces."""

from lotus_tui.analysis.equivalence.comparison import Comparison, Difference, Round, compare
from lotus_tui.analysis.equivalence.minimisation import determinise, minimise

__all__ = ["Comparison", "Difference", "Round", "compare", "determinise", "minimise"]
