"""`check --set N=2:1:12`: the size, verdict and time at each value of a constant."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple, cast

from lotus_tui.model.errors import InputError, LimitError
from lotus_tui.model.probability import number_text
from lotus_tui.model.settings import json_number
from lotus_tui.model.text import rounded
from lotus_tui.operations.check_findings import summary
from lotus_tui.plugins.results import Context, Finding, Result, Tone


class _Row(NamedTuple):
    point: Mapping[str, Fraction]
    result: Result
    seconds: float

    @property
    def cells(self) -> list[str]:
        models = cast("dict[str, Any]", self.result.data["models"]).values()
        states = rounded(sum(each["states"] for each in models)) if models else ""
        return [*map(number_text, self.point.values()), states, f"{self.seconds:.2f} s"]

    @property
    def data(self) -> dict[str, object]:
        values = {name: json_number(value) for name, value in self.point.items()}
        facts = {"holds": self.result.holds, "seconds": round(self.seconds, 3)}
        return {"values": values, **facts, **self.result.data}


def swept(context: Context, check: Callable[[Context], Result]) -> Result:
    """A row for each point, and then the first failure in full. A limit ends the sweep."""
    rows = []
    for point in context.settings.points():
        context.job.tick(_spelt(point))
        start, refusal = time.perf_counter(), None
        try:
            result = check(context.with_values(point))
        except (InputError, LimitError) as fault:
            refusal = fault
            refused = Finding(str(fault), Tone.BAD, span=fault.span, is_refusal=True)
            result = Result([refused], {"models": {}, "refused": str(fault)})
        rows.append(_Row(point, result, time.perf_counter() - start))
        if isinstance(refusal, LimitError):
            break
    findings = _table([*context.settings.ranges, "states", "time"], rows)
    if failed := next((row for row in rows if any(f.run for f in row.result.findings)), None):
        findings += [Finding(f"It first fails at {_spelt(failed.point)}:"), *failed.result.findings]
    return Result(findings, {"sweep": [row.data for row in rows]})


def _spelt(point: Mapping[str, Fraction]) -> str:
    return " ".join(f"{name}={number_text(value)}" for name, value in point.items())


def _table(header: Sequence[str], rows: Sequence[_Row]) -> list[Finding]:
    cells = [header, *(row.cells for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    first, *lines = ["  ".join(map(str.rjust, each, widths)) for each in cells]
    verdicts = [summary(row.result.findings) for row in rows]
    return [
        Finding(f"    {first}  verdict", Tone.HEADING),
        *(
            replace(verdict, text=f"{line}  {verdict.text}", detail=tuple)
            for line, verdict in zip(lines, verdicts, strict=True)
        ),
    ]
