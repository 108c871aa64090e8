"""A log against a machine: replaying it, counting probabilities, and learning a machine."""

from lotus_tui.analysis.logs.annotating import Annotation, annotate
from lotus_tui.analysis.logs.learning import Method, learn
from lotus_tui.analysis.logs.replaying import Misfit, Replay, replay

__all__ = ["Annotation", "Method", "Misfit", "Replay", "annotate", "learn", "replay"]
