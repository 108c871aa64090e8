"""Unknown attributes, elements and comments: kept as `Extras` on reading, restored on writing.

Some of it lies beside its owner, or on an element that the model has no object for, such as
`<states>`. The attribute's name or the child's text then begins with that place and a NUL,
which XML cannot contain.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from copy import copy

from lxml import etree

from lotus_tui.formats.lotus_xml.values import Attributes, escaped
from lotus_tui.formats.xml_document import Element, ElementError
from lotus_tui.model.errors import InputError
from lotus_tui.model.transitions import NO_EXTRAS, Extras

BEFORE, AFTER = "before", "after"

_PARENTS = {
    "project": "",
    "component": "<project>",
    "state": "the <states> of a <component>",
    "transition": "the <transitions> of a <component>",
}
"""The Java tool acts on these elements at any depth, so they cannot be passed over."""

_MEANINGFUL = {
    *("name", "id", "x", "y", "label", "initial", "final", "error", "bigstate"),
    *("from", "to", "prob", "guard"),
}
_PREFIXES = {
    "http://www.w3.org/XML/1998/namespace": "xml",
    "http://www.w3.org/2001/XMLSchema-instance": "xsi",
}


def attributes_of(element: Element) -> Attributes:
    return dict(element.items())  # type: ignore[arg-type]


def extras_of(unread: Attributes, children: Iterable[str] = ()) -> Extras:
    """Refuses a known attribute in other letter case, which would be passed over unseen."""
    for name in unread:
        if name not in _MEANINGFUL and name.lower() in _MEANINGFUL:
            raise InputError(f"letter case matters in XML; write {name} as {name.lower()}")
    children = tuple(children)
    return Extras(tuple(unread.items()), children) if unread or children else NO_EXTRAS


def kept(node: Element) -> str:
    """An unknown element, a comment or a processing instruction as text."""
    for inner in node.iter("*"):
        name = inner.tag.rpartition("}")[2].lower() if inner.prefix is None else ""
        if name in _PARENTS and inner.tag != name:
            raise ElementError(f"write <{name}> in small letters, with no namespace", inner)
        if name in _PARENTS:
            home = f"directly in {_PARENTS[name]}" if _PARENTS[name] else "only at the top"
            raise ElementError(f"a <{name}> belongs {home}", inner)
    # A copy declares only the namespaces that it uses, not all those around it.
    return etree.tostring(copy(node), encoding="unicode", with_tail=False)


def kept_text(text: str | None) -> list[str]:
    return [escaped(text.strip())] if text and text.strip() else []


class Siblings:
    """Sorts the children of one element into those that are read and those only kept."""

    def __init__(self, *known: str) -> None:
        self._known = known
        self._loose: list[str] = []
        self.comments: list[str] = []
        """Those that wait to see what follows them."""

    def known(self, nodes: Iterable[Element]) -> Iterator[tuple[Element, list[str]]]:
        """Each known element, with the comments just above it."""
        for node in nodes:
            if node.tag in self._known:
                above, self.comments = self.comments, []
                yield node, [f"{BEFORE}\0{comment}" for comment in above]
            elif isinstance(node, etree._Comment):
                self.comments.append(kept(node))
            else:
                self._loose += [*self.comments, kept(node)]
                self.comments = []
            self._loose += kept_text(node.tail)

    def rest(self, parent: Element) -> list[str]:
        """What belongs to the parent itself."""
        return [*kept_text(parent.text), *self._loose, *self.comments]


def content_of(element: Element) -> list[str]:
    """Everything inside an element that has no known children."""
    content = kept_text(element.text)
    for node in element:
        content += [kept(node), *kept_text(node.tail)]
    return content


def including(extras: Extras, place: str, other: Extras) -> Extras:
    """`extras` with `other` stored under `place`."""
    attributes = {f"{place}\0{name}": value for name, value in other.attributes}
    return Extras(
        tuple((dict(extras.attributes) | attributes).items()),
        (*extras.children, *(f"{place}\0{child}" for child in other.children)),
    )


def stored_at(extras: Extras, place: str) -> Extras:
    """What `including` stored under `place`."""
    mark = f"{place}\0"
    return Extras(
        tuple(
            (n.removeprefix(mark), value) for n, value in extras.attributes if n.startswith(mark)
        ),
        tuple(child.removeprefix(mark) for child in extras.children if child.startswith(mark)),
    )


def attributes_text(extras: Extras) -> str:
    written = []
    prefixes: dict[str, str] = {}
    for name, value in extras.attributes:
        if "\0" in name:
            continue
        if name.startswith("{"):
            space, _, local = name[1:].rpartition("}")
            name = (
                f"{prefixes.setdefault(space, _PREFIXES.get(space, f'n{len(prefixes)}'))}:{local}"
            )
        written.append(f' {name}="{escaped(value)}"')
    written += [f' xmlns:{prefix}="{escaped(space)}"' for space, prefix in prefixes.items()]
    return "".join(written)


def children_text(extras: Extras, depth: int) -> str:
    return "".join("\t" * depth + f"{child}\n" for child in extras.children if "\0" not in child)


def opening(tag: str, extras: Extras, depth: int) -> str:
    """An element up to its first attribute, under the comments that stood above it."""
    above = children_text(stored_at(extras, BEFORE), depth) if extras.children else ""
    return above + "\t" * depth + f"<{tag}"


def closing(tag: str, extras: Extras, depth: int) -> str:
    """The rest of an element that has no known children."""
    if extras is NO_EXTRAS:
        return "/>\n"
    inside = children_text(extras, depth + 1)
    ending = f">\n{inside}" + "\t" * depth + f"</{tag}>\n" if inside else "/>\n"
    return attributes_text(extras) + ending
