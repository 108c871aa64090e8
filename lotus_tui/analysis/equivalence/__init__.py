"""Minimising and comparing machines, by bisimulation or by their traces."""

from lotus_tui.analysis.equivalence.minimising import determinise, minimise

__all__ = ["determinise", "minimise"]
