"""The usual names of an event table's columns, and finding a column that the user names."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence
from functools import lru_cache


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


# In order of preference, as `plain` spells them.
CASE = _names("""
    caseconceptname caseid case caseidentifier casenumber caseno casenr casename casekey
    traceid trace idcaso caso numerocaso codigocaso idrastro rastro processinstanceid
    processinstance instanceid instance instancia sessionid session idsessao sessao runid
    processid idprocesso numeroprocesso processo
""")
BARE_ID = "id"
ACTIVITY = _names("""
    conceptname activity activityname atividade nomeatividade actividade actividad eventname
    action actionname acao accao task taskname tarefa event evento eventtype activityid
    operation operacao step etapa
""")
_TIMESTAMP = _names("timetimestamp timestamp")
_OTHER_TIME = _names("""
    datetime eventtime eventtimestamp datahora carimbodatahora time date eventdate data hora
    horario tempo instante momento ts
""")
_WHEN = "(?:timestamp|datetime|time|date|ts|at|on|datahora|data|hora|horario)"
_END = "(?:complet(?:e|ed|ion)|end(?:ed|ing)?|finish(?:ed)?|stop|closed|fim|termino|conclusao)"
_START = "(?:start(?:ed|ing)?|begin|created|inicio)"
_ENDING, _STARTING = (
    re.compile(f"(?:event|activity|task)?(?:{_WHEN}{moment}|{moment}{_WHEN}?)(?:utc)?")
    for moment in (_END, _START)
)
LIFECYCLE = _names("lifecycletransition lifecycle ciclovida")
_LINKING_WORDS = frozenset(("de", "do", "da", "e", "of", "and"))
_TIME_WORD = re.compile(r"^(?!case).*timestamp|^(?:ts|time|datetime)(?:utc|[mun]?s|sec|seconds)$")


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """`ID do Caso` as `idcaso`: no capitals, accents, punctuation or linking words."""
    letters = unicodedata.normalize("NFKD", name.casefold())
    words = re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))
    return "".join([word for word in words if word not in _LINKING_WORDS] or words)


def usual(header: Sequence[str], names: Sequence[str]) -> int | None:
    spelt = [plain(cell) for cell in header]
    return next((spelt.index(name) for name in names if name in spelt), None)


def usual_time(header: Sequence[str]) -> int | None:
    """An activity counts when it completes, so its end comes before its start, however spelt."""
    spelt = list(map(plain, header))
    tests: tuple[Callable[[str], object], ...] = (
        *(name.__eq__ for name in _TIMESTAMP),
        lambda name: _ENDING.fullmatch(name) and re.search("time|hora", name),
        *(name.__eq__ for name in _OTHER_TIME),
        _ENDING.fullmatch,
        lambda name: _STARTING.fullmatch(name) and re.search("time|hora", name),
        _STARTING.fullmatch,
        _TIME_WORD.search,
    )
    return next((at for test in tests for at, name in enumerate(spelt) if test(name)), None)


def named(header: Sequence[str], name: str) -> int | None:
    if name in header:
        return header.index(name)
    return usual(header, [plain(name)]) if plain(name) else None


def numbered(header: Sequence[str], number: str) -> int | None:
    places = [str(place) for place in range(1, len(header) + 1)]
    return places.index(number) if number in places else None
