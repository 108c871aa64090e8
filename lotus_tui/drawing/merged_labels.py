"""Parallel transitions drawn as one line, as FSP writes them: `phil.{0,1,2}.sit`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from lotus_tui.drawing.graph import Diagram, Edge

_LONGEST_LABEL = 32


def bundled(diagram: Diagram) -> tuple[Diagram, dict[int, int]]:
    """The diagram, and for each transition the key of the line that now stands for it."""
    parallel: dict[tuple[int, int], list[Edge]] = defaultdict(list)
    for edge in diagram.edges:
        parallel[edge.source, edge.target].append(edge)
    bundles = [bundle for edges in parallel.values() for bundle in _short_enough(edges)]
    edges = tuple(replace(bundle[0], label=_label(bundle)) for bundle in bundles)
    lines = {edge.key: bundle[0].key for bundle in bundles for edge in bundle}
    return replace(diagram, edges=edges), lines


def _short_enough(edges: Sequence[Edge]) -> Iterator[list[Edge]]:
    bundle: list[Edge] = []
    for edge in edges:
        if bundle and len(_label([*bundle, edge])) > _LONGEST_LABEL:
            yield bundle
            bundle = []
        bundle.append(edge)
    yield bundle


def _label(bundle: Sequence[Edge]) -> str:
    if len(bundle) == 1:
        return bundle[0].label
    labels = [edge.label.split(".") for edge in bundle]
    head = _shared([words[:-1] for words in labels])
    tail = _shared([words[: len(head) : -1] for words in labels])[::-1]
    middles = (".".join(words[len(head) : len(words) - len(tail)]) for words in labels)
    return ".".join([*head, "{" + ",".join(middles) + "}", *tail])


def _shared(lists: Sequence[Sequence[str]]) -> list[str]:
    alike = takewhile(lambda words: len(set(words)) == 1, zip(*lists, strict=False))
    return [words[0] for words in alike]
