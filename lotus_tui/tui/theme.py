"""Themes: data files that give each role on the screen a style."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass, field

from rich.color import ColorParseError
from rich.style import Style

from lotus_tui.plugins.shipped import folder

DEFAULT = "dark"
# Rich has no plain name for these two of the colours that a state may have.
_COLOUR_NAMES = {"orange": "dark_orange", "grey": "grey62"}


@dataclass
class Theme:
    name: str
    styles: dict[str, Style]
    ascii_only: bool = False
    _combined: dict[str, Style] = field(default_factory=dict)

    def style(self, roles: str) -> Style:
        """The style of roles such as `"initial selected"`; later ones win.

        A word that is no role is a colour that the user gave to a state.
        """
        if roles not in self._combined:
            self._combined[roles] = Style.combine(map(self._one, ["base", *roles.split()]))
        return self._combined[roles]

    def _one(self, role: str) -> Style:
        if role in self.styles:
            return self.styles[role]
        try:
            return Style(color=_COLOUR_NAMES.get(role, role))
        except ColorParseError:
            return Style.null()


def load_theme(name: str = DEFAULT) -> Theme:
    """Roles that a theme leaves out are as in the default one."""
    styles: dict[str, str] = {}
    for each in (DEFAULT, name):
        styles |= tomllib.loads((folder("themes") / f"{each}.toml").read_text("utf-8"))["styles"]
    return Theme(name, {role: Style.parse(style) for role, style in styles.items()})
