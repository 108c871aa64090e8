"""A chart read as a UML sequence diagram: one transition for each message, top to bottom."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeVar

from lotus_tui.model.chart import Act, Chart, Coregion, Event, Fragment, Item, Operand
from lotus_tui.model.errors import InputError
from lotus_tui.model.job import Job
from lotus_tui.model.machine import Kind, Machine, State
from lotus_tui.model.transitions import Transition

# Spelled as the Java tool's test generator expects them.
STEPS = "Passos"
EXPECTED = "Resultados Esperados"
CONDITIONS = "Condicoes Iniciais"

Key = TypeVar("Key", bound=Hashable)


class _Label(NamedTuple):
    action: str
    marker: str = ""
    """The one that announces it in the form for tests."""
    guard: str = ""


class _Node(NamedTuple):
    """A state. A list of them is a graph, which begins at its first."""

    moves: tuple[tuple[_Label, int], ...]
    is_final: bool


def plain_machine(chart: Chart, job: Job) -> Machine:
    """A branch's guard is on its first message."""
    return _machine(f"{chart.name}_lts", _Wiring(chart, job).graph(_items(chart)))


def machine_for_tests(chart: Chart, job: Job) -> Machine:
    """Guards are transitions, and markers announce steps, expected results and conditions."""
    graph = _Wiring(chart, job, for_tests=True).graph(_items(chart))
    return _machine(f"{chart.name}_tests", _with_markers(graph, job))


def instance_machines(chart: Chart, job: Job) -> list[Machine]:
    """Deterministic and unguarded. A message has one label at both ends, so they synchronise."""
    items = _items(chart)
    return [
        _machine(name, _determinised(_Wiring(chart, job, instance=name).graph(items), job))
        for name in chart.instances
    ]


def _items(chart: Chart) -> Sequence[Item]:
    if chart.term is not None:
        raise InputError(f"{chart.name} is a term, not a diagram; `machine` converts those")
    return chart.items


@dataclass
class _Wiring:
    """Numbered points, joined by labelled moves and by silent jumps."""

    chart: Chart
    job: Job
    for_tests: bool = False
    instance: str | None = None
    moves: list[list[tuple[_Label, int]]] = field(default_factory=list)
    jumps: list[list[tuple[str | None, int]]] = field(default_factory=list)
    """Each enters an operand, with its guard, or with None leaves one."""

    def graph(self, items: Iterable[Item]) -> list[_Node]:
        start = self._point()
        end = self._sequence(items, start)
        # Points with the same future are one state, so that branches rejoin and loops close.
        return _explored(
            self._future(start, end),
            lambda node: [(label, self._future(point, end)) for label, point in node.moves],
            lambda node: node.is_final,
            self.job,
        )

    def _future(self, point: int, end: int) -> _Node:
        reached: list[tuple[int, tuple[str, ...]]] = [(point, ())]
        seen = set(reached)
        moves: dict[tuple[_Label, int], None] = {}
        for at, guards in reached:
            for label, target in self.moves[at]:
                moves[label._replace(guard=_all_of([*guards, label.guard])), target] = None
            for guard, target in self.jumps[at]:
                after = (target, guards[:-1] if guard is None else (*guards, guard))
                if after not in seen:
                    seen.add(after)
                    reached.append(after)
        return _Node(tuple(sorted(moves, key=lambda move: move[1])), (end, ()) in seen)

    def _point(self) -> int:
        self.moves.append([])
        self.jumps.append([])
        return len(self.moves) - 1

    def _move(self, start: int, label: _Label) -> int:
        self.moves[start].append((label, end := self._point()))
        return end

    def _sequence(self, items: Iterable[Item], at: int) -> int:
        for item in items:
            match item:
                case Event() if self._shows(item):
                    at = self._move(at, self._label(item))
                case Coregion() if any(event.before for event in item.events):
                    self.job.warn(f"the ordered coregion of {item.instance} is taken as written")
                    at = self._sequence(item.events, at)
                case Coregion():
                    at = self._interleaved([Operand((event,)) for event in item.events], at)
                case Fragment(operator="par"):
                    at = self._interleaved(item.operands, at)
                case Fragment(operator="loop"):
                    at = self._loop(item, at)
                case Fragment():
                    at = self._choice(item, at)
        return at

    def _shows(self, event: Event) -> bool:
        is_arrival = event.act is Act.IN and event.is_paired
        if self.instance is None:
            return not is_arrival
        return event.instance == self.instance and not (
            is_arrival and event.partner == self.instance
        )

    def _label(self, event: Event) -> _Label:
        ends = (event.sender, event.receiver) if event.is_message else (event.instance,)
        verb = () if event.is_message or event.act is Act.ACTION else (event.act.value,)
        action = "".join(".".join(filter(None, [*ends, *verb, event.name])).split())
        is_result = event.is_message and event.receiver in self.chart.actors
        return _Label(action, EXPECTED if is_result else STEPS)

    def _operand(self, operand: Operand, start: int, end: int, unguarded: str) -> None:
        guard = "" if self.for_tests or self.instance else operand.guard
        self.jumps[start].append((guard, at := self._point()))
        if self.for_tests:
            at = self._move(at, _Label(operand.guard or unguarded, CONDITIONS))
        self.jumps[self._sequence(operand.items, at)].append((None, end))

    def _skip(self, start: int, end: int) -> None:
        self.jumps[start].append(("", between := self._point()))
        self.jumps[between].append((None, end))

    def _choice(self, fragment: Fragment, start: int) -> int:
        end = self._point()
        operands = [*fragment.operands, *([Operand(())] if fragment.operator == "opt" else [])]
        for number, operand in enumerate(operands, 1):
            unguarded = "else" if number == len(operands) else f"case {number}"
            self._operand(operand, start, end, unguarded)
        return end

    def _loop(self, fragment: Fragment, start: int) -> int:
        if fragment.most is not None or fragment.least > 1:
            self.job.warn("a loop became a cycle, which does not count rounds; `machine` does")
        top, bottom, end = self._point(), self._point(), self._point()
        self._operand(fragment.operands[0], top, bottom, "loop")
        for source, target in ((start, top), (bottom, top), (bottom, end)):
            self._skip(source, target)
        if fragment.least == 0 and not self.for_tests:
            self._skip(start, end)
        return end

    def _interleaved(self, operands: Sequence[Operand], start: int) -> int:
        graphs = [self.graph(operand.items) for operand in operands]
        product = _product(graphs, self.job)
        points, end = [self._point() for _ in product], self._point()
        self._skip(start, points[0])
        for point, node in zip(points, product, strict=True):
            self.moves[point] += [(label, points[target]) for label, target in node.moves]
            if node.is_final:
                self._skip(point, end)
        return end


def _all_of(guards: Iterable[str]) -> str:
    stated = list(filter(None, guards))
    return " && ".join(f"({each})" for each in stated) if len(stated) > 1 else "".join(stated)


def _explored(
    start: Key,
    moves_of: Callable[[Key], Iterable[tuple[_Label, Key]]],
    is_final: Callable[[Key], bool],
    job: Job,
) -> list[_Node]:
    keys, numbers, nodes = [start], {start: 0}, []
    for key in keys:
        job.tick()
        job.check_states(len(keys))
        moves = []
        for label, target in moves_of(key):
            if numbers.setdefault(target, len(keys)) == len(keys):
                keys.append(target)
            moves.append((label, numbers[target]))
        nodes.append(_Node(tuple(dict.fromkeys(moves)), is_final(key)))
    return nodes


def _product(graphs: Sequence[list[_Node]], job: Job) -> list[_Node]:
    def moves_of(places: tuple[int, ...]) -> Iterable[tuple[_Label, tuple[int, ...]]]:
        for side, place in enumerate(places):
            for label, target in graphs[side][place].moves:
                yield label, (*places[:side], target, *places[side + 1 :])

    def is_final(places: tuple[int, ...]) -> bool:
        return all(graphs[side][place].is_final for side, place in enumerate(places))

    return _explored((0,) * len(graphs), moves_of, is_final, job)


def _determinised(graph: list[_Node], job: Job) -> list[_Node]:
    def moves_of(places: frozenset[int]) -> Iterable[tuple[_Label, frozenset[int]]]:
        targets = defaultdict(set)
        for place in sorted(places):
            for label, target in graph[place].moves:
                targets[label].add(target)
        return [(label, frozenset(each)) for label, each in targets.items()]

    return _explored(
        frozenset([0]), moves_of, lambda places: any(graph[at].is_final for at in places), job
    )


def _with_markers(graph: list[_Node], job: Job) -> list[_Node]:
    """A marker goes before each guard, and wherever the last one may have been another."""
    arriving: dict[int, set[str]] = defaultdict(set, {0: {""}})
    for node in graph:
        for label, target in node.moves:
            arriving[target].add(label.marker)

    def moves_of(place: int | _Node) -> Iterable[tuple[_Label, int | _Node]]:
        if isinstance(place, _Node):  # Just past a marker, with the moves that it announced.
            yield from place.moves
            return
        for marker in dict.fromkeys(label.marker for label, _ in graph[place].moves):
            moves = tuple(move for move in graph[place].moves if move[0].marker == marker)
            if marker != CONDITIONS and arriving[place] == {marker}:
                yield from moves
            else:
                yield _Label(marker), _Node(moves, False)

    start: int | _Node = 0
    # The Java tool marks no state final, which would make the diagram's end a deadlock.
    ends = {place for place, node in enumerate(graph) if node.is_final and not node.moves}
    return _explored(start, moves_of, ends.__contains__, job)


def _machine(name: str, graph: list[_Node]) -> Machine:
    states = [
        State(str(number), Kind.FINAL if node.is_final else Kind.PLAIN)
        for number, node in enumerate(graph)
    ]
    transitions = [
        Transition(source, label.action, target, label.guard)
        for source, node in enumerate(graph)
        for label, target in node.moves
    ]
    return Machine.build(name, states, transitions)
