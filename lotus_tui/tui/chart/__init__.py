"""Sequence charts and high-level charts, and the browser of their traces."""
