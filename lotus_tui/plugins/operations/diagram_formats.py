"""The formats of sequence diagrams."""
