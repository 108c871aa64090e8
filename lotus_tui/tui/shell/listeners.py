"""Telling plugins' listeners what has happened to the open projects."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lotus_tui.model.changes import Change, changes
from lotus_tui.model.project import Project
from lotus_tui.plugins.discovery import described
from lotus_tui.plugins.registry import registry
from lotus_tui.plugins.results import Finding, Tone
from lotus_tui.tui.shell.document import Document


class Herald:
    """Compares the projects with how they were, so undo and every kind of edit are heard alike."""

    def __init__(self) -> None:
        self._known: dict[Document, tuple[Project, Project | None]] = {}

    def announce(self, documents: Sequence[Document]) -> Iterator[Finding]:
        """Call the listeners, and yield what they have to say."""
        listeners = registry().listeners
        for change in list(self._news(documents)) if listeners else ():
            for listener in [each for each in listeners if change.subject in each.subjects]:
                try:
                    if said := listener.function(change):
                        yield Finding(str(said))
                except Exception as failure:
                    listeners.remove(listener)
                    text = f"the listener {listener.name} failed and is off: {described(failure)}"
                    yield Finding(text, Tone.WARNING)

    def _news(self, documents: Sequence[Document]) -> Iterator[Change]:
        before = self._known
        self._known = {
            each: (each.project, each.saved) for each in documents if not each.is_untouched
        }
        for document in before.keys() - self._known.keys():
            yield Change("project", "closed", document.project, old=document.project)
        for document, (project, saved) in self._known.items():
            if document not in before:
                start = document.history.first.project
                before[document] = (start, saved)
                yield Change("project", "opened", start, new=start)
            if project is not before[document][0]:
                yield from changes(before[document][0], project)
            if saved is not before[document][1]:
                yield Change("project", "saved", project, new=project)
