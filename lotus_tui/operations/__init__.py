"""The built-in operations and formats. Importing a module registers what is in it.

These load at every start, so each imports its heavy machinery only when it runs.
"""

from importlib import import_module

# Where two formats claim a file, the one registered first has it.
_MODULES = (
    "checking",
    "composing",
    "formats",
    "diagram_formats",
    "diagrams",
    "equivalences",
    "executing",
    "grouping",
    "implied",
    "logs",
    "probabilities",
    "reshaping",
    "simulating",
    "testing",
    "tracing",
    "viewing",
)

for _module in _MODULES:
    import_module(f"{__name__}.{_module}")
