"""Evaluates FSP expressions, and expands labels into actions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from threading import get_ident
from typing import TypeAlias

from lotus_tui.languages.fsp import syntax
from lotus_tui.languages.fsp.arithmetic import Function, Scope, Value, arithmetic, speller
from lotus_tui.model.errors import InputError, LimitError, LotusError, Span, suggestion

_Row: TypeAlias = tuple[str, Scope]

MAX_VALUES = 1_000_000
_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,9}")
_FEW = 100


class Evaluator:
    """Knows a program's constants, ranges and sets, working each out when it is first used."""

    def __init__(self, definitions: syntax.Definitions) -> None:
        self._definitions = definitions
        self._constants: dict[str, Value] = {}
        self._ranges: dict[str, range] = {}
        self._sets: dict[str, list[str]] = {}
        self._functions: dict[int, tuple[syntax.Expression, Function]] = {}
        """By identity. The expression is kept, so that no other takes its place in memory."""
        self._unfinished: set[tuple[int, str, str]] = set()

    def faults_of_declarations(self) -> list[LotusError]:
        faults: list[LotusError] = []
        for name, _ in self._definitions.constants.values():
            with syntax.gathering(faults), syntax.errors_at(name.span):
                self.value(name, {})
        for bounds in self._definitions.ranges.values():
            with syntax.gathering(faults), syntax.errors_at(bounds.span):
                self._bounds(bounds, {})
        return faults

    def value(self, expression: syntax.Expression, scope: Scope) -> Value:
        if id(expression) not in self._functions:
            self._functions[id(expression)] = expression, self.function_of(expression)
        return self._functions[id(expression)][1](scope)

    def function_of(self, expression: syntax.Expression) -> Function:
        """The expression as a closure, for what is evaluated in many scopes."""
        if isinstance(expression, int):
            return lambda _scope: expression
        if isinstance(expression, syntax.Name):
            return self._variable(expression)
        if isinstance(expression, syntax.Arithmetic):
            left = 0 if expression.left is None else expression.left
            return arithmetic(expression, *map(self.function_of, (left, expression.right)))
        return partial(self._of_set, expression)

    def folded(self, expression: syntax.Expression, parameters: Scope) -> syntax.Expression:
        """With numbers for its constants and parameters. An error waits until it is evaluated."""
        if isinstance(expression, syntax.Arithmetic):
            left = expression.left and self.folded(expression.left, parameters)
            return expression._replace(left=left, right=self.folded(expression.right, parameters))
        if isinstance(expression, syntax.Name) and expression.text[0].isupper():
            with suppress(InputError):
                if type(value := self.value(expression, parameters)) is int:
                    return value
        return expression

    def _variable(self, name: syntax.Name) -> Function:
        text, constants = name.text, self._constants

        def value(scope: Scope) -> Value:
            if text in scope:
                return scope[text]
            return constants[text] if text in constants else self._constant(name, scope)

        return value

    def _of_set(self, expression: syntax.Size | syntax.Member, scope: Scope) -> Value:
        labels = self.labels(expression.labels, scope)
        if isinstance(expression, syntax.Size):
            return len(labels)
        position = self.value(expression.position, scope)
        if isinstance(position, str) or not 0 <= position < len(labels):
            raise InputError.at(
                expression.labels.span,
                f"this set has no member {position}; it has {len(labels)}, counted from 0",
            )
        return _as_value(labels[position])

    def speller_of(
        self, parts: Sequence[syntax.Part], parameters: Scope, *, prefers_values: bool = False
    ) -> Callable[[Scope], str] | None:
        """A closure that spells the label, if it is always one and binds no variable.

        With `prefers_values`, a parameter or constant wins over a range or set of its name.
        """
        found, words, functions = self._definitions, [], []
        for part in parts:
            if isinstance(part, str):
                words.append(part)
                continue
            if not isinstance(part, syntax.Index) or part.variable:
                return None
            domain = part.domain
            if isinstance(domain, syntax.Range | syntax.Braces) or (
                isinstance(domain, syntax.Name)
                and not (
                    prefers_values and (domain.text in parameters or domain.text in found.constants)
                )
                and (domain.text in found.ranges or domain.text in found.sets)
            ):
                return None
            index = self.folded(domain, parameters)
            words.append(str(index) if isinstance(index, int) else "%s")
            functions += [] if isinstance(index, int) else [self.function_of(index)]
        return speller(".".join(words), functions)

    def holds(self, condition: syntax.Expression, scope: Scope) -> bool:
        return self.value(condition, scope) != 0

    def decided(self, body: syntax.Body, scope: Scope) -> syntax.Body:
        """The branch of nested `if`s that their conditions select."""
        while isinstance(body, syntax.Conditional):
            body = body.then if self.holds(body.condition, scope) else body.otherwise
        return body

    def _constant(self, name: syntax.Name, scope: Scope) -> Value:
        if name.text not in self._constants:
            if name.text not in self._definitions.constants:
                raise InputError.at(name.span, self._no_value(name.text, scope))
            _, expression = self._definitions.constants[name.text]
            with self._working_out("constant", name):
                self._constants[name.text] = self.value(expression, {})
        return self._constants[name.text]

    @contextmanager
    def _working_out(self, kind: str, name: syntax.Name) -> Iterator[None]:
        # The thread is part of the key because several may compile one program at once.
        key = get_ident(), kind, name.text
        if key in self._unfinished:
            raise InputError.at(name.span, f"the {kind} {name.text} is defined in terms of itself")
        self._unfinished.add(key)
        try:
            yield
        finally:
            self._unfinished.discard(key)

    def _no_value(self, name: str, scope: Scope) -> str:
        found = self._definitions
        if name in found.ranges or name in found.sets:
            return f"{name} stands for several values, but one is needed here"
        if not name[0].isupper():
            variables = [each for each in scope if not each[0].isupper()]
            advice = _advice(name, [*variables, *found.constants])
            return f"there is no variable {name} here (a label is written '{name}){advice}"
        known = [*scope, *found.constants, *found.ranges, *found.sets]
        return f"there is no constant, range or set {name}{_advice(name, known)}"

    def arguments(self, parameters: syntax.Parameters, call: syntax.Call, scope: Scope) -> Scope:
        """The scope inside what `call` names."""
        if not call.arguments:
            defaults: dict[str, Value] = {}
            for name, default in parameters:
                constants = self._definitions.constants
                earlier = {each: value for each, value in defaults.items() if each not in constants}
                defaults[name] = self.value(default, earlier)
            return defaults
        if len(call.arguments) != len(parameters):
            names = ", ".join(name for name, _ in parameters)
            wanted = f"the parameters {names}; give all or none" if names else "no parameters"
            raise InputError.at(call.name.span, f"{call.name.text} has {wanted}")
        given = zip(parameters, call.arguments, strict=True)
        return {name: self.value(argument, scope) for (name, _), argument in given}

    def labels(self, label: syntax.Label, scope: Scope) -> list[str]:
        """Distinct, in the order written."""
        return list(dict.fromkeys(text for text, _ in self.expand(label, scope)))

    def expand(self, label: syntax.Label, scope: Scope) -> Iterable[_Row]:
        """Each action that `label` stands for, with the variables bound on the way to it.

        They are made as they are asked for, so that a caller can stop at a limit of its own.
        """
        if len(label.parts) == 1 and isinstance(word := label.parts[0], str):
            return [(word, scope)]
        rows: Iterable[_Row] = [("", scope)]
        for position in range(len(label.parts)):
            rows = self._extended(rows, label, position, scope)
        return rows

    def _extended(
        self, rows: Iterable[_Row], label: syntax.Label, position: int, scope: Scope
    ) -> Iterator[_Row]:
        part, dot, count = label.parts[position], "." if position else "", 0
        variable = part.variable if isinstance(part, syntax.Index) else None
        for text, bound in rows:
            values = self._values(part, bound)
            if count <= _FEW < count + len(values):
                _check_count(self.multiply_ranges(label.parts, scope), label)
            _check_count(count := count + len(values), label)
            start, is_range = text + dot, isinstance(values, range)
            for value in values:
                if variable:
                    yield (
                        f"{start}{value}",
                        {**bound, variable: value if is_range else _as_value(value)},
                    )
                else:
                    yield f"{start}{value}", bound

    def multiply_ranges(self, parts: Sequence[syntax.Part], scope: Scope) -> int:
        """The product of the sizes of `parts`, with each variable at its first value."""
        count = 1
        for part in parts:
            values = self._values(part, scope)
            if not values:
                return 0
            count *= len(values)
            if isinstance(part, syntax.Index) and part.variable:
                scope = {**scope, part.variable: _as_value(values[0])}
        return count

    def _values(self, part: syntax.Part, scope: Scope) -> Sequence[Value]:
        if isinstance(part, str):
            return (part,)
        if isinstance(part, syntax.Index):
            return self._domain(part.domain, scope)
        if isinstance(part, syntax.Name):
            return self._set(part, scope)
        if isinstance(part, syntax.Braces):
            return self._members(part, scope)
        removed = set(self.labels(part.removed, scope))
        return [each for each in self.labels(part.kept, scope) if each not in removed]

    def _members(self, braces: syntax.Braces, scope: Scope) -> list[str]:
        members: dict[str, None] = {}
        for label in braces.members:
            members.update(dict.fromkeys(self.labels(label, scope)))
            _check_count(len(members), label)
        return list(members)

    def _domain(
        self, domain: syntax.Expression | syntax.Range | syntax.Braces, scope: Scope
    ) -> Sequence[Value]:
        if isinstance(domain, syntax.Name):
            if self._names_several(domain, scope):
                is_range = domain.text in self._definitions.ranges
                return self._range(domain) if is_range else self._set(domain, {})
        elif isinstance(domain, syntax.Range):
            return _not_empty(self._bounds(domain, scope), domain.span)
        elif isinstance(domain, syntax.Braces):
            return self._members(domain, scope)
        return (self.value(domain, scope),)

    def _names_several(self, name: syntax.Name, scope: Scope) -> bool:
        """A range or set hides a constant or parameter of its name, once it has been declared."""
        found = self._definitions
        declared = found.ranges.get(name.text) or found.sets.get(name.text)
        if declared is None:
            return False
        is_also_value = name.text in scope or name.text in found.constants
        return not is_also_value or syntax.start_of(declared.span) < syntax.start_of(name.span)

    def _range(self, name: syntax.Name) -> range:
        if name.text not in self._ranges:
            self._ranges[name.text] = self._bounds(self._definitions.ranges[name.text], {})
        return _not_empty(self._ranges[name.text], name.span)

    def _bounds(self, bounds: syntax.Range, scope: Scope) -> range:
        low, high = self.value(bounds.low, scope), self.value(bounds.high, scope)
        if isinstance(low, str) or isinstance(high, str):
            raise InputError.at(bounds.span, f"a range runs between numbers, not {low}..{high}")
        return range(low, high + 1)

    def _set(self, name: syntax.Name, scope: Scope) -> Sequence[Value]:
        if name.text in scope and name.text not in self._definitions.sets:
            return (scope[name.text],)
        if name.text not in self._sets:
            if name.text not in self._definitions.sets:
                raise InputError.at(
                    name.span,
                    f"there is no set {name.text}, and an action starts with a lower-case letter"
                    + _advice(name.text, list(self._definitions.sets)),
                )
            with self._working_out("set", name):
                self._sets[name.text] = self.labels(self._definitions.sets[name.text], {})
        return self._sets[name.text]


def _advice(name: str, known: Sequence[str]) -> str:
    return f"; {suggestion(name, known)}" if known else ""


def _check_count(count: int, label: syntax.Label) -> None:
    if count > MAX_VALUES:
        raise LimitError.at(
            label.span,
            f"this stands for more than {MAX_VALUES:,} values, which is the limit; "
            "use smaller ranges",
        )


def _not_empty(values: range, span: Span) -> range:
    if not values:
        raise InputError.at(span, f"the range {values.start}..{values.stop - 1} is empty")
    return values


def _as_value(value: Value) -> Value:
    return int(value) if isinstance(value, str) and _NUMBER.fullmatch(value) else value
