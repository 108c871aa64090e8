"""The project's variables, each in an element that the Java tool ignores."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from lotus_tui.formats.lotus_xml import values
from lotus_tui.formats.lotus_xml.document import Document, Spot
from lotus_tui.formats.lotus_xml.extras import Element, attributes_of, content_of
from lotus_tui.model.errors import InputError
from lotus_tui.model.project import Value
from lotus_tui.runtime.values import limited_string, parse_name, parse_value, printed

TAG = "tui-variable"

_TYPES = {Fraction: "number", bool: "boolean", str: "string"}


def variable_element(name: str, value: Value) -> str:
    kind = _TYPES.get(type(value), "number")
    own = f'{values.text_attribute("name", name)} type="{kind}"'
    return f"\t<{TAG}{own}{values.text_attribute('value', printed(value))}/>\n"


def read_variables(
    document: Document, elements: Iterable[Element]
) -> tuple[tuple[str, Value], ...]:
    variables: dict[str, Value] = {}
    for element in elements:
        with document.at(element):
            attributes = attributes_of(element)
            name = parse_name(values.pop_text(attributes, "name"))
            if name in variables:
                raise InputError(f"there are two variables named {name!r}; remove one")
            variables[name] = _pop_value(attributes)
            if attributes or content_of(element):
                message = f"the variable {name} keeps only its name, type and value"
                document.warn(message, Spot.of(element))
    return tuple(variables.items())


def _pop_value(attributes: values.Attributes) -> Value:
    if "value" not in attributes:
        raise InputError('value is missing; write one, as in value="1"')
    kind, text = attributes.pop("type", None), values.pop_text(attributes, "value")
    if kind not in (None, *_TYPES.values()):
        raise InputError(f'type cannot be {kind!r:.40}; write "number", "boolean" or "string"')
    value = limited_string(text) if kind == "string" else parse_value(text)
    if kind not in (None, _TYPES[type(value)]):
        raise InputError(f"{text[:40]!r} is not a {kind}")
    return value
