"""`FspProgram`: an FSP text whose processes are compiled when they are asked for."""

from __future__ import annotations

from lotus_tui.languages.fsp import syntax
from lotus_tui.languages.fsp.compiler import Cache, Compiler
from lotus_tui.languages.fsp.evaluation import Evaluator
from lotus_tui.languages.fsp.parser import parse_claim, parse_definitions
from lotus_tui.languages.fsp.properties import Claims
from lotus_tui.languages.fsp.syntax import Text
from lotus_tui.model.errors import (
    CancelledError,
    InputError,
    LotusError,
    Span,
    suggestion,
)
from lotus_tui.model.job import Job
from lotus_tui.model.logic import Assertion, Formula, Progress
from lotus_tui.model.machine import Machine
from lotus_tui.model.program import Process, Program, System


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


class FspProgram(Program):
    def __init__(self, source: Text, job: Job) -> None:
        self.text = source.text
        self.fault = None
        self._cache = Cache()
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

    def machine(self, name: str, job: Job) -> Machine:
        call = self._call(name)
        with syntax.errors_at(call.name.span):
            return self._compiler(job).machine(call, {})

    def system(self, name: str, job: Job) -> System | None:
        call, definition = self._call(name), self._definitions.processes[name]
        if not isinstance(definition, syntax.Composite) or definition.modifiers - {"compose"}:
            return None
        with syntax.errors_at(call.name.span):
            return self._compiler(job).system(call)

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
