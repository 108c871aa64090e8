"""The project's FSP source, a line to an element, so that it reads and compares well."""

from __future__ import annotations

from collections.abc import Iterator

from lotus_tui.formats.lotus_xml.document import Document, Spot
from lotus_tui.formats.lotus_xml.extras import Element, attributes_of, content_of
from lotus_tui.formats.lotus_xml.values import pop_text, text_attribute
from lotus_tui.model.program import Program

TAG = "tui-fsp"
_LINE = "tui-line"


def program_element(program: Program) -> Iterator[str]:
    yield f"\t<{TAG}>\n"
    for line in program.text.split("\n"):
        yield f"\t\t<{_LINE}{text_attribute('text', line)}/>\n"
    yield f"\t</{TAG}>\n"


def read_program(document: Document, elements: list[Element]) -> Program | None:
    if not elements:
        return None
    from lotus_tui.languages.fsp import parse_program

    if len(elements) > 1:
        message = f"a project has one <{TAG}>; join this one to the first"
        raise document.error(message, Spot.of(elements[1]))
    (element,) = elements
    lines = list(element.iterchildren(_LINE))
    with document.at(element):
        if len(content_of(element)) > len(lines):
            document.warn(f"<{TAG}> keeps only its <{_LINE}>s", Spot.of(element))
        text = "\n".join(pop_text(attributes_of(line), "text") for line in lines)
    return parse_program(text, job=document.source.job)
