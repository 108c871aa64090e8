"""Progress properties, fluents and formulas, with their indices expanded."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from lotus_tui.languages.fsp import syntax
from lotus_tui.languages.fsp.arithmetic import Scope
from lotus_tui.languages.fsp.evaluation import Evaluator
from lotus_tui.model.errors import InputError, LimitError, LotusError, listing, suggestion
from lotus_tui.model.logic import (
    Assertion,
    Fluent,
    Formula,
    Happened,
    Operation,
    Operator,
    Progress,
)

MAX_TERMS = 100_000
MAX_DEPTH = 100

_TRUTH = {"true": True, "false": False}


class Claims:
    """Serves one request.

    In a typed formula `true` and `false` are truth values; to LTSA they are actions. With no
    program, a name is an action even if it starts with an upper-case letter.
    """

    def __init__(
        self,
        definitions: syntax.Definitions,
        evaluator: Evaluator,
        *,
        has_program: bool = True,
    ) -> None:
        self._definitions = definitions
        self._evaluator = evaluator
        self._has_program = has_program
        self._is_typed = False
        self._unfinished: list[str] = []
        self._terms = 0

    def progress(self) -> Iterator[Progress]:
        """A name that is used again gets a number, as in `FAIR#2`, so that each has a verdict."""
        seen = Counter[str]()
        for family in self._definitions.progress:
            span = family.head.name.span
            with syntax.errors_at(span):
                for name, scope in self._members(family.head, {}):
                    seen[name] += 1
                    given = self._actions(family.given, scope) if family.given else None
                    numbered = name if seen[name] == 1 else f"{name}#{seen[name]}"
                    yield Progress(numbered, self._actions(family.actions, scope), given, span)

    def assertion(self, written: syntax.Assert) -> Assertion:
        name = written.name
        self._terms, self._unfinished = 0, []
        with syntax.errors_at(name.span):
            scope = self._evaluator.arguments(written.parameters, syntax.Call(name), {})
            self._unfinished.append(name.text)
            return Assertion(name.text, self.formula(written, scope), written.text, name.span)

    def formula(self, written: syntax.Assert, scope: Scope) -> Formula:
        """With the actions of its `+ {...}` named in a part that is always true."""
        formula = self._formula(written.claim, scope, 1)
        if written.extension is None:
            return formula
        named = Operation("||", (True, Happened(self._actions(written.extension, scope))))
        return Operation("&&", (formula, named))

    def typed(self, claim: syntax.Claim) -> Formula:
        self._is_typed = True
        return self._formula(claim, {}, 0)

    def _members(self, head: syntax.Reference, scope: Scope) -> Iterator[tuple[str, Scope]]:
        for indices, bound in self._evaluator.expand(head.indices, scope):
            yield ".".join(filter(None, (head.name.text, indices))), bound

    def _actions(self, label: syntax.Label, scope: Scope) -> frozenset[str]:
        return frozenset(self._evaluator.labels(label, scope))

    @cached_property
    def _fluents(self) -> dict[str, Fluent | LotusError]:
        """A fault is kept under the fluent's name, to stop only the formulas that use it."""
        fluents: dict[str, Fluent | LotusError] = {}
        for family in self._definitions.fluents:
            name = family.head.name.text
            try:
                for name, scope in self._members(family.head, {}):
                    fluents[name] = self._fluent(family, name, scope, is_new=name not in fluents)
            except (InputError, LimitError) as fault:
                fluents[name] = fluents[family.head.name.text] = fault
        return fluents

    def _fluent(
        self, family: syntax.FluentFamily, name: str, scope: Scope, *, is_new: bool
    ) -> Fluent:
        span = family.head.name.span
        on, off = self._actions(family.on, scope), self._actions(family.off, scope)
        if not is_new:
            raise InputError.at(span, f"the fluent {name} is already defined")
        if both := sorted(on & off):
            raise InputError.at(span, f"{listing(both)} cannot both start and end {name}")
        return Fluent(name, on, off, self._evaluator.holds(family.initially, scope))

    def faults_of_fluents(self) -> list[LotusError]:
        return [each for each in self._fluents.values() if isinstance(each, LotusError)]

    def _formula(self, claim: syntax.Claim, scope: Scope, depth: int) -> Formula:
        self._terms += 1
        if self._terms > MAX_TERMS:
            raise LimitError(f"this formula has more than {MAX_TERMS:,} terms, which is the limit")
        if depth > MAX_DEPTH:
            raise LimitError(f"this formula is more than {MAX_DEPTH} deep, which is the limit")
        match claim:
            case syntax.Label():
                return self._proposition(claim, scope, depth)
            case syntax.Call():
                return self._applied(claim, scope, depth)
            case syntax.Rigid():
                return self._evaluator.holds(claim.condition, scope)
            case syntax.Connective():
                operands = [self._formula(each, scope, depth + 1) for each in claim.operands]
                return Operation(claim.operator, tuple(operands))
            case syntax.Quantified():
                rows = self._evaluator.expand(claim.indices, scope)
                cases = [self._formula(claim.claim, bound, depth + 1) for _, bound in rows]
                return _joined(claim.operator, cases)

    def _applied(self, call: syntax.Call, scope: Scope, depth: int) -> Formula:
        name, asserts = call.name.text, self._definitions.asserts
        if name not in asserts:
            raise InputError.at(
                call.name.span, f"there is no assert {name}; {suggestion(name, asserts)}"
            )
        if name in self._unfinished:
            raise InputError.at(call.name.span, f"the assert {name} is defined in terms of itself")
        inner = self._evaluator.arguments(asserts[name].parameters, call, scope)
        self._unfinished.append(name)
        formula = self._formula(asserts[name].claim, inner, depth + 1)
        self._unfinished.pop()
        return formula

    def _proposition(self, label: syntax.Label, scope: Scope, depth: int) -> Formula:
        head, *rest = label.parts
        if self._is_typed and not self._unfinished and not rest and head in ("true", "false"):
            return head == "true"
        if not self._has_program:
            return Happened(self._actions(_literal(label), scope))
        if isinstance(head, syntax.Name) and head.text not in self._definitions.sets:
            indices = syntax.Label(tuple(rest), label.span)
            return self._named(syntax.Reference(head, indices), scope, depth)
        return Happened(self._actions(label, scope))

    def _named(self, reference: syntax.Reference, scope: Scope, depth: int) -> Formula:
        name, found = reference.name, self._definitions
        if not reference.indices.parts and name.text not in self._fluents:
            if name.text in found.asserts:
                return self._applied(syntax.Call(name), scope, depth)
            if name.text in scope or name.text in found.constants:
                return self._evaluator.holds(name, scope)
            if name.text.lower() in _TRUTH:
                return _TRUTH[name.text.lower()]
        fluents = []
        for member, _ in self._members(reference, scope):
            fluent = self._fluents.get(member) or self._fluents.get(name.text)
            if isinstance(fluent, LotusError):
                raise fluent
            if fluent is None or member not in self._fluents:
                advice = suggestion(member, [*self._fluents, *found.asserts, *found.sets])
                raise InputError.at(name.span, f"there is no fluent or assert {member}; {advice}")
            fluents.append(fluent)
        return _joined("||", fluents)


def _joined(operator: Operator, operands: Sequence[Formula]) -> Formula:
    if len(operands) > 1:
        return Operation(operator, tuple(operands))
    return operands[0] if operands else operator == "&&"


def _literal(label: syntax.Label) -> syntax.Label:
    """With each upper-case name standing for itself rather than for a set."""
    return syntax.Label(tuple(_literal_parts(label.parts)), label.span)


def _literal_parts(parts: Iterable[syntax.Part]) -> Iterator[syntax.Part]:
    for part in parts:
        match part:
            case syntax.Name():
                yield part.text
            case syntax.Braces():
                yield syntax.Braces(tuple(map(_literal, part.members)))
            case syntax.Without():
                yield syntax.Without(_literal(part.kept), _literal(part.removed))
            case _:
                yield part
