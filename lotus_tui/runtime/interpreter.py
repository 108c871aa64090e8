"""Compiles guards and actions to closures that read and change a `Scope`."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial

from lotus_tui.model.errors import InputError, LotusError, suggestion
from lotus_tui.model.grammar import Node
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Machine
from lotus_tui.model.project import Value
from lotus_tui.runtime.syntax import guard_tree, statement_trees, subtrees
from lotus_tui.runtime.values import (
    BINARY,
    BOOLEANS,
    UNARY,
    ExecutionError,
    brief,
    limited_string,
    parse_name,
    parse_value,
    printed,
)

_TEXTS_KEPT = 20_000


def _no_input(prompt: str) -> str:
    raise InputError(f"there is no input for {prompt}")


@dataclass(slots=True)
class Scope:
    """Effects are gathered here and never touch `before`, so a failure has nothing to undo."""

    before: Mapping[str, Value]
    read: Callable[[str], str] = _no_input
    changes: dict[str, Value] = field(default_factory=dict)
    lines: list[str] = field(default_factory=list)

    def value_of(self, name: str) -> Value:
        if name in self.changes:
            return self.changes[name]
        if name in self.before:
            return self.before[name]
        hint = suggestion(name, self.before)
        close = f"; {hint}" if hint.endswith("?") else ""
        raise ExecutionError(f"{brief(name)} is not defined{close}")


Expression = Callable[[Scope], Value]
Statement = Callable[[Scope], None]


@dataclass(frozen=True)
class Code:
    """A guard or an action. One that cannot be read raises its fault when it is run."""

    run: Callable[[Scope], object]
    used: tuple[str, ...] = ()
    assigned: tuple[str, ...] = ()
    prompts: tuple[str, ...] = ()
    statements: tuple[Code, ...] = ()
    """Those of an action, each on its own."""
    is_readable: bool = True


@lru_cache(_TEXTS_KEPT)
def guard_code(guard: str) -> Code:
    if not guard.strip():
        return Code(lambda _: True)
    compiler = _Compiler(in_guard=True)
    try:
        return compiler.code(compiler.expression(subtrees(guard_tree(guard))[0]))
    except LotusError as fault:
        return _unreadable("guard", fault)


@lru_cache(_TEXTS_KEPT)
def action_code(action: str) -> Code:
    try:
        return in_sequence([_statement_code(tree) for tree in statement_trees(action)])
    except LotusError as fault:
        return _unreadable("action", fault)


def _statement_code(tree: Node) -> Code:
    compiler = _Compiler(in_guard=False)
    return compiler.code(compiler.statement(tree))


def in_sequence(statements: Sequence[Code]) -> Code:
    def run(scope: Scope) -> None:
        for statement in statements:
            statement.run(scope)

    return Code(
        run,
        tuple(dict.fromkeys(name for each in statements for name in each.used)),
        tuple(dict.fromkeys(name for each in statements for name in each.assigned)),
        tuple(prompt for each in statements for prompt in each.prompts),
        tuple(statements),
    )


def codes_of(machine: Machine, job: Job) -> Iterator[Code]:
    yield from map(guard_code, job.each(machine.guards.used()))
    yield from map(action_code, job.each(machine.actions.used()))


def names_used(machine: Machine, job: Job) -> list[str]:
    """The variables whose values the guards and actions need."""
    return list(dict.fromkeys(name for code in codes_of(machine, job) for name in code.used))


def transition_name(machine: Machine, transition: int) -> str:
    step = machine.transitions[transition]
    guard = f"[{brief(step.guard)}]" if step.guard.strip() else ""
    label = " ".join(filter(None, (guard, brief(step.action)))) or "the transition"
    return f"{label} from {machine.names[step.source]} to {machine.names[step.target]}"


def _unreadable(what: str, fault: LotusError) -> Code:
    kind, message = type(fault), f"the {what} cannot be read: {fault.message}"

    def fail(_: Scope) -> None:
        raise kind(message)

    return Code(fail, is_readable=False)


class _Compiler:
    def __init__(self, in_guard: bool) -> None:
        self._in_guard = in_guard
        self._used: dict[str, None] = {}
        self._assigned: dict[str, None] = {}
        self._prompts: list[str] = []
        self._prompt = ""

    def code(self, run: Callable[[Scope], object]) -> Code:
        return Code(run, tuple(self._used), tuple(self._assigned), tuple(self._prompts))

    def statement(self, node: Node) -> Statement:
        self._prompt = "a value"
        if node.data == "command":
            return self._command(subtrees(node)[0])
        first, second = map(str, node.children[:2])
        if node.data == "step":
            symbol, name = (first, second) if first in UNARY else (second, first)
            old, step = self._variable(name), UNARY[symbol]
            return self._assignment(name, lambda scope: step(old(scope)))
        self._prompt = first
        if second == "=":
            return self._assignment(first, self.expression(subtrees(node)[0]))
        old, apply = self._variable(first), BINARY[second[0]]
        operand = self.expression(subtrees(node)[0])
        return self._assignment(first, lambda scope: apply(old(scope), operand(scope)))

    def expression(self, node: Node) -> Expression:
        match node.data:
            case "number" | "string" | "name":
                return self._atom(str(node.children[0]), is_name=node.data == "name")
            case "brackets":
                return self.expression(subtrees(node)[0])
            case "call":
                return self._call(node)
            case "unary":
                apply, operand = UNARY[str(node.children[0])], self.expression(subtrees(node)[0])
                return lambda scope: apply(operand(scope))
            case "expression":
                test, then, otherwise = self._lazy_operands(node)
                return lambda scope: then(scope) if test(scope) else otherwise(scope)
            case "either" | "both":
                return partial(_short_circuit, self._lazy_operands(node), node.data == "either")
        return self._chain(node)

    def _atom(self, text: str, is_name: bool) -> Expression:
        if is_name and text not in BOOLEANS:
            return self._variable(text)
        value = parse_value(text)
        return lambda _: value

    def _variable(self, text: str) -> Expression:
        name = parse_name(text)
        self._used[name] = None
        return lambda scope: scope.value_of(name)

    def _assignment(self, text: str, value: Expression) -> Statement:
        name = parse_name(text)
        self._assigned[name] = None

        def assign(scope: Scope) -> None:
            scope.changes[name] = value(scope)

        return assign

    def _chain(self, node: Node) -> Expression:
        symbols = [str(symbol) for symbol in node.children[1::2]]
        if "=" in symbols and not self._in_guard:
            raise InputError("a statement has one =; write == to compare, or ; between two")
        first, *others = map(self.expression, subtrees(node))
        links = [(BINARY[symbol], other) for symbol, other in zip(symbols, others, strict=True)]

        def chain(scope: Scope) -> Value:
            value = first(scope)
            for apply, operand in links:
                value = apply(value, operand(scope))
            return value

        return chain

    def _lazy_operands(self, node: Node) -> list[Expression]:
        """Only the first is sure to run, and what an action reads must be known beforehand."""
        first, *others = subtrees(node)
        operands = [self.expression(first)]
        prompts = len(self._prompts)
        operands += map(self.expression, others)
        if len(self._prompts) > prompts:
            raise InputError("read() cannot follow &&, || or ?; read into a variable first")
        return operands

    def _command(self, call: Node) -> Statement:
        arguments = subtrees(call)
        if call.children[0] == "print":
            return partial(_print, [self.expression(argument) for argument in arguments])
        if not arguments:
            return partial(_discard, self._input())
        if [argument.data for argument in arguments] != ["name"]:
            raise InputError("read takes the name of one variable, as in read(x)")
        self._prompt = str(arguments[0].children[0])
        return self._assignment(self._prompt, self._input())

    def _call(self, call: Node) -> Expression:
        function = str(call.children[0])
        if self._in_guard:
            raise InputError(f"a guard cannot call {brief(function)}()")
        if function != "read" or subtrees(call):
            raise InputError(f"{brief(function)}(...) gives no value; only read() does")
        return self._input()

    def _input(self) -> Expression:
        prompt = self._prompt
        self._prompts.append(prompt)
        return lambda scope: parse_value(scope.read(prompt))


def _short_circuit(operands: list[Expression], decisive: bool, scope: Scope) -> Value:
    for operand in operands:
        value = operand(scope)
        if bool(value) is decisive:
            break
    return value


def _print(arguments: list[Expression], scope: Scope) -> None:
    text = " ".join(printed(argument(scope)) for argument in arguments)
    scope.lines += limited_string(text).split("\n")


def _discard(value: Expression, scope: Scope) -> None:
    value(scope)
