"""The colours of states in exported pictures."""

from __future__ import annotations

import re
from typing import NamedTuple

from lotus_tui.model.machine import Kind, Machine

INK, PAPER, LINE = "#1f2933", "#ffffff", "#52606d"
GROUP_FILL, GROUP_LINE = "#f5f7fa", "#9aa5b1"
ALERT = "#c81e1e"

_INITIAL = "#ffe066"
KIND_FILLS = {Kind.PLAIN: "#bfdcff", Kind.FINAL: "#d5d9de", Kind.ERROR: "#ff9c94"}

_DARK_CSS_NAMES = """
black blue blueviolet brown chocolate crimson darkblue darkcyan darkgreen darkmagenta
darkolivegreen darkorchid darkred darkslateblue darkslategray darkslategrey darkviolet deeppink
dimgray dimgrey dodgerblue firebrick forestgreen fuchsia green indianred indigo magenta maroon
mediumblue mediumslateblue mediumvioletred midnightblue navy olive olivedrab orangered purple
rebeccapurple red royalblue saddlebrown seagreen sienna slateblue slategray slategrey steelblue
teal
"""
_LIGHT_CSS_NAMES = """
aliceblue antiquewhite aqua aquamarine azure beige bisque blanchedalmond burlywood cadetblue
chartreuse coral cornflowerblue cornsilk cyan darkgoldenrod darkgray darkgrey darkkhaki
darkorange darksalmon darkseagreen darkturquoise deepskyblue floralwhite gainsboro ghostwhite
gold goldenrod gray greenyellow grey honeydew hotpink ivory khaki lavender lavenderblush
lawngreen lemonchiffon lightblue lightcoral lightcyan lightgoldenrodyellow lightgray lightgreen
lightgrey lightpink lightsalmon lightseagreen lightskyblue lightslategray lightslategrey
lightsteelblue lightyellow lime limegreen linen mediumaquamarine mediumorchid mediumpurple
mediumseagreen mediumspringgreen mediumturquoise mintcream mistyrose moccasin navajowhite
oldlace orange orchid palegoldenrod palegreen paleturquoise palevioletred papayawhip peachpuff
peru pink plum powderblue rosybrown salmon sandybrown seashell silver skyblue snow springgreen
tan thistle tomato turquoise violet wheat white whitesmoke yellow yellowgreen
"""
_IS_DARK = dict.fromkeys(_DARK_CSS_NAMES.split(), True) | dict.fromkeys(
    _LIGHT_CSS_NAMES.split(), False
)


class Paint(NamedTuple):
    """Both are a CSS name or `#rrggbb`, so they are safe to write into any format."""

    fill: str
    ink: str = INK


def paint_of(machine: Machine, state: int) -> Paint:
    """The state's own colour if it is one, and else that of its kind."""
    kind = Kind(machine.kinds[state])
    usual = _INITIAL if state == machine.initial and kind is Kind.PLAIN else KIND_FILLS[kind]
    return own_paint(machine.looks[state].colour) or Paint(usual)


def own_paint(colour: str | None) -> Paint | None:
    colour = (colour or "").lower()
    if colour in _IS_DARK:
        return Paint(colour, PAPER if _IS_DARK[colour] else INK)
    if re.fullmatch("#[0-9a-f]{6}", colour):
        red, green, blue = bytes.fromhex(colour[1:])
        return Paint(colour, PAPER if 0.299 * red + 0.587 * green + 0.114 * blue < 128 else INK)
    return None
