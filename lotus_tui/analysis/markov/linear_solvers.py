"""Unchecked solutions of (I - matrix) x = b by sparse LU or BiCGSTAB, component by component.

Both are needed: LU fills in on a random graph, and iteration converges slowly on a grid.
"""

from __future__ import annotations

import atexit
import weakref
from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import pairwise
from threading import Event, Thread, current_thread
from typing import Generic, Protocol, TypeVar

import numpy as np
from scipy.sparse import csgraph, csr_array, eye_array
from scipy.sparse.linalg import SuperLU, splu

from lotus_tui.analysis.markov.arithmetic import UntrustedError
from lotus_tui.analysis.markov.fill_in import Matrix, Vector, reduced, width
from lotus_tui.model.column import Indices
from lotus_tui.model.job import Job

_LARGE_COMPONENT = 300
_WIDEST_FACTORED = 5_000
"""LU takes time as the cube of the width."""
_QUICKLY_FACTORED = 1_500
_TIGHT = 1e-13
_QUICK_STEPS, _THOROUGH_STEPS = 150, 1_500


class _Solver(Protocol):
    def apply(self, rhs: Vector, scale: Vector | None, tolerance: float) -> Vector: ...


class Inverse:
    """Applies the inverse of I - matrix, by block back-substitution over the strong components.

    `thorough` spends more on the components that would otherwise be iterated.
    """

    def __init__(self, matrix: Matrix, leak: Vector, job: Job, thorough: bool) -> None:
        self._job = job
        self.is_iterative = False
        component = csgraph.connected_components(matrix, connection="strong")[1]
        # SciPy numbers successors first. Were that to change, the proof would fail, not lie.
        keys = component.astype(np.int64) << 32 | np.arange(len(leak))
        self._order = np.sort(keys) & 0xFFFFFFFF  # A stable argsort, several times as quick.
        matrix, leak = matrix[self._order][:, self._order], leak[self._order]
        self._blocks: list[tuple[slice, Matrix, _Solver]] = []
        for block, is_large in _blocks(np.bincount(component)):
            job.tick("factoring")
            own, earlier = _split(matrix, block)
            if not is_large:
                solver: _Solver = _LU(own, job, in_order=True)
            elif width(own) <= 5 * np.sqrt(own.shape[0]):
                solver = _LU(own, job)
            else:
                self.is_iterative = True
                lost = leak[block] + earlier.sum(axis=1)
                solver = _Reduced(own, lost, job) if thorough else _BiCGSTAB(own, _QUICK_STEPS, job)
            self._blocks.append((block, earlier, solver))

    def apply(self, rhs: Vector, scale: Vector | None = None, tolerance: float = _TIGHT) -> Vector:
        """`scale` is the size of each entry, for iteration to treat small ones with care."""
        rhs, found = rhs[self._order], np.empty(len(rhs))
        for block, earlier, solver in self._blocks:
            self._job.tick("solving")
            sizes = None if scale is None else scale[self._order[block]]
            found[block] = solver.apply(
                rhs[block] + earlier @ found[: block.start], sizes, tolerance
            )
        solution = np.empty(len(rhs))
        solution[self._order] = found
        return solution


def _blocks(sizes: Indices) -> Iterator[tuple[slice, bool]]:
    """Each large component alone, and the small ones between them together."""
    ends = np.cumsum(sizes)
    large = sizes > _LARGE_COMPONENT
    starts = set((ends - sizes)[large].tolist())
    for start, stop in pairwise(sorted({0, *starts, *ends[large].tolist(), int(ends[-1])})):
        yield slice(start, stop), start in starts


def _split(matrix: Matrix, block: slice) -> tuple[Matrix, Matrix]:
    """The entries within a block, and those from it to the blocks before."""
    if block == slice(0, matrix.shape[0]):
        return matrix, csr_array((block.stop, 0))
    rows = matrix[block]
    return rows[:, block], rows[:, : block.start]


class _LU:
    def __init__(self, matrix: Matrix, job: Job, in_order: bool = False) -> None:
        factor = partial(_factors, matrix, in_order)
        is_quick = matrix.shape[0] <= _QUICKLY_FACTORED
        self._factors = cache(factor) if is_quick else BackgroundCall(factor, job).result
        self._factors()

    def apply(self, rhs: Vector, scale: Vector | None, tolerance: float) -> Vector:
        return self._factors().solve(rhs)


def _factors(matrix: Matrix, in_order: bool) -> SuperLU[np.float64]:
    system = (eye_array(matrix.shape[0], format="csr") - matrix).tocsc()
    try:
        # The diagonal dominates, so pivoting would only add fill.
        return splu(
            system,
            permc_spec="NATURAL" if in_order else "MMD_AT_PLUS_A",
            diag_pivot_thresh=0,
            relax=1,
            panel_size=1 if in_order else 8,
            options={"SymmetricMode": True},
        )
    except (RuntimeError, MemoryError):
        raise UntrustedError from None


class _BiCGSTAB:
    def __init__(self, matrix: Matrix, steps: int, job: Job) -> None:
        self._moves, self._steps, self._job = matrix, steps, job

    def apply(self, rhs: Vector, scale: Vector | None, tolerance: float) -> Vector:
        matrix = self._moves
        if scale is not None:
            ratios = scale[matrix.indices] / np.repeat(scale, np.diff(matrix.indptr))
            matrix = csr_array((matrix.data * ratios, matrix.indices, matrix.indptr), matrix.shape)
            rhs = rhs / scale
        if not (peak := np.abs(rhs).max()):
            return rhs
        solution: Vector = self._bicgstab(matrix, rhs / peak, tolerance) * peak
        return solution if scale is None else solution * scale

    def _bicgstab(self, matrix: Matrix, rhs: Vector, tolerance: float) -> Vector:
        """SciPy's breaks down when few entries of `rhs` are set; a full shadow vector does not."""
        shadow = np.random.default_rng(0).random(len(rhs))
        solution, residual, direction = np.zeros(len(rhs)), rhs.copy(), rhs.copy()
        rho = _dot(shadow, residual)
        for _ in range(self._steps):
            self._job.tick()
            v = direction - matrix @ direction
            alpha = rho / _dot(shadow, v)
            residual -= alpha * v
            solution += alpha * direction
            worst = np.abs(residual).max()
            if worst <= tolerance:
                return solution
            if not np.isfinite(worst):
                break
            t = residual - matrix @ residual
            omega = _dot(t, residual) / _dot(t, t)
            solution += omega * residual
            residual -= omega * t
            last_rho, rho = rho, _dot(shadow, residual)
            direction -= omega * v
            direction *= rho / last_rho * alpha / omega
            direction += residual
        raise UntrustedError


def _dot(left: Vector, right: Vector) -> np.float64:
    # BLAS would wake its threads for each of these, which costs more than the sum.
    return np.float64(np.einsum("i,i", left, right))


class _Reduced:
    """Eliminates the paths and trees that slow iteration down, then solves for the core."""

    def __init__(self, matrix: Matrix, leak: Vector, job: Job) -> None:
        self._layers, matrix = reduced(matrix, leak, job)
        narrow = width(matrix) <= _WIDEST_FACTORED
        self._core = _LU(matrix, job) if narrow else _BiCGSTAB(matrix, _THOROUGH_STEPS, job)

    def apply(self, rhs: Vector, scale: Vector | None, tolerance: float) -> Vector:
        set_aside = []
        for gone, into, _, diagonal in self._layers:
            set_aside.append(rhs[gone])
            rhs = (rhs[~gone] + into @ rhs[gone]) / diagonal
            scale = None if scale is None else scale[~gone]
        solution = self._core.apply(rhs, scale, tolerance)
        for gone, _, onward, _ in reversed(self._layers):
            whole = np.empty(len(gone))
            whole[~gone], whole[gone] = solution, set_aside.pop() + onward @ solution
            solution = whole
        return solution


_POLL_SECONDS = 0.05

T = TypeVar("T")

_holders: dict[Thread, Event] = {}
"""The threads of `BackgroundCall`, each with the event that lets it end."""


class BackgroundCall(Generic[T]):
    """The result of a call that releases the GIL. If the job is cancelled, the call runs on alone.

    The call's thread stays to drop the result, since SuperLU frees memory only in the thread
    that allocated it.
    """

    def __init__(self, call: Callable[[], T], job: Job) -> None:
        self._results: list[T] = []
        faults: list[Exception] = []
        done, unwanted = Event(), Event()
        weakref.finalize(self, unwanted.set)
        thread = Thread(
            target=_hold, args=(call, self._results, faults, done, unwanted), daemon=True
        )
        _holders[thread] = unwanted
        thread.start()
        while not done.wait(_POLL_SECONDS):
            job.tick()
        if faults:
            raise faults.pop()

    def result(self) -> T:
        return self._results[0]


def _hold(
    call: Callable[[], T], results: list[T], faults: list[Exception], done: Event, unwanted: Event
) -> None:
    try:
        results.append(call())
    except Exception as fault:
        faults.append(fault)
    done.set()
    unwanted.wait()
    results.clear()
    del _holders[current_thread()]


@atexit.register
def _end_holders() -> None:
    """SuperLU crashes if the interpreter is taken down around it."""
    for thread, unwanted in _holders.copy().items():
        unwanted.set()
        thread.join()
