"""A log against a machine: replaying it, counting probabilities, and learning a machine."""

from lotus_tui.analysis.logs.conformance import Misfit, Replay, replay
from lotus_tui.analysis.logs.discovery import Method, learn
from lotus_tui.analysis.logs.estimation import Annotation, annotate

__all__ = ["Annotation", "Method", "Misfit", "Replay", "annotate", "learn", "replay"]
