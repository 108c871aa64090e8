"""Operations and formats, each declared once. Built-ins and plugins use the same two calls."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Literal, TypeVar

from lotus_tui.formats.source import Output, Source
from lotus_tui.model.errors import LotusError
from lotus_tui.model.project import Project
from lotus_tui.plugins.parameters import Parameter, parameters_of
from lotus_tui.plugins.results import Result

Takes = Literal["one", "every", "several"]
Function = TypeVar("Function", bound=Callable[..., Result])


@dataclass(frozen=True)
class Operation:
    """From this come a subcommand, a palette entry, a form and a `:` command."""

    name: str
    help: str
    function: Callable[..., Result]
    parameters: tuple[Parameter, ...]
    takes: Takes
    writes: bool
    key: str | None

    @property
    def summary(self) -> str:
        return self.help.partition("\n")[0].rstrip(".")


@dataclass(frozen=True)
class Format:
    name: str
    extensions: tuple[str, ...]
    read: Callable[[Source], Project] | None
    write: Callable[[Project, Output], Iterable[str]] | None
    signature: str | None
    one_model: bool


@dataclass
class Registry:
    operations: dict[str, Operation] = field(default_factory=dict)
    formats: dict[str, Format] = field(default_factory=dict)


_REGISTRY = Registry()


def registry() -> Registry:
    """Everything registered so far, the built-ins first."""
    _load_built_ins()
    return _REGISTRY


@cache
def _load_built_ins() -> None:
    import_module("lotus_tui.plugins.operations")


def operation(
    name: str, *, takes: Takes = "one", writes: bool = False, key: str | None = None
) -> Callable[[Function], Function]:
    """Register `function(context, ...) -> Result`. Its docstring is the help.

    Its other parameters become arguments (positional ones) and options (keyword-only ones).
    When the user picks no model, `takes` decides: the last `"one"`, or `"every"` one;
    `"several"` is like `"every"`, but the app asks which. `writes` adds `-o`.
    """

    def register(function: Function) -> Function:
        help_text = inspect.getdoc(function) or name
        declared = Operation(name, help_text, function, parameters_of(function), takes, writes, key)
        if registry().operations.setdefault(name, declared) is not declared:
            raise LotusError(f"there is already an operation named {name!r}")
        return function

    return register


def register_format(
    name: str,
    extensions: Iterable[str],
    *,
    read: Callable[[Source], Project] | None = None,
    write: Callable[[Project, Output], Iterable[str]] | None = None,
    signature: str | None = None,
    one_model: bool = False,
) -> None:
    """Register a file format. Extensions have their dot: `[".aut"]`.

    `signature` is a regular expression found near the start of such a file, whatever its name.
    With `one_model`, `write` is only given projects that hold exactly one.
    """
    lowered = tuple(extension.lower() for extension in extensions)
    declared = Format(name, lowered, read, write, signature, one_model)
    if registry().formats.setdefault(name, declared) is not declared:
        raise LotusError(f"there is already a format named {name!r}")
