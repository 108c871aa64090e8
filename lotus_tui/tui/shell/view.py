"""A view is how one kind of model is shown and what is selected in it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from textual.geometry import Region

from lotus_tui.model.project import Model
from lotus_tui.tui.shell.fields import Field

if TYPE_CHECKING:
    from lotus_tui.tui.shell.pane import Pane
    from lotus_tui.tui.shell.workbench import Workbench
    from lotus_tui.tui.source.text import Text


class View:
    def __init__(self, bench: Workbench) -> None:
        self.bench = bench

    @property
    def panes(self) -> Sequence[Pane]:
        """Every pane that this view may put on the stage."""
        raise NotImplementedError

    @property
    def visible(self) -> Sequence[Pane]:
        """Those on the stage now. The first has the keys."""
        raise NotImplementedError

    @property
    def hides_console(self) -> bool:
        """Whether the stage takes the console's room. The console then shows only when needed."""
        return False

    def regions(self, stage: Region) -> Iterator[tuple[Pane, Region]]:
        yield self.visible[0], stage

    async def prepare(self) -> None:
        """Catch up with the model on show, doing any long work that showing it takes."""

    @property
    def text(self) -> Text[Any]:
        """The source of what is on show, where it has one."""
        raise NotImplementedError

    def stop_editing(self) -> None:
        """Called when the source editor closes."""

    def inherit(self, copy: Model) -> None:
        """Let a copy of the model on show, such as a renamed one, look the same."""

    def as_seen(self) -> Model | None:
        """The model with its present arrangement recorded in it, if it has one."""
        return None

    def properties(self) -> tuple[str, list[Field]]:
        """The property panel's title and fields."""
        return "Properties", []

    def notes(self) -> list[str]:
        """What the property panel says beneath its fields."""
        return []
