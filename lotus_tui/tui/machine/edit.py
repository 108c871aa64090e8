"""Drawing a machine: states and transitions made, changed, moved and deleted."""

from __future__ import annotations

from functools import partial
from string import ascii_uppercase

from lotus_tui.drawing import graph
from lotus_tui.model import edits, grouping, notation
from lotus_tui.model.errors import EditError
from lotus_tui.model.machine import Kind, Machine, State
from lotus_tui.model.text import counted
from lotus_tui.plugins.results import Tone
from lotus_tui.tui.dialogs.form import fill
from lotus_tui.tui.dialogs.prompt import Completer, among, ask
from lotus_tui.tui.machine import needs, properties
from lotus_tui.tui.shell.bars import hints
from lotus_tui.tui.shell.commands import DIRECTIONS, command, key_of
from lotus_tui.tui.shell.workbench import Workbench

MODES = "edit table"
_JUMP_LETTERS = "asdfghjklqwertyuiopzxcvbnm" + ascii_uppercase
_KINDS_IN_FSP = {"ERROR": "error", "END": "final"}
_LABEL_ADVICE = "Type the action, or  [guard] action @probability.  Tab completes; esc cancels."


def known_actions(bench: Workbench) -> Completer:
    """Actions of the whole project, since components synchronise on equal names."""
    machines = [model for model in bench.document.project.models if isinstance(model, Machine)]
    return lambda text: among(action for each in machines for action in each.actions.values)(text)


@command(
    "new-state",
    "New state, and a transition to it",
    "n",
    needs.machine,
    needs.simple_state,
    needs.way_out,
    modes=MODES,
    hint="new",
)
async def new_state(bench: Workbench) -> None:
    view = bench.machines

    def change(label: str, machine: Machine) -> Machine:
        if not machine.state_count:
            machine = edits.add_state(machine)
            if not label:
                return machine
        return notation.connect(edits.add_state(machine), view.state, label, machine.state_count)

    async def accept(label: str) -> None:
        await view.edit("new state", partial(change, label))
        view.select(view.machine.state_count - 1)

    await ask(bench, "action", accept, advice=_LABEL_ADVICE, complete=known_actions(bench))


@command(
    "transition",
    "New transition, to a state picked by letter or name",
    "t",
    needs.state,
    needs.simple_state,
    needs.way_out,
    modes=MODES,
    hint="transition",
)
async def new_transition(bench: Workbench) -> None:
    view = bench.machines
    target = await _pick_target(bench)
    name = target if isinstance(target, str) else view.machine.names[target]

    def change(label: str, machine: Machine) -> Machine:
        is_new = isinstance(target, str)
        machine, end = (
            notation.with_state_named(machine, name) if is_new else (machine, int(target))
        )
        return notation.connect(machine, view.state, label, end)

    await ask(
        bench,
        f"{view.machine.names[view.state]} → {name}  action",
        lambda label: view.edit("new transition", partial(change, label)),
        advice=_LABEL_ADVICE,
        complete=known_actions(bench),
    )


async def _pick_target(bench: Workbench) -> int | str:
    """A state's number, or the name of one to be made."""
    view, typed = bench.machines, ""
    if view.picture and not view.as_table:
        keys = dict(zip(_JUMP_LETTERS, sorted(view.picture.boxes), strict=False))
        view.graph.jump_letters = {key: letter for letter, key in keys.items()}
        choices = [
            ("letter", "that state"),
            ("/", "by name"),
            ("enter", "itself"),
            ("esc", "cancel"),
        ]
        try:
            with bench.footer_showing(lambda _: [(" To where?", "title"), *hints(choices)]):
                while (key := (await bench.next_press()).key) not in (
                    *keys,
                    "enter",
                    *"/0123456789",
                ):
                    pass
        finally:
            view.graph.jump_letters = {}
        if key in keys or key == "enter":
            found = view.machine.state_with_id(keys[key]) if key in keys else view.state
            if found is None:
                raise EditError("that is a composite state; open it, or name one of its states")
            return found
        typed = key.strip("/")

    async def accept(name: str) -> int | str:
        machine, state = await view.work(
            "finding", lambda _: notation.with_state_named(view.machine, name)
        )
        return state if machine is view.machine else name

    advice = "Name the target; a new name makes a new state. Tab completes."
    complete = among(view.machine.names)
    return await ask(bench, "to", accept, typed=typed, advice=advice, complete=complete)


@command(
    "properties",
    "Edit the selection in the property panel",
    "e",
    needs.state,
    modes=MODES,
    hint="edit",
)
async def edit_properties(bench: Workbench) -> None:
    view, pane = bench.machines, bench.properties
    (pane.caption, pane.fields), pane.cursor = view.properties(), 0

    change = partial(properties.with_fields, view, pane.fields)
    with bench.focusing(pane):
        await fill(bench, pane, lambda: view.edit(f"edit {pane.caption.lower()}", change))


@command(
    "delete",
    "Delete the selected state or transition",
    "d delete",
    needs.state,
    needs.drawable,
    modes=MODES,
    hint="delete",
)
async def delete(bench: Workbench) -> None:
    view, machine = bench.machines, bench.machines.machine
    if view.transition is not None:
        what = f"transition {machine.actions[view.transition]}"
        await view.edit(
            f"delete {what}", partial(edits.remove_transitions, numbers=[view.transition])
        )
    else:
        gone = grouping.states_in(machine, view.group) if view.group else [view.state]
        what = counted(len(gone), "state") if view.group else f"state {machine.names[view.state]}"
        sources = [
            state for state in machine.source[machine.incoming(gone[0])] if state not in gone
        ]
        await view.edit(f"delete {what}", partial(edits.remove_states, states=gone))
        view.select_id(int(machine.ids[sources[0]]) if sources else None)
        lost = machine.transition_count - view.machine.transition_count
        what += f" and {counted(lost, 'transition')}" if lost else ""
        if machine.initial in gone and view.machine.state_count:
            what += f", so {view.machine.names[view.machine.initial]} is now initial"
    bench.notify(f"deleted {what}; {key_of('undo')} brings it back")


@command("rename", "Rename the state, or the transition's action", "r f2", needs.state, modes=MODES)
async def rename(bench: Workbench) -> None:
    view = bench.machines
    _, fields = view.properties()

    async def accept(text: str) -> None:
        fields[0].value = text
        await view.edit("rename", partial(properties.with_fields, view, fields))

    await ask(bench, fields[0].name, accept, text=fields[0].value)


@command("lone-state", "New state with no transition", "N", needs.machine, modes=MODES)
async def lone_state(bench: Workbench) -> None:
    view = bench.machines

    async def accept(name: str) -> None:
        await view.edit("new state", partial(edits.add_state, state=State(name)))
        view.select(view.machine.state_count - 1)

    await ask(bench, "name", accept, text=edits.next_state_name(view.machine))


async def _toggle_kind(kind: Kind, bench: Workbench) -> None:
    view = bench.machines
    kind = Kind.PLAIN if view.machine.kinds[view.state] == kind else kind
    await view.edit(
        f"make {kind.name.lower()}", partial(edits.set_kind, state=view.state, kind=kind)
    )
    if kind is not Kind.PLAIN and view.machine.outgoing(view.state):
        bench.notify("transitions still leave this state, and runs will follow them", Tone.WARNING)


command(
    "final",
    "Make the state final, or plain again",
    "f",
    needs.state,
    needs.simple_state,
    modes=MODES,
    hint="final",
    place="spare",
)(partial(_toggle_kind, Kind.FINAL))
command(
    "error",
    "Make the state an error, or plain again",
    "x",
    needs.state,
    needs.simple_state,
    modes=MODES,
)(partial(_toggle_kind, Kind.ERROR))


@command(
    "initial", "Make the state the initial one", "i", needs.state, needs.simple_state, modes=MODES
)
async def make_initial(bench: Workbench) -> None:
    await bench.machines.edit(
        "make initial", partial(edits.set_initial, state=bench.machines.state)
    )


async def _move(step: tuple[int, int], bench: Workbench) -> None:
    view = bench.machines
    assert view.picture is not None and view.key is not None
    cell = graph.step_cell(view.picture, view.key, *step)
    await view.edit("move", lambda same: same, moves={view.key: cell})


for _word, (_letter, _step) in DIRECTIONS.items():
    command(
        f"move-{_word}",
        f"Move the state {_word}",
        f"{_letter.upper()} shift+{_word}",
        needs.state,
        needs.whole_picture,
        modes="edit",
    )(partial(_move, _step))


@command("layout", "Lay the picture out afresh", "=", needs.state, modes="edit")
async def lay_out_afresh(bench: Workbench) -> None:
    await bench.machines.lay_out_afresh()


async def draw_typed(bench: Workbench, text: str) -> None:
    """`idle -coin-> paid`, from the command line."""
    view = bench.machines
    start = view.state if view.machine.state_count else None
    await view.edit("draw", partial(notation.draw, text=text, start=start))
    view.select(int(view.machine.target[-1]))
    names, kinds = view.machine.names, view.machine.kinds
    if not view.machine.transitions[-1].label:
        bench.notify("that arrow has no action; one goes inside it, as in idle -coin-> paid")
    elif (marking := _KINDS_IN_FSP.get(names[view.state])) and kinds[view.state] == Kind.PLAIN:
        bench.notify(
            f"{names[view.state]} is only a name here; {key_of(marking)} makes it {marking}"
        )
