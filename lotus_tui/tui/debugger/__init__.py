"""Simulation, execution with variables, and the replay of counterexamples."""
