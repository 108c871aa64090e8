"""Lines for all the edges between states that have their places."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from lotus_tui.drawing.graph import fixed_routes
from lotus_tui.drawing.graph.astar import BEND, COLUMN, CROSSING, ROW, End, StepBudget, find_route
from lotus_tui.drawing.graph.diagram import Diagram, Edge, shown, text_width
from lotus_tui.drawing.graph.geometry import Bounds, Box, Route
from lotus_tui.drawing.graph.occupancy import Occupancy
from lotus_tui.drawing.graph.picture import Picture

_SPARE_ROWS = 6
_SPARE_COLUMNS = 12
_STEPS_FOR_A_PLAIN_LINE = 150
_SHARE_FOR_GOING_WIDE = 4


class Router:
    """A picture in the making, whose lines keep inside `window`."""

    def __init__(
        self,
        diagram: Diagram,
        boxes: Mapping[int, Box],
        window: Bounds,
        routes: Mapping[int, Route] | None = None,
    ) -> None:
        self.diagram, self.boxes, self.window = diagram, boxes, window
        self.occupancy = Occupancy(window)
        self.routes: dict[int, Route] = {}
        for node in diagram.nodes:
            self.occupancy.add_state(boxes[node.key], node.initial)
        for edge in diagram.edges:
            if routes and edge.key in routes:
                self.add(edge, routes[edge.key])

    @property
    def missing(self) -> list[Edge]:
        return [edge for edge in self.diagram.edges if edge.key not in self.routes]

    def add(self, edge: Edge, route: Route) -> None:
        self.routes[edge.key] = route
        self.occupancy.add_route(route, crossable=not edge.is_loop)

    def connect(self, edges: Iterable[Edge], budget: StepBudget) -> None:
        """Route what can be of `edges`: straight lines, then self-loops, then short to long."""
        loops: dict[int, list[Edge]] = defaultdict(list)
        bent = []
        for edge in sorted(edges, key=self._precedence):
            if edge.is_loop:
                loops[edge.source].append(edge)
            elif not self._connect_straight(edge):
                bent.append(edge)
        for ladder in loops.values():
            if not self._connect_ladder(ladder):
                bent += ladder
        to_come = Counter(end for edge in self.missing for end in (edge.source, edge.target))
        for edge in bent:
            to_come.subtract((edge.source, edge.target))
            source, target = (End(self.boxes[k], to_come[k]) for k in (edge.source, edge.target))
            if route := find_route(self.occupancy, source, target, shown(edge.label), budget):
                self.add(edge, route)

    def connect_plainly(self, edges: Iterable[Edge], budget: StepBudget) -> None:
        """Route those of `edges` that need no crossing and at most two bends."""
        for edge in sorted(edges, key=self._precedence):
            if edge.is_loop:
                self._connect_ladder([edge])
            elif not self._connect_straight(edge):
                source, target = End(self.boxes[edge.source]), End(self.boxes[edge.target])
                share = StepBudget(allowed := min(budget.steps, _STEPS_FOR_A_PLAIN_LINE))
                route = find_route(self.occupancy, source, target, shown(edge.label), share)
                budget.steps -= allowed - share.steps
                if route and len(route.corners) <= 2 and fixed_routes.fits(self.occupancy, route):
                    self.add(edge, route)

    def with_priority(self, edge: Edge, others: Iterable[Edge], budget: StepBudget) -> Router:
        """The picture if `edge` had been routed before `others`."""
        lifted = [edge, *others]
        # A ladder is drawn as a whole.
        ladders = {other.source for other in lifted if other.is_loop}
        lifted += [e for e in self.diagram.edges if e.is_loop and e.source in ladders]
        lifted = list(dict.fromkeys(lifted))
        keys = {other.key for other in lifted}
        kept = {key: route for key, route in self.routes.items() if key not in keys}
        router = Router(self.diagram, self.boxes, self.window, kept)
        budget.steps -= sum(len(route.points) for route in kept.values()) // 5
        rungs = [other for other in lifted if other.source == other.target == edge.source]
        router.connect(rungs if edge.is_loop else [edge], budget)
        if edge.key not in router.routes:
            return self
        router.connect((other for other in lifted if other.key not in router.routes), budget)
        return router

    def _rivals(self, edge: Edge) -> list[Edge]:
        """The routed edges that cross `edge` or share a state with it."""
        ends = {edge.source, edge.target}
        own = set(self.routes[edge.key].points if edge.key in self.routes else ())
        return [
            other
            for other in self.diagram.edges
            if other != edge
            and (route := self.routes.get(other.key))
            and ({other.source, other.target} & ends or not own.isdisjoint(route.points))
        ]

    def _bent(self, edges: Iterable[Edge]) -> list[Edge]:
        return [edge for edge in edges if self.routes[edge.key].corners]

    def completed(self, budget: StepBudget) -> Router:
        """Make way for each edge that has no line, by moving as few others as will do."""
        router = self
        for edge in self.missing:
            for others in router._ways_to_make_room(edge):
                if budget.spent or edge.key in router.routes:
                    break
                other = router.with_priority(edge, others, budget)
                router = other if len(other.routes) > len(router.routes) else router
        return router

    def _ways_to_make_room(self, edge: Edge) -> list[list[Edge]]:
        rivals = self._rivals(edge)
        # The state with the fewest ways in or out is the likeliest to be walled in.
        tight = min(
            edge.source, edge.target, key=lambda key: self.occupancy.openings(self.boxes[key])
        )
        near = [other for other in rivals if tight in (other.source, other.target)]
        return [*([other] for other in near), near, self._bent(rivals), rivals]

    def tidied(self, edges: Iterable[Edge], budget: StepBudget, least_gain: int = 1) -> Router:
        """Give each of `edges` that came out tangled the first choice of way, if that is better."""
        router = self
        routed = (edge for edge in edges if edge.key in self.routes)
        for edge in sorted(routed, key=self._faults, reverse=True):
            if not budget.spent and any(router._faults(edge)):
                other = router.with_priority(edge, router._bent(router._rivals(edge)), budget)
                gain = tangle(self.diagram, router.routes) - tangle(self.diagram, other.routes)
                if other.routes.keys() >= router.routes.keys() and gain >= least_gain:
                    router = other
        return router

    def _faults(self, edge: Edge) -> tuple[int, int]:
        """The lines that `edge` crosses, and its bends beyond the usual."""
        route = self.routes[edge.key]
        if edge.is_loop:
            return 0, max(len(route.corners) - 4, 0)
        own = set(route.points)
        others = (other.points for other in self.routes.values() if other is not route)
        return sum(not own.isdisjoint(points) for points in others), max(len(route.corners) - 2, 0)

    def finish(self) -> Picture:
        """The picture, with a stub for every edge that has no route."""
        names = {node.key: shown(node.name) for node in self.diagram.nodes}
        for edge in self.missing:
            box = self.boxes[edge.source]
            stubs = fixed_routes.stubs(box, shown(edge.label), names[edge.target])
            if stub := next(
                (stub for stub in stubs if fixed_routes.fits(self.occupancy, stub)), None
            ):
                self.add(edge, stub)
        drawn = Picture(self.diagram, self.boxes, self.routes).bounds
        for number, edge in enumerate(self.missing, 1):
            at = (drawn.left, drawn.bottom + 2 * number)
            self.routes[edge.key] = fixed_routes.footnote(
                at, names[edge.source], shown(edge.label), names[edge.target]
            )
        routes = {edge.key: self.routes[edge.key] for edge in self.diagram.edges}
        return Picture(self.diagram, self.boxes, routes)

    def _precedence(self, edge: Edge) -> tuple[int, bool]:
        """Short edges first; of a pair that run both ways, the one that reads forwards."""
        (x, y), (to_x, to_y) = self.boxes[edge.source].cell, self.boxes[edge.target].cell
        return abs(to_x - x) + 2 * abs(to_y - y), (to_y, to_x) < (y, x)

    def _connect_straight(self, edge: Edge) -> bool:
        source, target = self.boxes[edge.source], self.boxes[edge.target]
        for route in fixed_routes.straight_lines(source, target, shown(edge.label)):
            if fixed_routes.fits(self.occupancy, route):
                self.add(edge, route)
                return True
        return False

    def _connect_ladder(self, loops: Sequence[Edge]) -> bool:
        key = loops[0].source
        others = [
            self.boxes[edge.source if edge.target == key else edge.target]
            for edge in self.diagram.edges
            if (edge.source == key) != (edge.target == key)
        ]
        for ladder in fixed_routes.ladders(
            self.boxes[key], [shown(e.label) for e in loops], others
        ):
            if all(fixed_routes.fits(self.occupancy, route) for route in ladder):
                for edge, route in zip(loops, ladder, strict=True):
                    self.add(edge, route)
                return True
        return False


def route_all(
    diagram: Diagram,
    boxes: Mapping[int, Box],
    width: int,
    budget: StepBudget,
    kept: Mapping[int, Route] | None = None,
) -> Router:
    """Route every edge that `kept` lacks: within `width` if possible, and beyond it if not."""
    drawn = Picture(diagram, boxes, kept or {}).bounds
    loops = Counter(edge.source for edge in diagram.edges if edge.is_loop)
    longest = max((text_width(edge.label) for edge in diagram.edges), default=0)
    roomy = drawn.grown(longest + _SPARE_COLUMNS, _SPARE_ROWS + max(loops.values(), default=0))
    spare = max(width - drawn.width, 0)
    left = drawn.left - min(spare // 3, _SPARE_COLUMNS)
    right = min(left + drawn.width + spare - 1, roomy.right)
    router = Router(diagram, boxes, roomy._replace(left=left, right=right), kept)
    reserve = budget.steps // _SHARE_FOR_GOING_WIDE
    budget.steps -= reserve
    router.connect(router.missing, budget)
    router = router.completed(budget)
    budget.steps = max(budget.steps, 0) + reserve
    if router.missing:
        router = Router(diagram, boxes, roomy, router.routes)
        router.connect(router.missing, budget)
    return router.completed(budget)


def crossing_count(diagram: Diagram, routes: Mapping[int, Route]) -> int:
    lines = [routes[e.key].points for e in diagram.edges if not e.is_loop and e.key in routes]
    return sum(map(len, lines)) - len(set().union(*lines))


def tangle(diagram: Diagram, routes: Mapping[int, Route]) -> int:
    """How hard the lines are to follow, in the search's own costs."""
    cost = CROSSING * crossing_count(diagram, routes)
    for route in routes.values():
        rows = sum(before[1] != here[1] for before, here, _ in route.steps())
        columns = max(len(route.points) - rows - len(route.label_cells), 0)
        cost += BEND * len(route.corners) + ROW * rows + COLUMN * columns // 2
    return cost
