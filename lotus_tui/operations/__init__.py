"""The built-in operations and formats. Importing a module registers what is in it.

These load at every start, so each imports its heavy machinery only when it runs.
"""

from importlib import import_module

# In the order of the manual and the palette. `formats` is first, so its formats win a tie.
_MODULES = (
    "formats",
    "info",
    "check",
    "prune",
    "alphabet",
    "operators",
    "rename",
    "equivalence",
    "traces",
    "synthesis",
    "conform",
    "simulate",
    "run",
    "probabilities",
    "logs",
    "test_generation",
    "composite_states",
    "report",
    "mark",
)

for _module in _MODULES:
    import_module(f"{__name__}.{_module}")
