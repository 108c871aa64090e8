"""Test suites from machines: generating them, selecting among them and counting what they cover."""

from lotus_tui.analysis.testing.probabilities import probability_of, probability_text
from lotus_tui.analysis.testing.suite import CRITERIA, Case, Suite, generate

__all__ = ["CRITERIA", "Case", "Suite", "generate", "probability_of", "probability_text"]
