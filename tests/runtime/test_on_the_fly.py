"""Walking a composition whose product is never built."""

from copy import deepcopy

from lotus_tui.analysis.compose import on_the_fly, violated
from lotus_tui.analysis.operators import as_property
from lotus_tui.model.machine import Kind
from lotus_tui.model.program import System
from lotus_tui.runtime.on_the_fly import UnbuiltSimulation
from lotus_tui.runtime.simulation import Stop
from tests.analysis import systems
from tests.analysis.reference import replay
from tests.analysis.test_compose_systems import SEEDS, plain_build, shaped_system, tuples_and_steps
from tests.machines import sketch

CLOCKS = System("S", tuple(systems.cycle(f"C{at}", [f"tick{at}"] * 100) for at in range(12)))


def test_each_state_walked_through_is_the_references_and_numbers_never_change():
    for seed in SEEDS[:80]:
        system = shaped_system(seed)
        _, kinds, _, steps = plain_build(system)
        walk, earlier = UnbuiltSimulation(system, seed), []
        for _ in range(8):
            tuples, found = tuples_and_steps(walk.machine, system)
            here = tuples[walk.state]
            offered = [found[step] for step in walk.enabled]
            expected = {step for step in steps if step[0] == here}
            assert (len(offered), set(offered)) == (len(expected), expected)
            assert walk.enabled == walk.machine.outgoing(walk.state)
            assert walk.machine.kinds.tolist() == [kinds[state] for state in tuples]
            assert (walk.stop is None) == (bool(expected) and kinds[here] == Kind.PLAIN)
            assert len(set(tuples)) == len(tuples)
            assert found[: len(earlier)] == earlier
            assert replay(walk.run) == walk.state
            earlier = found
            if not walk.random_steps():
                walk.jump(0)


def test_a_long_walk_makes_no_machine_until_one_is_asked_for(monkeypatch):
    walk, made, assemble = UnbuiltSimulation(CLOCKS, 1), [], on_the_fly.assemble
    monkeypatch.setattr(on_the_fly, "assemble", lambda *given: made.append(1) or assemble(*given))
    assert walk.random_steps(2000) == 2000
    assert not made
    assert walk.machine is walk.machine
    assert (len(made), walk.machine.transition_count) == (1, 2001 * 12)
    assert walk.is_expanded(walk.state)
    assert not walk.is_expanded(walk.machine.state_count - 1)


def test_a_copy_walks_on_alone_and_alike():
    walk = UnbuiltSimulation(CLOCKS, 1)
    walk.random_steps(5)
    twin = deepcopy(walk)
    twin.random_steps(20)
    assert (walk.position, walk.machine.transition_count) == (5, 6 * 12)
    walk.random_steps(20)
    assert walk.run.trace == twin.run.trace


def test_a_walk_into_error_knows_the_property():
    system = System("S", (sketch("0 a 0"), as_property(sketch("0 a 1", "ONCE"))))
    walk = UnbuiltSimulation(system)
    walk.choose("a")
    walk.choose("a")
    assert (walk.stop, violated(system, walk.run)) == (Stop.ERROR, ["ONCE"])
