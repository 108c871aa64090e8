"""Work stops at whichever checkpoint first sees the cancel flag."""

import gc
import subprocess
import sys
import threading

import pytest

from lotus_tui.analysis.check import check
from lotus_tui.analysis.compose import build, compose, explore_until_fault
from lotus_tui.analysis.equivalence import minimise
from lotus_tui.analysis.logic import TerminalSets
from lotus_tui.analysis.markov import linear_solvers
from lotus_tui.analysis.operators import as_property, hide
from lotus_tui.analysis.testing import generate
from lotus_tui.languages.fsp import parse_program
from lotus_tui.model.errors import CancelledError
from lotus_tui.model.job import Job
from lotus_tui.model.program import System
from lotus_tui.scenarios import to_machine
from tests.analysis import systems
from tests.analysis.equivalence import shapes
from tests.scenarios.charts import philosophers

COUNTER = "C = C[0], C[i:0..200] = (when i < 200 up -> C[i+1] | when i > 0 down -> C[i-1])."


class Interrupted(Job):
    """Is cancelled just before its `last` checkpoint."""

    def __init__(self, last=None):
        super().__init__()
        self.last, self.ticks = last, 0

    def tick(self, progress=""):
        self.ticks += 1
        if self.ticks == self.last:
            self.cancel()
        super().tick(progress)


def table():
    return compose(systems.table(3), "Table")


WORK = {
    "compose": lambda job: build(System("S", tuple(systems.table(5))), job),
    "first fault": lambda job: explore_until_fault(System("S", tuple(systems.table(6))), job),
    "check": lambda job: check(shapes.random_graph(2000), job),
    "progress": lambda job: TerminalSets(table(), job).lacking_any_action(),
    "hide": lambda job: hide(shapes.random_graph(2000), ["a", "b"], job),
    "property": lambda job: as_property(table(), job),
    "strong": lambda job: minimise(shapes.random_graph(2000), "strong", job),
    "weak": lambda job: minimise(shapes.random_graph(2400, silent=0.25), "weak", job),
    "tests": lambda job: generate(table(), "pairs", job=job),
    "FSP": lambda job: parse_program(COUNTER).machine("C", job),
    "chart": lambda job: to_machine(philosophers(), "sync", job=job),
}


@pytest.mark.parametrize("name", WORK)
def test_work_stops_at_the_nth_checkpoint(name, monkeypatch):
    monkeypatch.setattr("lotus_tui.model.job.WORK_PER_TICK", 16)
    WORK[name](whole := Interrupted())
    assert whole.ticks >= 2
    for last in {1, whole.ticks // 3 + 1, 2 * whole.ticks // 3, whole.ticks}:
        with pytest.raises(CancelledError):
            WORK[name](job := Interrupted(last))
        assert job.ticks == last


def test_a_native_call_is_abandoned_while_it_still_runs():
    may_return = threading.Event()
    with pytest.raises(CancelledError):
        linear_solvers.BackgroundCall(may_return.wait, Interrupted(2))
    may_return.set()


def test_a_native_call_passes_on_its_fault():
    with pytest.raises(ZeroDivisionError):
        linear_solvers.BackgroundCall(lambda: 1 / 0, Job())


def test_a_native_result_is_dropped_by_the_thread_that_made_it():
    dropped_by = []

    class Made:
        def __init__(self):
            self.maker = threading.current_thread()

        def __del__(self):
            dropped_by.append(threading.current_thread())

    awaited = linear_solvers.BackgroundCall(Made, Job())
    maker = awaited.result().maker
    del awaited
    gc.collect()
    maker.join(60)
    assert dropped_by == [maker]


def test_leaving_waits_for_an_abandoned_call_and_drops_what_is_held():
    script = """
import time
from lotus_tui.analysis.markov.linear_solvers import BackgroundCall
from lotus_tui.model.job import Job
held, job = BackgroundCall(list, Job()), Job()
job.cancel()
BackgroundCall(lambda: (time.sleep(0.5), print("finished")), job)
"""
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert ended.stdout.strip() == b"finished"
