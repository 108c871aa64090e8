"""Sequence diagrams of other tools, read as charts. Each reader fills in a `ChartBuilder`."""
