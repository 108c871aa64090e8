"""`FspProgram`: an FSP text whose processes are compiled when they are asked for."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from contextlib import suppress

from lotus_tui.languages.fsp import syntax
from lotus_tui.languages.fsp.compiler import Cache, Compiler
from lotus_tui.languages.fsp.evaluation import Evaluator
from lotus_tui.languages.fsp.highlighting import highlights
from lotus_tui.languages.fsp.parser import parse_claim, parse_definitions
from lotus_tui.languages.fsp.properties import Claims
from lotus_tui.languages.fsp.syntax import Text
from lotus_tui.model.errors import (
    CancelledError,
    InputError,
    LimitError,
    LotusError,
    Span,
    suggestion,
)
from lotus_tui.model.job import Job
from lotus_tui.model.logic import Assertion, Formula, Progress
from lotus_tui.model.machine import Machine
from lotus_tui.model.program import Process, Program, System
from lotus_tui.model.project import Value

_LARGEST_INSTANCE = 100_000


def parse_program(text: str, file: str = "", job: Job | None = None) -> Program:
    """A text that cannot be read is no error: it gives a program with a fault and no processes."""
    return FspProgram(Text(text, file), job or Job())


def parse_formula(text: str) -> Formula:
    """A formula over the actions of a machine that has no program."""
    nothing = syntax.Definitions()
    return _typed_formula(text, Claims(nothing, Evaluator(nothing), has_program=False))


def _typed_formula(text: str, claims: Claims) -> Formula:
    with syntax.errors_at(Span(None, 1, 1, text.partition("\n")[0].rstrip("\r"))):
        return claims.typed(parse_claim(Text(text)))


def _integer(name: str, value: Value) -> int:
    if isinstance(value, str) or value.denominator != 1 or abs(int(value)) >= 2**31:
        raise InputError(f"{name} is an FSP constant, so it takes a whole number of 32 bits")
    return int(value)


class FspProgram(Program):
    language, extension = "FSP", ".lts"

    def __init__(self, source: Text, job: Job) -> None:
        self.text, self._file = source.text, source.file
        self.fault = None
        self._cache = Cache()
        self._instances: dict[str, tuple[Process, Machine]] = {}
        try:
            self._adopt(parse_definitions(source, job))
        except CancelledError:
            raise
        except LotusError as fault:
            self.fault = InputError.at(fault.span, fault.message)
            self._adopt(syntax.Definitions())

    def _adopt(self, definitions: syntax.Definitions) -> None:
        self._definitions = definitions
        self._evaluator = Evaluator(definitions)
        self._evaluator.check_declarations()
        self.processes = {
            name: Process(name, isinstance(each, syntax.Composite), each.name.span.line or 1, self)
            for name, each in definitions.processes.items()
            if not isinstance(each, syntax.Unsupported)
        }

    @property
    def constants(self) -> Collection[str]:
        return self._definitions.settable.keys()

    def with_constants(self, values: Mapping[str, Value], job: Job) -> Program:
        """The values are written into the text, so that what is shown is what is compiled."""
        places = self._definitions.settable
        text = self.text
        edits = [(place, name) for name in values for place in places[name]]
        for (start, end), name in sorted(edits, reverse=True):
            line_ends = "\n" * text.count("\n", start, end)
            text = f"{text[:start]}{_integer(name, values[name])}{line_ends}{text[end:]}"
        self._warn_of_hidden(values, job)
        program = FspProgram(Text(text, self._file), job)
        if program.fault:
            raise program.fault
        return program

    def _warn_of_hidden(self, names: Collection[str], job: Job) -> None:
        for each in self._definitions.processes.values():
            for name, default in each.parameters if isinstance(each, syntax.Composite) else ():
                if name in names and name in self._definitions.constants and type(default) is int:
                    job.warn(f"{each.name.text} has its own {name}, which stays {default}")

    def edited(self, text: str, file: str) -> Program:
        return parse_program(text, file)

    def highlights(self, line: str) -> list[tuple[int, int, str]]:
        return highlights(line)

    def machine(self, name: str, job: Job) -> Machine:
        if name in self._instances:
            return self._instances[name][1]
        call = self._call(name)
        with syntax.errors_at(call.name.span):
            return self._compiler(job).machine(call, {})

    def system(self, name: str, job: Job) -> System | None:
        if name in self._instances:
            return None
        call, definition = self._call(name), self._definitions.processes[name]
        if not isinstance(definition, syntax.Composite) or definition.modifiers - {"compose"}:
            return None
        with syntax.errors_at(call.name.span):
            return self._compiler(job).system(call)

    def instances(self, name: str, job: Job) -> list[Process]:
        system = self.system(name, job)
        own = [m for m in system.components if m.name not in self.processes] if system else []
        for machine in own:
            defined = self.processes.get(re.split("[(#]", machine.name.rpartition(":")[2])[0])
            process = Process(machine.name, False, defined.line if defined else 1, self)
            self._instances.setdefault(machine.name, (process, machine))
        return [self._instances[machine.name][0] for machine in own]

    def instance(self, name: str) -> Process | None:
        for composite in reversed(list(self.processes)) if re.search("[:(#]", name) else ():
            if name not in self._instances:
                with suppress(InputError, LimitError):
                    self.instances(composite, Job(_LARGEST_INSTANCE))
        return self._instances[name][0] if name in self._instances else None

    def progress(self, job: Job) -> tuple[Progress, ...]:
        return tuple(self._claims().progress())

    def assertions(self, job: Job) -> tuple[Assertion, ...]:
        return tuple(self._claims().assertions())

    def formula(self, text: str) -> Formula:
        return _typed_formula(text, self._claims())

    def _call(self, name: str) -> syntax.Call:
        if self.fault:
            raise self.fault
        if name not in self._definitions.processes:
            raise InputError(f"there is no process {name!r}; {suggestion(name, self.processes)}")
        return syntax.Call(self._definitions.processes[name].name)

    def _compiler(self, job: Job) -> Compiler:
        return Compiler(self._definitions, self._evaluator, self._cache, job)

    def _claims(self) -> Claims:
        if self.fault:
            raise self.fault
        return Claims(self._definitions, self._evaluator)
