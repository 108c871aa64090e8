"""A column of times as keys to sort by, in each way that it can be read."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cache, partial
from operator import add, attrgetter, itemgetter
from sys import intern
from typing import Any, NamedTuple

from lotus_tui.formats.logs.columns import plain
from lotus_tui.formats.logs.options import TimeFormat

_SECOND = 10**9
_DAY = 86_400 * _SECOND
_MONTHS = {
    name: number
    for names in (
        "jan feb mar apr may jun jul aug sep oct nov dec",
        "jan fev mar abr mai jun jul ago set out nov dez",
    )
    for number, name in enumerate(names.split(), 1)
}
_DAY_WORDS = re.compile(r"mon|tue|wed|thu|fri|sat|sun|seg|ter|qua|qui|sex|sab|dom|fei|t$|a[ts]$|$")
_ZONES = {
    "Z": 0,
    "UTC": 0,
    "GMT": 0,
    "WET": 0,
    "WEST": 1,
    "BST": 1,
    "CET": 1,
    "CEST": 2,
    "EET": 2,
    "EEST": 3,
    "BRT": -3,
    "BRST": -2,
    "EST": -5,
    "EDT": -4,
    "CST": -6,
    "CDT": -5,
    "MST": -7,
    "MDT": -6,
    "PST": -8,
    "PDT": -7,
    "JST": 9,
}
_CLOCK = re.compile(
    r"(?<!\d)(\d\d?)[:h](\d\d)(?::(\d\d)(?:[.,](\d{1,18}))?)?(?!\d)(?:\s*([ap])\.?m\b\.?)?"
    rf"(?:\s*({'|'.join(_ZONES)})\b)?(?:\s*([-+])(\d\d?)(?::?(\d\d))?(?![\d/.-]))?",
    re.ASCII | re.IGNORECASE,
)
_DATE = re.compile(r"\d{1,4}([-/.])\w{1,9}\1\d{2,4}|\d\d? \w{3,9},? \d{4}|\w{3,9} \d\d?, \d{4}")
_SURELY_A_DATE = re.compile(r"\d{4}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2\d{4}")
_DOTTED_CLOCK = re.compile(r"(?<=\d)[ :T]\d\d?\.\d\d(?:\.\d\d)?$")
_NUMBERS = {
    "point": re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?(?:e[-+]?\d{1,3})?"),
    "comma": re.compile(r"[-+]?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d+)?(?:e[-+]?\d{1,3})?"),
}
_BEYOND_MICROSECONDS = re.compile(r"[.,]\d{7}")

Pace = Callable[[Sequence[Any]], Iterable[Any]]
"""Goes through a long column, reporting progress."""


class UnreadableTimeError(ValueError):
    def __init__(self, event: int) -> None:
        self.event = event


class Reading(NamedTuple):
    format: str
    keys: Sequence[Any]
    zoned: Sequence[bool] = ()
    """Whether each time names its zone."""


def looks_like_time(text: str) -> bool:
    """A date, a time of day or both, as opposed to a number or a name."""
    if _SURELY_A_DATE.match(text):
        return True
    if not _DATE.match(text) and not _CLOCK.search(text):
        return False
    try:
        return bool(_moments([text], None, iter))
    except UnreadableTimeError:
        return False


def is_clock(text: str) -> bool:
    return bool(_CLOCK.fullmatch(text))


def is_date(text: str) -> bool:
    return looks_like_time(text) and not _CLOCK.search(text)


def readings(texts: Sequence[str], wanted: TimeFormat | None, pace: Pace) -> list[Reading]:
    """Those that suit every one of `texts`. With none, the error names the furthest reached."""
    furthest = 0
    for attempt in (_whole_numbers, _iso, _numbers, _moments):
        try:
            if found := attempt(texts, wanted, pace):
                return found
        except UnreadableTimeError as fault:
            furthest = max(furthest, fault.event)
    raise UnreadableTimeError(furthest)


def _whole_numbers(texts: Sequence[str], _: TimeFormat | None, pace: Pace) -> list[Reading]:
    try:
        return [Reading("number", list(map(int, pace(texts))))]
    except ValueError:
        return []


def _iso(texts: Sequence[str], _: TimeFormat | None, pace: Pace) -> list[Reading]:
    if _NUMBERS["point"].fullmatch(texts[0]) or _is_too_fine(texts):
        return []
    try:
        keys = list(map(datetime.fromisoformat, pace(texts)))
    except ValueError:
        return []
    return [_of_datetimes("iso", keys, pace)]


def _is_too_fine(texts: Sequence[str]) -> bool:
    return bool(_BEYOND_MICROSECONDS.search(" ".join(texts[:999])))


def _of_datetimes(format: str, keys: list[datetime], pace: Pace) -> Reading:
    return Reading(format, keys, list(map(bool, map(attrgetter("tzinfo"), pace(keys)))))


def _numbers(texts: Sequence[str], wanted: TimeFormat | None, pace: Pace) -> list[Reading]:
    marks = [wanted] if wanted in ("point", "comma") else list(_NUMBERS)
    found = _each_way(texts, {str(mark): partial(_number, str(mark)) for mark in marks}, pace)
    return [Reading(mark, keys) for mark, keys in found.items()]


def _number(mark: str, text: str) -> Decimal:
    text = "".join(text.lower().split())
    if not _NUMBERS[mark].fullmatch(text):
        raise ValueError(text)
    grouping = "," if mark == "point" else "."
    return Decimal(text.replace(grouping, "").replace(",", "."))


def _orders(wanted: TimeFormat | None) -> list[str]:
    return [str(wanted)] if wanted in ("dmy", "mdy", "ymd") else ["dmy", "mdy"]


def _moments(texts: Sequence[str], wanted: TimeFormat | None, pace: Pace) -> list[Reading]:
    """Days and times of day repeat, so each is worked out once."""
    days, clocks = _days_and_clocks(texts, pace)
    if " " in days and any(map(str.strip, days)):
        raise UnreadableTimeError(days.index(" "))
    orders = _orders(wanted)
    ways = _each_way(days, {order: cache(partial(_midnight, order)) for order in orders}, pace)
    zoned = list(map(itemgetter(1), pace(clocks)))
    return [
        Reading(order, list(map(add, starts, map(itemgetter(0), pace(clocks)))), zoned)
        for order, starts in ways.items()
    ]


def _days_and_clocks(texts: Sequence[str], pace: Pace) -> tuple[list[str], list[tuple[int, bool]]]:
    """The day is a space where there is only a time of day."""
    days, clocks, clock_of = [], [], cache(_clock)
    splits_at_space = is_clock(texts[0].partition(" ")[2])
    for event, text in enumerate(pace(texts)):
        day, _, rest = text.partition(" ")
        clock = clock_of(rest) if splits_at_space else None
        if clock is None:
            text = _DOTTED_CLOCK.sub(_with_colons, text)
            found = _CLOCK.search(text)
            day = text.replace(found[0], " ", 1) if found else text
            clock = clock_of(found[0] if found else "0:00")
        if not text or clock is None:
            raise UnreadableTimeError(event)
        days.append(intern(day))
        clocks.append(clock)
    return days, clocks


def _with_colons(clock: re.Match[str]) -> str:
    return " " + clock[0][1:].replace(".", ":")


def _each_way(
    texts: Sequence[str], ways: dict[str, Callable[[str], Any]], pace: Pace
) -> dict[str, list[Any]]:
    found, furthest = {}, 0
    for name, convert in ways.items():
        values: list[Any] = []
        try:
            values.extend(map(convert, pace(texts)))
            found[name] = values
        except (ValueError, ArithmeticError):
            furthest = max(furthest, len(values))
    if not found:
        raise UnreadableTimeError(furthest)
    return found


def _clock(text: str) -> tuple[int, bool] | None:
    """Nanoseconds from midnight, in UTC if it names a zone, and whether it does."""
    found = _CLOCK.fullmatch(text)
    if not found:
        return None
    hours, minutes, seconds, fraction, half, zone, sign, east, east_minutes = found.groups("")
    hour = int(hours) % 12 + 12 * (half.lower() == "p") if half else int(hours)
    if int(minutes) > 59 or int(seconds or 0) > 60 or int(hours) > (12 if half else 99):
        return None
    offset = (int(east or 0) * 60 + int(east_minutes or 0)) * (-1 if sign == "-" else 1)
    minute = (hour - _ZONES.get(zone.upper(), 0)) * 60 + int(minutes) - offset
    nanoseconds = int(fraction[:9].ljust(9, "0"))
    return (minute * 60 + int(seconds or 0)) * _SECOND + nanoseconds, bool(zone or sign)


def _midnight(order: str, text: str) -> int:
    if text == " ":
        return 0
    text = re.sub(r"(?<=\d)(?:st|nd|rd|th|º)|\b[dD]e\b", " ", text)
    numbers = re.findall(r"\d+", text)
    words = [plain(word)[:3] for word in re.findall(r"[^\W\d_]+", text)]
    months = [_MONTHS.get(word, 0) for word in words if not _DAY_WORDS.match(word)]
    if len(numbers) + len(months) != 3 or len(months) > 1:
        raise ValueError(text)
    if len(numbers[0]) == 4:
        order = "ymd"
    parts = dict(zip(order.replace("m", "") if months else order, map(int, numbers), strict=True))
    year = parts["y"]
    if year < 100:
        year += 2000 if year < 69 else 1900
    return date(year, months[0] if months else parts["m"], parts["d"]).toordinal() * _DAY
