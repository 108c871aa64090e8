"""Generated tests in the app: their table, replaying one, and exporting them all."""

from __future__ import annotations

from dataclasses import replace

from lotus_tui.plugins import invocation
from lotus_tui.plugins.parameters import Parameter
from lotus_tui.plugins.results import Result
from lotus_tui.tui.chart.commands import to_machine
from lotus_tui.tui.debugger.simulate import replay
from lotus_tui.tui.dialogs.file_picker import file_to_write, write_with
from lotus_tui.tui.machine import needs
from lotus_tui.tui.operations.commands import PRESENTERS, ask_and_perform
from lotus_tui.tui.shell.commands import command
from lotus_tui.tui.shell.workbench import Workbench

MODE = "tests"
_FILES = {
    ".csv": "one test on each line",
    ".json": "JSON",
    ".md": "Markdown tables",
    ".py": "a pytest file to fill in",
}


@command("tests", "Generate test cases, and say what they cover", "ctrl+t", needs.model)
async def generate(bench: Workbench) -> None:
    from lotus_tui.scenarios.hmsc import is_endless

    # The form cannot bound a chart's loops, so such a chart is made a machine first.
    if bench.charts.exists and is_endless(bench.charts.linked):
        await to_machine(bench)
        await bench.prepare()
    tests = invocation.find_operation("tests")
    await ask_and_perform(
        replace(tests, parameters=tuple(map(_unaliased, tests.parameters))), bench
    )


def _unaliased(parameter: Parameter) -> Parameter:
    """`all-states` is only another name for `states`."""
    choices = dict.fromkeys(choice.removeprefix("all-") for choice in parameter.choices)
    return replace(parameter, choices=tuple(choices))


def _present(bench: Workbench, result: Result) -> bool:
    view = bench.machines
    if not any(each.run and each.run.machine is view.machine for each in result.findings):
        return False
    view.suite.show(result)
    view.simulation, view.as_table, view.queries.is_shown = None, False, False
    bench.console.add([finding for finding in result.findings if not finding.run])
    bench.focus = view.suite
    return True


PRESENTERS["tests"] = _present


@command("replay-test", "Step through the test", "enter", modes=MODE, hint="replay")
def replay_test(bench: Workbench) -> None:
    if run := bench.machines.suite.run:
        replay(bench, run)


@command("export-tests", "Export the tests", "w E", modes=MODE, hint="export")
async def export_tests(bench: Workbench) -> None:
    view = bench.machines
    path = await file_to_write(bench, "Export the tests", _FILES, f"test_{view.machine.name}")
    await write_with(bench, path, lambda _: view.suite.result.files)


@command("close-tests", "Close the table", "escape", modes=MODE, hint="close")
def close_tests(bench: Workbench) -> None:
    bench.machines.suite.show(Result())
    bench.focus = None
