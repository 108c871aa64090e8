"""An FSP text as written, before anything in it is evaluated.

The nodes are named tuples, since this many dataclasses would slow every start.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from lotus_tui.languages.fsp.place import Place
from lotus_tui.model.logic import Operator


class Name(NamedTuple):
    text: str
    place: Place


class Arithmetic(NamedTuple):
    operator: str
    left: Expression | None
    right: Expression
    place: Place


class Member(NamedTuple):
    """`@(S, i)`. A quoted label is the first member of itself."""

    labels: Label
    position: Expression


class Size(NamedTuple):
    labels: Label


class Range(NamedTuple):
    low: Expression
    high: Expression
    place: Place


class Braces(NamedTuple):
    members: tuple[Label, ...]


class Without(NamedTuple):
    kept: Label
    removed: Label


class Index(NamedTuple):
    variable: str | None
    domain: Expression | Range | Braces


class Label(NamedTuple):
    """Stands for every way of joining one value of each part with dots."""

    parts: tuple[Part, ...]
    place: Place


class Reference(NamedTuple):
    name: Name
    indices: Label


class Call(NamedTuple):
    name: Name
    arguments: tuple[Expression, ...] = ()


class Branch(NamedTuple):
    guard: Expression | None
    prefixes: tuple[Label, ...]
    then: Body


class Choice(NamedTuple):
    branches: tuple[Branch, ...]


class Conditional(NamedTuple):
    condition: Expression
    then: Body
    otherwise: Body


class Succession(NamedTuple):
    first: Call
    then: Body


class Local(NamedTuple):
    head: Reference
    body: Body


class Pair(NamedTuple):
    new: Label
    old: Label


class PairsForAll(NamedTuple):
    indices: Label
    pairs: Pairs


class Selection(NamedTuple):
    """A set after one of the operators of hiding or priority."""

    operator: str
    labels: Label


class Parallel(NamedTuple):
    parts: tuple[Parts, ...]


class PartsIf(NamedTuple):
    condition: Expression
    then: Parts
    otherwise: Parts


class PartsForAll(NamedTuple):
    indices: Label
    parts: Parts


class Labelled(NamedTuple):
    label: Label
    is_shared: bool
    parts: Parts


class Relabelled(NamedTuple):
    parts: Parts
    pairs: Pairs


class Primitive(NamedTuple):
    name: Name
    modifiers: frozenset[str]
    parameters: Parameters
    locals: tuple[Local, ...]
    """The first is the process itself."""
    extension: Label | None
    pairs: Pairs
    hiding: Selection | None
    is_listing: bool
    """A listing's states are already counted, so its STOPs stay apart."""


class Composite(NamedTuple):
    name: Name
    modifiers: frozenset[str]
    parameters: Parameters
    parts: Parts
    priority: Selection | None
    hiding: Selection | None


class Unsupported(NamedTuple):
    """A process that can be declared but not used."""

    name: Name
    reason: str


class Connective(NamedTuple):
    operator: Operator
    operands: tuple[Claim, ...]


class Quantified(NamedTuple):
    operator: Operator
    indices: Label
    claim: Claim


class Rigid(NamedTuple):
    condition: Expression


class Assert(NamedTuple):
    name: Name
    parameters: Parameters
    claim: Claim


class FluentFamily(NamedTuple):
    head: Reference
    on: Label
    off: Label
    initially: Expression


class ProgressFamily(NamedTuple):
    head: Reference
    given: Label | None
    actions: Label


@dataclass
class Definitions:
    constants: dict[str, tuple[Name, Expression]] = field(default_factory=dict)
    ranges: dict[str, Range] = field(default_factory=dict)
    sets: dict[str, Label] = field(default_factory=dict)
    processes: dict[str, Primitive | Composite | Unsupported] = field(default_factory=dict)
    asserts: dict[str, Assert] = field(default_factory=dict)
    fluents: list[FluentFamily] = field(default_factory=list)
    progress: list[ProgressFamily] = field(default_factory=list)


Expression: TypeAlias = int | Name | Arithmetic | Member | Size
Part: TypeAlias = str | Name | Braces | Without | Index
Body: TypeAlias = Reference | Choice | Conditional | Succession
Pairs: TypeAlias = tuple[Pair | PairsForAll, ...]
Parts: TypeAlias = Call | Parallel | PartsIf | PartsForAll | Labelled | Relabelled
Parameters: TypeAlias = tuple[tuple[str, Expression], ...]
Claim: TypeAlias = Label | Call | Connective | Quantified | Rigid
