"""Solving in floats, and proving the error of every entry.

The equations are M x = gain, where no entry of M's inverse is negative. So if some y has
M y >= |gain - M x| in every row, then x is wrong by at most y in every entry. How x and y
were found does not matter, which leaves the solver free to be quick.
"""

from __future__ import annotations

import numpy as np
from scipy.sparse import csr_array

from lotus_tui.analysis.markov.arithmetic import ROUNDOFF, SMALLEST, UntrustedError
from lotus_tui.analysis.markov.equations import Equations
from lotus_tui.analysis.markov.inverse import Inverse, Vector
from lotus_tui.model.job import Job

TOLERANCE = 1.5e-10
"""For one solve. An answer rests on five at most."""

_UNDERFLOW = 1e-300
_NEGLIGIBLE = SMALLEST * 1e-12
"""Entries far below SMALLEST, which are never given as answers, are bounded absolutely."""
_ROUNDS = 30
_LOOSE = 1e-5


def solve(equations: Equations, job: Job) -> Vector:
    with np.errstate(all="ignore"):
        system = _System(equations)
        for thorough in (False, True):
            inverse = Inverse(system.moves, system.leak, job, thorough)
            try:
                return np.maximum(_refined(system, inverse), 0)
            except UntrustedError:
                if not inverse.is_iterative:
                    break
    raise UntrustedError


def _refined(system: _System, inverse: Inverse) -> Vector:
    solution = inverse.apply(system.gain)
    residual, slack = system.residual(solution, system.gain)
    if _is_proved(system, inverse, solution, np.abs(residual) + slack):
        return solution
    last_change = np.inf
    for _ in range(_ROUNDS):
        correction = inverse.apply(residual, _scale(solution))
        # Taken before the two are added, this is free of the rounding of their sum.
        remainder, more_slack = system.residual(correction, residual)
        solution = solution + correction
        if _is_proved(system, inverse, solution, np.abs(remainder) + slack + more_slack):
            return solution
        change = float(np.mean(np.abs(correction) / _scale(solution)))
        if not change < last_change * 0.9:
            break
        last_change = change
        residual, slack = system.residual(solution, system.gain)
    raise UntrustedError


def _scale(solution: Vector) -> Vector:
    return np.abs(solution) + _NEGLIGIBLE


def _is_proved(system: _System, inverse: Inverse, solution: Vector, defect: Vector) -> bool:
    """Whether a solution whose residual is at most `defect` is within the tolerance."""
    allowed, scale = TOLERANCE * solution + _NEGLIGIBLE, _scale(solution)
    if not (np.all(defect <= allowed) and solution.max() < 1 / SMALLEST):
        return False
    # The even part keeps M y clear of zero in rows that happen to have no defect.
    even = max(float(np.mean(defect / scale)), ROUNDOFF * TOLERANCE * 100)
    witness = inverse.apply(defect + even * scale, scale, _LOOSE)
    negated, slack = system.residual(witness, np.zeros_like(witness))
    image = -negated - slack
    return bool(np.all(image > 0) and np.all(witness * np.max(defect / image) <= allowed))


class _System:
    """The equations with each row divided by its diagonal, so that M = I - moves."""

    def __init__(self, equations: Equations) -> None:
        size = len(equations.leak)
        self._row, self._column = equations.row, equations.column
        diagonal = np.bincount(self._row, equations.weight, size) + equations.leak
        self._weight = equations.weight / diagonal[self._row]
        self.leak: Vector = equations.leak / diagonal
        self.gain: Vector = equations.gain / diagonal
        ends = self._row.astype(np.int32), self._column.astype(np.int32)
        self.moves = csr_array((self._weight, ends), shape=(size, size))
        # Covers the rounding of the probabilities themselves, as well as that of a residual.
        self._rounding = (3 * equations.terms + 8) * ROUNDOFF
        self._underflow = (equations.terms * _UNDERFLOW) / diagonal

    def residual(self, solution: Vector, gain: Vector) -> tuple[Vector, Vector]:
        """`gain - M solution`, and a bound on its rounding error.

        Differences between neighbours keep that error small where a run lingers.
        """
        flows = self._weight * (solution[self._column] - solution[self._row])
        leaked = self.leak * solution
        residual = gain - leaked + np.bincount(self._row, flows, len(gain))
        bulk = np.abs(gain) + np.abs(leaked) + np.bincount(self._row, np.abs(flows), len(gain))
        return residual, bulk * self._rounding + self._underflow
