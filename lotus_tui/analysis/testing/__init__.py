"""Test suites from machines: generating them, selecting among them and counting what they cover."""

from lotus_tui.analysis.testing.probabilities import probability_of, probability_text
from lotus_tui.analysis.testing.suite import CRITERIA, Suite, generate

__all__ = ["CRITERIA", "Suite", "generate", "probability_of", "probability_text"]
