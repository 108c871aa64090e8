"""From a text to its definitions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from lotus_tui.languages.fsp import syntax
from lotus_tui.languages.fsp.grammar import FORMULA, PROGRAM, RESERVED
from lotus_tui.languages.fsp.listing import without_headings
from lotus_tui.languages.fsp.mistakes import explained
from lotus_tui.languages.fsp.place import Text
from lotus_tui.languages.fsp.terms import Terms, subtrees
from lotus_tui.model.errors import InputError
from lotus_tui.model.grammar import Node, part_of, tokens_of
from lotus_tui.model.job import Job
from lotus_tui.model.machine import TAU

_BODIES = ("reference", "choice", "conditional", "sequence", "bracketed")
_UNSUPPORTED = {
    "constraint": "a constraint cannot be used as a process here; write it as a process",
    "imported": "an imported process cannot be used here; convert its file to FSP and paste it in",
}


def parse_definitions(source: Text, job: Job) -> syntax.Definitions:
    text, listed = without_headings(source.text)
    reader = _Reader(Terms(source, RESERVED) if listed else Terms(source), listed)
    for node in subtrees(_tree(_Blanked(text, source), job)):
        job.tick()
        with reader.terms.place(node).blamed():
            reader.define(node)
    return reader.definitions


def _tree(source: _Blanked, job: Job) -> Node:
    try:
        return PROGRAM.parse(source, job)
    except InputError as fault:
        raise explained(source, fault) from None


def parse_claim(source: Text) -> syntax.Claim:
    return Terms(source, frozenset({TAU})).claim(FORMULA.parse(source))


@dataclass(frozen=True)
class _Blanked:
    """A text whose errors show the lines of its original."""

    text: str
    original: Text

    def error(self, message: str, line: int, column: int) -> InputError:
        return self.original.error(message, line, column)


class _Reader:
    def __init__(self, terms: Terms, listed: Mapping[int, str]) -> None:
        self.terms = terms
        self.definitions = syntax.Definitions()
        self._listed = listed
        self._lines: dict[tuple[str, str], int] = {}

    def define(self, node: Node) -> None:
        terms, found, inner = self.terms, self.definitions, subtrees(node)
        match node.data:
            case "constant":
                name = self._new_name(node, "constant")
                found.constants[name.text] = name, terms.expression(inner[0])
            case "range":
                found.ranges[self._new_name(node, "range").text] = terms.span(node)
            case "named_set":
                found.sets[self._new_name(node, "set").text] = terms.label(inner[0])
            case "assertion":
                name = self._new_name(node, "assertion")
                claim = terms.claim(inner[-1])
                found.asserts[name.text] = syntax.Assert(name, self._parameters(node), claim)
            case "fluent":
                found.fluents.append(self._fluent(*inner))
            case "progress":
                found.progress.append(self._progress(*inner))
            case "process" | "composite" | "constraint" | "imported":
                process = self._process(node, self._new_name(node, "process"))
                found.processes[process.name.text] = process

    def _new_name(self, node: Node, kind: str) -> syntax.Name:
        name = self.terms.name(tokens_of(node, "UPPER")[0])
        name = syntax.Name(self._listed.get(name.place.offset, name.text), name.place)
        if line := self._lines.get((kind, name.text)):
            raise name.place.error(f"the {kind} {name.text} is already defined, on line {line}")
        self._lines[kind, name.text] = name.place.line
        return name

    def _fluent(self, head: Node, on: Node, off: Node, *initially: Node) -> syntax.FluentFamily:
        terms = self.terms
        value = terms.expression(initially[0]) if initially else 0
        return syntax.FluentFamily(terms.reference(head), terms.label(on), terms.label(off), value)

    def _progress(self, head: Node, *sets: Node) -> syntax.ProgressFamily:
        *given, actions = map(self.terms.label, sets)
        return syntax.ProgressFamily(self.terms.reference(head), next(iter(given), None), actions)

    def _process(
        self, node: Node, name: syntax.Name
    ) -> syntax.Primitive | syntax.Composite | syntax.Unsupported:
        if node.data in _UNSUPPORTED:
            return syntax.Unsupported(name, _UNSUPPORTED[node.data])
        modifiers = frozenset(map(str, tokens_of(part_of(node, "modifiers"))))
        parameters = self._parameters(node)
        hiding = self._selection(part_of(node, "hiding"))
        if node.data == "composite":
            body = next(n for n in subtrees(node) if n.data not in ("modifiers", "parameters"))
            priority = self._selection(part_of(node, "priority"))
            parts = self._parts(body)
            return syntax.Composite(name, modifiers, parameters, parts, priority, hiding)
        extension = self._selection(part_of(node, "extension"))
        return syntax.Primitive(
            name,
            modifiers,
            parameters,
            self._locals(node, name),
            extension.labels if extension else None,
            self._pairs(part_of(part_of(node, "relabelling"), "pairs")),
            hiding,
            is_listing=name.place.offset in self._listed,
        )

    def _parameters(self, node: Node) -> syntax.Parameters:
        parameters = part_of(node, "parameters")
        return tuple(
            (self.terms.name(each).text, self.terms.expression(subtrees(each)[0]))
            for each in (subtrees(parameters) if parameters else ())
        )

    def _selection(self, node: Node | None) -> syntax.Selection | None:
        if node is None:
            return None
        return syntax.Selection(str(node.children[0]), self.terms.set(node.children[1]))

    def _locals(self, node: Node, name: syntax.Name) -> tuple[syntax.Local, ...]:
        own = next(each for each in subtrees(node) if each.data in _BODIES)
        others = (subtrees(each) for each in subtrees(node) if each.data == "local")
        return (
            syntax.Local(_plain_reference(name), self._body(own)),
            *(syntax.Local(self.terms.reference(head), self._body(body)) for head, body in others),
        )

    def _body(self, node: Node) -> syntax.Body:
        terms, inner = self.terms, subtrees(node)
        match node.data:
            case "reference":
                return terms.reference(node)
            case "choice":
                return syntax.Choice(tuple(map(self._branch, inner)))
            case "sequence":
                return syntax.Succession(terms.call(node), self._body(inner[-1]))
            case "conditional":
                stop = _plain_reference(syntax.Name("STOP", terms.place(node)))
                then, otherwise, *_ = *map(self._body, inner[1:]), stop
                return syntax.Conditional(terms.expression(inner[0]), then, otherwise)
        return self._body(inner[0])

    def _branch(self, node: Node) -> syntax.Branch:
        guard = part_of(node, "guard")
        *prefixes, then = subtrees(node)[1 if guard else 0 :]
        condition = self.terms.expression(subtrees(guard)[0]) if guard else None
        return syntax.Branch(condition, tuple(map(self.terms.label, prefixes)), self._body(then))

    def _pairs(self, node: Node | None) -> syntax.Pairs:
        return tuple(map(self._pair, subtrees(node))) if node else ()

    def _pair(self, node: Node) -> syntax.Pair | syntax.PairsForAll:
        left, right = subtrees(node)
        if node.data == "pair":
            return syntax.Pair(self.terms.label(left), self.terms.label(right))
        return syntax.PairsForAll(self.terms.label(left), self._pairs(right))

    def _parts(self, node: Node) -> syntax.Parts:
        terms, inner = self.terms, subtrees(node)
        match node.data:
            case "instance":
                return terms.call(node)
            case "labelled":
                is_shared = node.children[1] == "::"
                return syntax.Labelled(terms.label(inner[0]), is_shared, self._parts(inner[1]))
            case "relabelled":
                pairs = self._pairs(part_of(inner[1], "pairs"))
                return syntax.Relabelled(self._parts(inner[0]), pairs)
            case "parts_for_all":
                return syntax.PartsForAll(terms.label(inner[0]), self._parts(inner[1]))
            case "parts_if":
                then, otherwise, *_ = *map(self._parts, inner[1:]), syntax.Parallel(())
                return syntax.PartsIf(terms.expression(inner[0]), then, otherwise)
        return syntax.Parallel(tuple(map(self._parts, inner)))


def _plain_reference(name: syntax.Name) -> syntax.Reference:
    return syntax.Reference(name, syntax.Label((), name.place))
