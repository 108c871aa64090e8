"""The marks as a table, as a CSV file and as a page for each student."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from lotus_tui.formats.logs.delimited import row_of
from lotus_tui.model.errors import InputError, listing
from lotus_tui.model.job import Job
from lotus_tui.model.merged_labels import merged
from lotus_tui.model.project import unused_name
from lotus_tui.model.text import counted, printable
from lotus_tui.operations.marking.pool import Marks
from lotus_tui.plugins import files
from lotus_tui.plugins.drafts import write_atomically
from lotus_tui.plugins.results import Finding, Tone

_WIDEST_NAME = 40
Sheet = Mapping[str, Marks]


def _score(marks: Marks) -> str:
    return f"{sum(marks.checks.values())}/{len(marks.checks)}"


def table(sheet: Sheet) -> Iterator[Finding]:
    """A lone submission gets its whole feedback, as a student wants it."""
    width = min(max(map(len, sheet)), _WIDEST_NAME)
    for name, marks in sheet.items():
        why = f"lacks {counted(len(marks.lacking), 'action')}; " * bool(marks.lacking)
        why += f"fails {listing(marks.failed)}" * bool(marks.failed)
        yield Finding(
            f"{name:{width}}  {_score(marks)}  {marks.refused or why}".rstrip(),
            Tone.BAD if marks.failed else Tone.GOOD,
            detail=marks.feedback.copy if len(sheet) == 1 else None,
        )
    if len(sheet) > 1:
        failures = Counter(name for marks in sheet.values() for name in marks.failed)
        passed = sum(not marks.failed for marks in sheet.values())
        often = listing(f"{name} by {count}" for name, count in failures.most_common())
        yield Finding(
            f"{passed} of {len(sheet)} pass every check" + f"; failed: {often}" * bool(often),
            Tone.HEADING,
        )


def as_csv(sheet: Sheet, checks: Sequence[str]) -> Iterator[str]:
    """A check is 1 or 0, so that a spreadsheet can weigh and add them."""
    yield row_of(["submission", *checks, "passed", "out of", "lacking", "refused"])
    for name, marks in sheet.items():
        numbers = [*map(int, marks.checks.values()), sum(marks.checks.values()), len(checks)]
        texts = name, *map(str, numbers), merged(marks.lacking), marks.refused or ""
        yield row_of(map(printable, texts))


def write_feedback(sheet: Sheet, folder: Path, job: Job) -> None:
    pages = {folder / f"{stem}.txt": name for name, stem in _stems(list(sheet)).items()}
    if taken := [page for page in pages if files.is_among(page, job.inputs)]:
        raise InputError("the feedback would replace this input", file=str(taken[0]))
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as fault:
        raise InputError(f"cannot make the folder: {fault.strerror}", file=str(folder)) from None
    for page, name in pages.items():
        marks = sheet[name]
        subject = f"{marks.model} in {name}" if marks.model else name
        lines = f"{subject} passes {_score(marks)} of the checks.", "", *marks.feedback
        write_atomically(page, (f"{printable(line)}\n" for line in lines))


def _stems(names: Sequence[str]) -> dict[str, str]:
    """`ada` for `class/ada.lts`; with the folder's name too where files share theirs."""
    paths = {name: Path(name.removeprefix("example:")).absolute() for name in names}
    own = {name: path.name if path.is_dir() else path.stem for name, path in paths.items()}
    uses, stems, taken = Counter(own.values()), {}, set[str]()
    for name, stem in own.items():
        wanted = stem if uses[stem] == 1 else f"{paths[name].parent.name}_{stem}"
        stems[name] = unused_name(wanted, taken)
        taken.add(stems[name])
    return stems
