"""The files named on a command line, and how they are shared out among runs of an operation."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, cast

from lotus_tui.model.chart import Chart
from lotus_tui.model.errors import InputError, LotusError, listing
from lotus_tui.model.job import Job
from lotus_tui.model.program import Process
from lotus_tui.model.project import Model, Project, unused_name
from lotus_tui.model.source import Output
from lotus_tui.operations.formats import NATIVE
from lotus_tui.plugins import files, invocation
from lotus_tui.plugins.registry import Operation
from lotus_tui.plugins.results import Context, Finding, Result, Tone
from lotus_tui.plugins.shipped import locate

Perform = Callable[[Project, tuple[Model | Process, ...]], Result]
_SPACING = str.maketrans("", "", ' \t\n"')


class Request(NamedTuple):
    operation: Operation
    files: Sequence[str]
    models: Sequence[str]
    encoding: str | None
    job: Job

    @property
    def is_by_file(self) -> bool:
        return self.operation.by_file and len(self.files) > 1

    def load(self, file: str) -> Project:
        return files.load(file, encoding=self.encoding, job=self.job)

    def write(self, result: Result, context: Context, path: Path) -> None:
        """What `-o` does. It may name a model's file only if all that is there is kept."""
        is_report = path.suffix.lower() in result.files
        if not is_report and files.is_among(path, map(locate, self.files)):
            held = self._whole(path)
            _check_kinds(held, result.made, path)
            if result.made and not files.writer_for(path).one_model:
                result, context = self._added_to(held, result, context)
            result = replace(result, keeps=[path])
        invocation.write_result(result, context, path)

    def _whole(self, path: Path) -> Project:
        """The project in a file that would come back as it is, blanks and quotes aside."""
        source, writer = files.read_source(path, self.encoding, Job()), files.writer_for(path)
        reader = files.reader_for(source)
        assert reader.read is not None and writer.write is not None
        held = reader.read(source)
        if reader.name == writer.name == NATIVE:
            return held
        with suppress(LotusError):
            again = "".join(writer.write(held, Output()))
            if again.translate(_SPACING) == source.text.translate(_SPACING):
                return held
        raise InputError(
            f"-o names an input, and writing it as {writer.name} would not keep all that is in "
            "it; choose another name",
            file=str(path),
        )

    def _added_to(self, held: Project, result: Result, context: Context) -> tuple[Result, Context]:
        if kept := [name for name in held.names if all(name != m.name for m in result.made)]:
            self.job.warn(f"-o names an input, so the file keeps {listing(kept)}")
        return replace(result, made=(), changed=result.made), replace(context, project=held)


def _check_kinds(held: Project, made: Sequence[Model], path: Path) -> None:
    """A machine never takes the place of a chart, nor a chart that of a machine."""
    one_model = files.writer_for(path).one_model
    for old, new in product(held.models, made):
        if (one_model or old.name == new.name) and type(old) is not type(new):
            raise InputError(
                f"-o names an input, and {old.name} in it would be lost; choose another name",
                file=str(path),
            )


def together(request: Request, perform: Perform) -> Result:
    """One run, on all the files as one project."""
    projects = [request.load(file) for file in request.files] or [Project("Untitled")]
    return _joined(request, projects, perform)


def _joined(request: Request, projects: Sequence[Project], perform: Perform) -> Result:
    operation, _, names, _, job = request
    if operation.pair:
        # Joining the files would rename their models, and compile every process of the second.
        return perform(projects[0], invocation.choose_pair(projects, names, operation, job))
    project = reduce(lambda joined, other: joined.including(other, job), projects)
    return perform(project, invocation.choose(project, names, operation, job))


def by_file(request: Request, perform: Perform) -> tuple[Result, dict[str, LotusError]]:
    """A run for each file, and the error of each file that has one, which stops no other."""
    loaded: list[tuple[str, Project]] = []
    errors: dict[str, LotusError] = {}
    for file in request.files:
        try:
            loaded.append((file, request.load(file)))
        except LotusError as error:
            errors[file] = error
    projects = [project for _, project in loaded]
    if not errors and _only_make_sense_joined(projects, request.models):
        return _joined(request, projects, perform), errors
    results: list[tuple[str, Result]] = []
    for file, project in loaded:
        names = [name for name in request.models if name in project.names]
        if request.models and not names:
            request.job.warn(f"{file} is skipped, as it has no {listing(request.models)}")
            continue
        try:
            chosen = invocation.choose(project, names, request.operation, request.job)
            results.append((file, perform(project, chosen)))
        except LotusError as error:
            error.file = error.file or file
            errors[file] = error
    return _merged(results, errors), errors


def _only_make_sense_joined(projects: Sequence[Project], wanted: Sequence[str]) -> bool:
    """If a high-level chart refers to another file's chart, or -m to a name such as `Door_2`."""
    known = {name for project in projects for name in project.names}
    return not known.issuperset(wanted) or any(
        name in known and name not in project.names
        for project in projects
        for model in project.models
        if isinstance(model, Chart) and model.flow
        for name in model.flow.references
    )


def _merged(results: Sequence[tuple[str, Result]], errors: dict[str, LotusError]) -> Result:
    findings: list[Finding] = []
    pictures: list[str] = []
    models: dict[str, object] = {}
    for file, result in results:
        findings += [Finding(f"== {file}", Tone.HEADING), *result.findings]
        pictures += ["", f"== {file}", *result.picture] if result.picture else []
        for name, facts in cast("dict[str, Any]", result.data.get("models", {})).items():
            models[unused_name(name, models)] = {**facts, "file": file}
    refused = {file: str(error) for file, error in errors.items()}
    hints, scenarios = (
        [
            {**each, "file": file}
            for file, result in results
            for each in cast("list[dict[str, Any]]", result.data.get(key, ()))
        ]
        for key in ("hints", "scenarios")
    )
    data = {"models": models, "refused": refused, "hints": hints}
    return Result(findings, data | ({"scenarios": scenarios} if scenarios else {}), pictures)
