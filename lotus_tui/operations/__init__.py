"""The built-in operations and formats. Importing a module registers what is in it.

These load at every start, so each imports its heavy machinery only when it runs.
"""

from importlib import import_module

_MODULES = (
    "check",
    "composite_states",
    "equivalence",
    "formats",
    "info",
    "logs",
    "operators",
    "probabilities",
    "run",
    "simulate",
    "synthesis",
    "test_generation",
    "traces",
)

for _module in _MODULES:
    import_module(f"{__name__}.{_module}")
