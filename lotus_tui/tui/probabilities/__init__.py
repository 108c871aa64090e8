"""Probabilities on transitions, and the table of probabilistic properties."""
