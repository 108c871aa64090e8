"""Importing this module registers every command."""

from importlib import import_module

# The footer and the help screen list commands in the order in which they are registered.
_FIRST = """
    machine.edit debugger.simulate debugger.execute machine.navigate machine.composites
    probabilities.commands logs.commands source.commands project.components machine.fsp_commands
    chart.commands chart.traces project.open project.reload project.save debugger.findings
    general.clipboard testing.commands general.preferences general.commands
"""

for _name in _FIRST.split():
    import_module(f"lotus_tui.tui.{_name}")
