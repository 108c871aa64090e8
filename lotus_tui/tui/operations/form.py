"""An operation's parameters as fields of a form, and the fields back as the words of a command."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lotus_tui.model.errors import InputError
from lotus_tui.model.machine import Machine
from lotus_tui.model.program import Process
from lotus_tui.model.project import Model
from lotus_tui.plugins.parameters import Parameter
from lotus_tui.plugins.registry import Operation
from lotus_tui.tui.shell.fields import NO_YES, Field
from lotus_tui.tui.shell.workbench import Workbench

_TICKING = "The ticked models are used."


class OperationForm:
    def __init__(self, bench: Workbench, operation: Operation) -> None:
        self._operation = operation
        models = bench.document.project.entries if operation.takes == "several" else ()
        self._ticks = [
            Field(each.name, NO_YES[_is_ticked(bench, operation, each)], NO_YES, _TICKING)
            for each in models
        ]
        self._parameters = [_field(parameter) for parameter in operation.parameters]
        self._output = Field(
            "write to", help="A file for the result; its extension picks the format."
        )
        outputs = [self._output] if operation.writes and not operation.key else []
        self.fields = [*self._ticks, *self._parameters, *outputs]

    def words(self) -> list[str]:
        operation, output = self._operation, self._output.value.strip()
        picked = [f"--model={tick.name}" for tick in self._ticks if tick.value == "yes"]
        if self._ticks and (len(picked) != 2 if operation.pair else not picked):
            raise InputError("tick two models" if operation.pair else "tick the models to use")
        written = [f"--output={output}"] if output else []
        return [*picked, *written, *_words(operation.parameters, self._parameters)]


def _is_ticked(bench: Workbench, operation: Operation, entry: Model | Process) -> bool:
    """For a pair, the model on show and the one before it.

    Otherwise the parts of the composition on show, to renew it, or all that have no parts.
    """
    if operation.pair:
        entries = bench.document.project.entries
        shown = max(1, entries.index(bench.document.entry or entry))
        return entry in entries[shown - 1 : shown + 1]
    if parts := bench.machines.machine.parts if not bench.machines.is_source else ():
        return any(part.name == entry.name for part in parts)
    if isinstance(entry, Process):
        return not entry.is_composite
    return isinstance(entry, Machine) and bool(entry.state_count) and not entry.parts


def _field(parameter: Parameter) -> Field:
    name = parameter.flag.lstrip("-")
    if parameter.type is bool:
        return Field(name, "no", NO_YES, parameter.help)
    default = "" if parameter.default in (None, ()) else str(parameter.default)
    choices = () if parameter.repeats else parameter.choices
    advice = f" One of: {', '.join(choices)}." if choices else ""
    if choices and not default:
        choices = choices if parameter.required else ("", *choices)
        default = choices[0]
    advice += " Separate several with a semicolon." if parameter.repeats else ""
    return Field(name, default, choices, parameter.help + advice)


def _words(parameters: Sequence[Parameter], fields: Sequence[Field]) -> list[str]:
    options, arguments = [], []
    for parameter, field in zip(parameters, fields, strict=True):
        for value in _values(parameter, field):
            if parameter.positional:
                arguments.append(value)
            else:
                options.append(
                    parameter.flag
                    if parameter.type is bool
                    else f"--{parameter.flag.lstrip('-')}={value}"
                )
    return [*options, "--", *arguments]


def _values(parameter: Parameter, field: Field) -> Iterator[str]:
    if parameter.type is not bool or field.value == "yes":
        values = field.value.split(";") if parameter.repeats else [field.value]
        yield from filter(None, map(str.strip, values))
