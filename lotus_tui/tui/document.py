"""An open project: its history, its file, and which of its models is on show."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from lotus_tui.model.history import History
from lotus_tui.model.project import Model, Project


@dataclass(frozen=True)
class Version:
    project: Project
    model: str | None
    """The model that the edit leading here was about."""


@dataclass(eq=False)
class Document:
    history: History[Version]
    saved: Project | None
    """The version that closing would not lose."""
    path: Path | None = None
    """None until the project has a file in our own format."""
    label: str = ""
    """What to call it while it has no path."""
    showing: str | None = None
    selections: dict[str, int] = field(default_factory=dict)
    fingerprint: str = ""
    """Of the file at `path` when it was opened or last saved; empty if there was none."""

    @staticmethod
    def of(
        project: Project, path: Path | None = None, label: str = "", fingerprint: str = ""
    ) -> Document:
        first = project.names[0] if project.models else None
        history = History(Version(project, first))
        return Document(history, project, path, label, first, fingerprint=fingerprint)

    @property
    def project(self) -> Project:
        return self.history.present.project

    @property
    def model(self) -> Model | None:
        names = self.project.names
        if not names:
            return None
        return self.project[self.showing if self.showing in names else names[0]]

    @property
    def is_modified(self) -> bool:
        return self.project is not self.saved

    @property
    def is_untouched(self) -> bool:
        """An untitled project that nothing was ever done to."""
        has_history = self.history.can_undo or self.history.can_redo
        return not (self.path or self.label or self.is_modified or has_history)

    @property
    def title(self) -> str:
        name = self.path.name if self.path else self.label or self.project.name
        return f"{name}{'*' if self.is_modified else ''}"


def holder_of(path: Path, documents: Iterable[Document]) -> Document | None:
    """The one whose file this is, by whatever name."""
    real = os.path.realpath(path)
    return next(
        (each for each in documents if each.path and os.path.realpath(each.path) == real), None
    )
