"""Compilers from source text to machines."""
