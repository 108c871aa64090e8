"""The app's commands, a module for each feature. Importing one puts its commands in the table."""

# The order is that of the help screen and the footer.
# isort: off
from lotus_tui.tui.features import editing, simulating, executing, navigating, grouping
from lotus_tui.tui.features import probabilities, logs, texts, processes, charting, browsing
from lotus_tui.tui.features import operations, components, project_files, reloading, saving
from lotus_tui.tui.features import findings, copying, testing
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
    "processes",
    "project_files",
    "reloading",
    "saving",
    "simulating",
    "testing",
    "texts",
]
