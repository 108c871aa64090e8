"""A machine's alphabet and, for a composed one, each component's own states."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from lotus_tui.formats.lotus_xml.extras import Element, attributes_of
from lotus_tui.formats.lotus_xml.values import pop_text, text_attribute
from lotus_tui.model.column import Column, Indices
from lotus_tui.model.errors import InputError
from lotus_tui.model.machine import Machine, Part


def names_in(element: Element, tag: str) -> list[str]:
    return [pop_text(attributes_of(child), "name") for child in element.iterchildren(tag)]


def read_parts(
    elements: Sequence[Element],
    local_states: Sequence[str],
    error: Callable[[str, int], InputError],
) -> tuple[Part, ...]:
    """`local_states` has each state's `tui-locals`: an index into each part's `<tui-local>`s."""
    if not elements:
        return ()
    names = [names_in(element, "tui-local") for element in elements]
    sizes = [len(own) for own in names]
    known = [{str(code): code for code in range(size)} for size in sizes]
    codes = np.empty((len(local_states), len(elements)), np.int32)
    for state, text in enumerate(local_states):
        try:
            pairs = zip(known, text.split(), strict=True)
            codes[state] = [own[word] for own, word in pairs] if text else sizes
        except (KeyError, ValueError):
            raise error(
                "tui-locals needs the number of one <tui-local> of each <tui-part>; "
                "mend it or remove it",
                state,
            ) from None
    return tuple(
        Part(
            pop_text(attributes_of(element), "name"),
            frozenset(names_in(element, "tui-action")),
            Column(column, (*own, "") if len(own) in column else tuple(own)),
        )
        for element, own, column in zip(elements, names, codes.T, strict=True)
    )


def locals_attributes(machine: Machine, states: Indices) -> list[str]:
    if not machine.parts:
        return [""] * len(states)
    codes = np.column_stack([part.states.codes[states] for part in machine.parts])
    return [f' tui-locals="{" ".join(map(str, row))}"' for row in codes.tolist()]


def alphabet_and_parts(machine: Machine) -> Iterator[str]:
    if machine.blocked:
        yield "\t\t<tui-alphabet>\n"
        yield from _named("tui-action", sorted(machine.blocked))
        yield "\t\t</tui-alphabet>\n"
    for part in machine.parts:
        yield f"\t\t<tui-part{text_attribute('name', part.name)}>\n"
        yield from _named("tui-action", sorted(part.alphabet))
        yield from _named("tui-local", part.states.values)
        yield "\t\t</tui-part>\n"


def _named(tag: str, names: Iterable[str]) -> Iterator[str]:
    return (f"\t\t\t<{tag}{text_attribute('name', name)}/>\n" for name in names)
