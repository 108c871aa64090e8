"""What an operation is given and what it gives back. Results are data; front ends show them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from fractions import Fraction
from functools import cached_property
from pathlib import Path

from lotus_tui.model.chart import Chart, Trace
from lotus_tui.model.errors import InputError, Span
from lotus_tui.model.job import Job
from lotus_tui.model.logic import Assertion, Starved
from lotus_tui.model.machine import Machine
from lotus_tui.model.program import Process, Program
from lotus_tui.model.project import Model, Project, Value, compiled
from lotus_tui.model.run import Run
from lotus_tui.model.settings import Settings


@dataclass(frozen=True)
class Context:
    """The models that the user chose, and the project that they are in."""

    project: Project
    chosen: tuple[Model | Process, ...]
    job: Job = field(default_factory=Job)
    width: int = 80
    ascii_only: bool = False
    encoding: str | None = None
    is_picked: bool = True
    """False when the user named no model, so that `chosen` is only the default."""
    settings: Settings = field(default_factory=Settings)
    """What `--set` gave. Its single values are in `project` already; `sweep` tries its ranges."""
    files: Sequence[str] = ()
    """The models' files, as a command line names them."""

    def with_values(self, values: Mapping[str, Value]) -> Context:
        """The same choice of models, in a project with these constants and variables."""
        if not values:
            return self
        project = self.project.with_values(values, self.job)
        chosen = [
            project.entry(each.name) if any(each is own for own in self.project.entries) else each
            for each in self.chosen
        ]
        return replace(self, project=project, chosen=tuple(chosen))

    def sweep(self) -> Iterator[tuple[dict[str, Fraction], Context]]:
        """Each point of the ranges, with its context. Without ranges there is one, empty."""
        for point in self.settings.points():
            self.job.tick()
            yield point, self.with_values(point)

    @cached_property
    def models(self) -> tuple[Model, ...]:
        """What was chosen, with processes compiled."""
        return tuple(compiled(each, self.job) for each in self.chosen)

    @cached_property
    def machines(self) -> tuple[Machine, ...]:
        """The models, each chart turned into a machine so that every analysis applies to it."""
        return tuple(self._as_machine(model) for model in self.models)

    @property
    def chart(self) -> Chart:
        """A high-level one comes with the charts that it refers to."""
        model = self.models[-1]
        if not isinstance(model, Chart):
            raise InputError(f"{model.name} is a machine, and this takes a chart or a term")
        if model.fault:
            raise model.fault
        return self._linked(model)

    @property
    def machine(self) -> Machine:
        return self.machines[-1]

    @property
    def drawn_machine(self) -> Machine:
        """For an operation that changes the model, and so cannot take a chart."""
        if not isinstance(model := self.models[-1], Machine):
            raise InputError(f"{model.name} is a chart, and this takes a machine")
        return model

    def _as_machine(self, model: Model) -> Machine:
        if isinstance(model, Machine):
            return model
        from lotus_tui.scenarios import to_machine
        from lotus_tui.scenarios.hmsc import is_endless

        chart = self._linked(model)
        if is_endless(chart):
            raise InputError(
                f"{chart.name} can go round for ever, so make a machine of it first: "
                "`machine --loops N` bounds the rounds, and `lts` keeps them as cycles"
            )
        return to_machine(chart, model.own_delivery, job=self.job)

    def _linked(self, chart: Chart) -> Chart:
        if chart.flow is None:
            return chart
        from lotus_tui.scenarios.hmsc import linked

        return linked(chart, self.project)


class Tone(Enum):
    HEADING = "heading"
    PLAIN = "plain"
    GOOD = "good"
    WARNING = "warning"
    BAD = "bad"

    def mark(self, ascii_only: bool) -> str:
        """A sign that tells the tones apart without colour."""
        signs = {Tone.GOOD: "✓+", Tone.WARNING: "!!", Tone.BAD: "✗x"}.get(self)
        return signs[ascii_only] if signs else ""


@dataclass(frozen=True)
class Finding:
    """One line for people. A `BAD` one means that something checked does not hold."""

    text: str
    tone: Tone = Tone.PLAIN
    run: Run | None = None
    """The reason, which the app replays."""
    remedy: tuple[str, ...] = ()
    """An operation's name and arguments, which the app offers to run."""
    trace: Trace | None = None
    """The reason in a scenario, which the app draws."""
    span: Span | None = None
    """Where in the source it is, if that is known without `run`."""
    claim: Assertion | Starved | None = None
    """What `run` violates, if not just a deadlock or an error."""
    detail: Callable[[], Iterable[str]] | None = None
    """Lines that explain it, made only when they are printed."""
    is_refusal: bool = False
    """Whether bad input or a limit kept this one thing from being checked."""


Writer = Callable[[], Iterable[str]]


@dataclass(frozen=True)
class Result:
    findings: Sequence[Finding] = ()
    data: Mapping[str, object] = field(default_factory=dict)
    """What `--json` prints."""
    picture: Sequence[str] = ()
    """Lines of text. One string is split into its lines."""
    made: Sequence[Model] = ()
    """New models: the app adds them to the project, and `-o` writes them."""
    changed: Sequence[Model] = ()
    """New versions of chosen models: the app replaces those, and `-o` writes the project."""
    files: Mapping[str, Writer] = field(default_factory=dict)
    """What `-o` writes for each extension, when the result is not a model."""
    warnings: Sequence[str] = ()
    """What the command prints as notes. `perform` fills it in from the job."""
    keeps: Sequence[Path] = ()
    """The input files whose whole content the result holds, so that `-o` may name them."""

    program: Program | None = field(default=None, kw_only=True)
    """A new version of the project's source, which is treated as `changed` is."""

    def __post_init__(self) -> None:
        if isinstance(self.picture, str):
            object.__setattr__(self, "picture", self.picture.splitlines())

    @property
    def holds(self) -> bool:
        return all(finding.tone is not Tone.BAD for finding in self.findings)
