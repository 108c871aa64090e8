"""Charts, kept as their text in an element that the Java tool ignores."""

from __future__ import annotations

from typing import cast, get_args

from lotus_tui.formats.lotus_xml import values
from lotus_tui.formats.lotus_xml.document import Document, Spot
from lotus_tui.formats.lotus_xml.extras import BEFORE, Element, attributes_of
from lotus_tui.model.chart import Chart, Notation
from lotus_tui.model.errors import InputError

TAG = "tui-chart"

_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})


def chart_element(chart: Chart) -> str:
    # Imported late, so that projects with no chart do not wait for a parser.
    from lotus_tui.formats.chart_text import notation_of, text_of

    text = text_of(chart)
    own = f'{values.text_attribute("name", chart.name)} notation="{notation_of(chart)}"'
    own += values.exact_attribute("text", text)
    return f"\t<{TAG}{own}>{values.holdable(text).translate(_IN_TEXT)}</{TAG}>\n"


def read_chart(document: Document, element: Element) -> Chart:
    from lotus_tui.formats.chart_text import parse_chart

    attributes = attributes_of(element)
    name = values.pop_text(attributes, "name") or "Chart"
    notation = attributes.pop("notation", "z120")
    if notation not in get_args(Notation):
        raise InputError(f'notation cannot be {notation[:40]!r}; write "z120" or "algebra"')
    if len(element):
        raise InputError(f"a <{TAG}> holds only text; write < as &lt;")
    text = values.exact_text(element.text or "", attributes.pop("tui-text", None))
    if attributes:
        document.warn(f"{name}: dropped the attributes {', '.join(attributes)}", Spot.of(element))
    chart = parse_chart(name, text, cast("Notation", notation), document.source.job)
    if chart.fault:
        message = f"the chart {name} has a mistake on its line {chart.fault.line}"
        document.warn(f"{message}: {chart.fault.message}", Spot.of(element))
    return chart


def loosened(comments: list[str]) -> list[str]:
    """Comments above a chart or variable, for the project to keep: those have no room for them."""
    return [comment.removeprefix(f"{BEFORE}\0") for comment in comments]
