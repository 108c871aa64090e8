"""What charts and process terms mean: their traces, deadlocks and races."""

from lotus_tui.scenarios.algebra import terms, whole_term
from lotus_tui.scenarios.expanding import expansion
from lotus_tui.scenarios.explaining import explain
from lotus_tui.scenarios.filters import Filter
from lotus_tui.scenarios.machines import to_machine
from lotus_tui.scenarios.race_detection import Race, races
from lotus_tui.scenarios.space import Listing, TraceSpace, explore
from lotus_tui.scenarios.terms import term_text

__all__ = [
    "Filter",
    "Listing",
    "Race",
    "TraceSpace",
    "expansion",
    "explain",
    "explore",
    "races",
    "term_text",
    "terms",
    "to_machine",
    "whole_term",
]
