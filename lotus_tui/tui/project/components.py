"""The project tree: switching between models, and adding, renaming, copying and deleting them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from lotus_tui.model.errors import EditError
from lotus_tui.model.machine import Machine
from lotus_tui.model.program import Process
from lotus_tui.model.project import Model, unused_name
from lotus_tui.tui.dialogs.prompt import ask
from lotus_tui.tui.machine import needs
from lotus_tui.tui.project import references
from lotus_tui.tui.shell.commands import TABLE, command, key_of
from lotus_tui.tui.shell.workbench import Workbench

MODE = "project"


def shown_model(bench: Workbench) -> Model:
    entry = bench.document.entry
    if entry is None or isinstance(entry, Process):
        raise EditError(f"this comes from FSP; {key_of('fsp')} edits the source")
    return entry


def add_model(bench: Workbench, what: str, model: Model) -> None:
    project = bench.document.project
    if not model.name:
        raise EditError("a model needs a name")
    if model.name in project.names:
        raise EditError(f"there is already a model named {model.name!r}")
    bench.show(bench.document, model.name)
    bench.record(what, project.with_model(model))


@command("tree", "Open the project tree", "b", hint="project", place="title")
def open_tree(bench: Workbench) -> None:
    bench.tree.locate()
    bench.focus = None if bench.focus is bench.tree else bench.tree


@command("open-model", "Work on this model", "enter right l", modes=MODE, hint="open")
def open_model(bench: Workbench) -> None:
    bench.focus = None


@command("add-component", "Add a component", "a", hint="add component", place="spare")
async def add_component(bench: Workbench) -> None:
    suggested = unused_name("Component", bench.document.project.names)
    await ask(
        bench,
        "component",
        lambda name: add_model(bench, "add", Machine.build(name)),
        text=suggested,
    )
    bench.focus, bench.machines.as_table = None, False


command("new-component", "Add a component", "n", modes=MODE, hint="new")(add_component)


@command("rename-model", "Rename the model", "r f2", needs.model, modes=MODE, hint="rename")
async def rename_model(bench: Workbench) -> None:
    old = shown_model(bench).name

    def accept(name: str) -> None:
        if name != old:
            project = references.renaming(bench.document.project, old, name)
            bench.view.inherit(project[name])
            bench.show(bench.document, name)
            bench.record("rename", project)

    await ask(bench, "name", accept, text=old)


@command("duplicate-model", "Duplicate the model", "y", needs.model, modes=MODE, hint="duplicate")
async def duplicate_model(bench: Workbench) -> None:
    if bench.machines.is_source:
        await bench.run(TABLE["copy-process"])
        return
    model = shown_model(bench)
    copy = replace(model, name=unused_name(model.name, bench.document.project.names))
    bench.view.inherit(copy)
    add_model(bench, "duplicate", copy)


@command("delete-model", "Delete the model", "d delete", needs.model, modes=MODE, hint="delete")
def delete_model(bench: Workbench) -> None:
    document, name = bench.document, shown_model(bench).name
    place, project = document.project.names.index(name), document.project.without(name)
    bench.show(document, name)
    bench.record(f"delete {name}", project)
    bench.show(
        document, project.names[min(place, len(project.names) - 1)] if project.names else None
    )
    bench.notify(f"deleted {name}; {key_of('undo')} brings it back")


@command("rename-project", "Rename the project", "R", modes=MODE)
async def rename_project(bench: Workbench) -> None:
    project = bench.document.project
    name = await ask(bench, "project", str, text=project.name)
    if name and name != project.name:
        bench.record("rename the project", replace(project, name=name))


def _switch(step: int, bench: Workbench) -> None:
    models = [(document, model) for document, model in bench.tree.entries if model]
    shown = (bench.document, bench.document.entry)
    here = models.index(shown) if shown in models else -1
    document, model = models[(here + step) % len(models)]
    bench.show(document, model.name)


command("next-model", "Show the next model", "] .", needs.model)(partial(_switch, 1))
command("previous-model", "Show the previous model", "[ ,", needs.model)(partial(_switch, -1))
