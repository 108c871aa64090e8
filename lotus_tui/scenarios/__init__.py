"""What charts and process terms mean: their traces, deadlocks and races."""

from lotus_tui.scenarios.algebra import terms, whole_term
from lotus_tui.scenarios.filters import Filter
from lotus_tui.scenarios.race_detection import Race, races
from lotus_tui.scenarios.space import Listing, TraceSpace, explore, to_machine
from lotus_tui.scenarios.terms import expansion, term_text
from lotus_tui.scenarios.traces import explain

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
