"""The app's commands, a module for each feature. Importing one puts its commands in the table."""

# The order is that of the help screen and the footer.
# isort: off
from lotus_tui.tui.features import (
    editing,
    navigating,
    grouping,
    simulating,
    executing,
    probabilities,
)
from lotus_tui.tui.features import charting, browsing
from lotus_tui.tui.features import logs, operations
from lotus_tui.tui.features import components, project_files, findings, copying
from lotus_tui.tui.features import customising, general

__all__ = [
    "browsing",
    "charting",
    "components",
    "copying",
    "customising",
    "editing",
    "executing",
    "findings",
    "general",
    "grouping",
    "logs",
    "navigating",
    "operations",
    "probabilities",
    "project_files",
    "simulating",
]
