"""A project: named models, saved together."""

from __future__ import annotations

from collections.abc import Container
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from typing import TypeAlias

from lotus_tui.model.chart import Chart
from lotus_tui.model.errors import EditError, InputError, suggestion
from lotus_tui.model.machine import NO_EXTRAS, Extras, Machine

Model: TypeAlias = Machine | Chart
Value: TypeAlias = bool | Fraction | str


@dataclass(frozen=True)
class Project:
    """No two of its models have the same name."""

    name: str
    models: tuple[Model, ...] = ()
    extras: Extras = NO_EXTRAS
    variables: tuple[tuple[str, Value], ...] = ()
    """The variables that guards and actions use, with their first values."""

    @property
    def names(self) -> list[str]:
        return [model.name for model in self.models]

    def __getitem__(self, name: str) -> Model:
        for model in self.models:
            if model.name == name:
                return model
        raise InputError(f"there is no model {name!r}; {suggestion(name, self.names)}")

    def with_model(self, model: Model) -> Project:
        """With `model` in place of the one of that name, or added at the end."""
        if model.name not in self.names:
            return replace(self, models=(*self.models, model))
        models = tuple(model if old.name == model.name else old for old in self.models)
        return replace(self, models=models)

    def adding(self, model: Model) -> Project:
        """With `model` at the end, renamed if its name is taken."""
        return self.with_model(replace(model, name=unused_name(model.name, self.names)))

    def without(self, name: str) -> Project:
        return replace(self, models=tuple(model for model in self.models if model.name != name))

    def renaming(self, name: str, new_name: str) -> Project:
        if not new_name.strip():
            raise EditError("a model needs a name")
        if new_name != name and new_name in self.names:
            raise EditError(f"there is already a model named {new_name!r}")
        renamed = replace(self[name], name=new_name)
        return replace(self, models=tuple(renamed if m.name == name else m for m in self.models))


def unused_name(wanted: str, taken: Container[str]) -> str:
    """`wanted`, or the first of `wanted_2`, `wanted_3`, ... that is free."""
    if wanted not in taken:
        return wanted
    return next(name for number in count(2) if (name := f"{wanted}_{number}") not in taken)
