"""The sequence diagrams of a UML model in XMI."""

from __future__ import annotations

from lotus_tui.formats.diagrams import uml1, uml2
from lotus_tui.formats.diagrams.builder import project_of
from lotus_tui.formats.diagrams.xmi_model import XmiModel, tag_of
from lotus_tui.model.project import Project
from lotus_tui.model.source import Source

_OTHER_CONTENT = {
    "StateMachine": "state machines",
    "Activity": "activities",
    "ActivityGraph": "activities",
    "UseCase": "use cases",
    "Component": "components",
    "Class": "classes",
}


def read(source: Source) -> Project:
    model = XmiModel(source)
    builders = [*uml1.builders(model), *uml2.builders(model)]
    if not builders:
        message = f"this looks like {_looks(model)}; it holds no sequence diagram"
        raise source.error(message, 1, 1)
    return project_of(source, builders)


def _looks(model: XmiModel) -> str:
    held = dict.fromkeys(words for kind, words in _OTHER_CONTENT.items() if model.all(kind))
    if held:
        return f"a UML model of {' and '.join(held)}"
    if tag_of(model.root) in ("XMI", "Model", "Package"):
        return "a UML model with no lifelines"
    return f"XML that begins with <{tag_of(model.root)}>"
