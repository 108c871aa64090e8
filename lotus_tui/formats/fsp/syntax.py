"""An FSP text as written, before anything in it is evaluated."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TypeAlias

from lotus_tui.formats.fsp.place import Place
from lotus_tui.model.logic import Operator


@dataclass(frozen=True)
class Name:
    text: str
    place: Place


@dataclass(frozen=True)
class Arithmetic:
    operator: str
    left: Expression | None
    right: Expression
    place: Place


@dataclass(frozen=True)
class Member:
    """`@(S, i)`. A quoted label is the first member of itself."""

    labels: Label
    position: Expression


@dataclass(frozen=True)
class Size:
    labels: Label


@dataclass(frozen=True)
class Span:
    low: Expression
    high: Expression
    place: Place


@dataclass(frozen=True)
class Braces:
    members: tuple[Label, ...]


@dataclass(frozen=True)
class Without:
    kept: Label
    removed: Label


@dataclass(frozen=True)
class Index:
    variable: str | None
    domain: Expression | Span | Braces


@dataclass(frozen=True)
class Label:
    """Stands for every way of joining one value of each part with dots."""

    parts: tuple[Part, ...]
    place: Place


@dataclass(frozen=True)
class Reference:
    name: Name
    indices: Label


@dataclass(frozen=True)
class Call:
    name: Name
    arguments: tuple[Expression, ...] = ()


@dataclass(frozen=True)
class Branch:
    guard: Expression | None
    prefixes: tuple[Label, ...]
    then: Body


@dataclass(frozen=True)
class Choice:
    branches: tuple[Branch, ...]


@dataclass(frozen=True)
class Conditional:
    condition: Expression
    then: Body
    otherwise: Body


@dataclass(frozen=True)
class Succession:
    first: Call
    then: Body


@dataclass(frozen=True)
class Local:
    head: Reference
    body: Body


@dataclass(frozen=True)
class Pair:
    new: Label
    old: Label


@dataclass(frozen=True)
class PairsForAll:
    indices: Label
    pairs: Pairs


@dataclass(frozen=True)
class Selection:
    """A set after one of the operators of hiding or priority."""

    operator: str
    labels: Label


@dataclass(frozen=True)
class Parallel:
    parts: tuple[Parts, ...]


@dataclass(frozen=True)
class PartsIf:
    condition: Expression
    then: Parts
    otherwise: Parts


@dataclass(frozen=True)
class PartsForAll:
    indices: Label
    parts: Parts


@dataclass(frozen=True)
class Labelled:
    label: Label
    is_shared: bool
    parts: Parts


@dataclass(frozen=True)
class Relabelled:
    parts: Parts
    pairs: Pairs


@dataclass(frozen=True)
class Primitive:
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


@dataclass(frozen=True)
class Composite:
    name: Name
    modifiers: frozenset[str]
    parameters: Parameters
    parts: Parts
    priority: Selection | None
    hiding: Selection | None


@dataclass(frozen=True)
class Unsupported:
    """A process that can be declared but not used."""

    name: Name
    reason: str


@dataclass(frozen=True)
class Connective:
    operator: Operator
    operands: tuple[Claim, ...]


@dataclass(frozen=True)
class Quantified:
    operator: Operator
    indices: Label
    claim: Claim


@dataclass(frozen=True)
class Rigid:
    condition: Expression


@dataclass(frozen=True)
class Assert:
    name: Name
    parameters: Parameters
    claim: Claim


@dataclass(frozen=True)
class FluentFamily:
    head: Reference
    on: Label
    off: Label
    initially: Expression


@dataclass(frozen=True)
class ProgressFamily:
    head: Reference
    given: Label | None
    actions: Label


@dataclass
class Definitions:
    constants: dict[str, tuple[Name, Expression]] = field(default_factory=dict)
    ranges: dict[str, Span] = field(default_factory=dict)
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
