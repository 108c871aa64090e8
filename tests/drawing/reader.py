"""Reads the characters of a picture back into transitions, as a person would.

It knows the words that may appear, and nothing of the code that drew them. Every character must
be accounted for, and the rules of an unambiguous picture are asserted on the way.
"""

import re
from collections import Counter
from typing import NamedTuple

from rich.cells import cell_len

LEFT, RIGHT, UP, DOWN = (-1, 0), (1, 0), (0, -1), (0, 1)
ARROWS = dict(zip("◄►▲▼<>^v", [LEFT, RIGHT, UP, DOWN] * 2, strict=True))
ARMS = {
    "─": {LEFT, RIGHT},
    "│": {UP, DOWN},
    "┌": {RIGHT, DOWN},
    "┐": {LEFT, DOWN},
    "└": {RIGHT, UP},
    "┘": {LEFT, UP},
    "├": {UP, DOWN, RIGHT},
    "┤": {UP, DOWN, LEFT},
    "┼": {LEFT, RIGHT, UP, DOWN},
    "-": {LEFT, RIGHT},
    "|": {UP, DOWN},
}
ASCII_JOINTS = {".": {DOWN}, "'": {UP}, "+": {UP, DOWN}}
BRACKETS = {"((": "))", "<!": "!>", "[[": "]]", "(": ")"}


class Word(NamedTuple):
    kind: str
    text: str
    x: int
    y: int
    width: int


class Reading(NamedTuple):
    states: Counter
    """Of (opening bracket, name)."""
    initial: list
    transitions: Counter
    """Of (source name, label, target name)."""
    stubs: int


def read(lines, names, labels):
    return _Reader(lines, names, labels).read()


def _one_of(words):
    return "|".join(re.escape(word) for word in sorted(words, key=len, reverse=True) if word)


def _beyond(cell, way):
    return cell[0] + way[0], cell[1] + way[1]


def _back(way):
    return -way[0], -way[1]


class _Reader:
    def __init__(self, lines, names, labels):
        self.words, self.ink, self.states = {}, {}, Counter()
        self.followed, self.stubs = set(), 0
        name = _one_of(names)
        pattern = re.compile(
            rf"(?P<open>{_one_of(BRACKETS)}) *(?P<state>{name}) *"
            rf"(?P<close>{_one_of(BRACKETS.values())})"
            rf"|(?<=[─-][►>]) (?P<to>{name})(?!\w)|(?P<left>{name}) (?=[◄<][─-])"
            rf"|^ *(?P<from>{name}) (?=[─-])|(?P<label>{_one_of(labels) or '(?!)'})|\S"
        )
        for y, line in enumerate(lines):
            for match in pattern.finditer(line):
                self._note(match, cell_len(line[: match.start()]), y)

    def _note(self, match, x, y):
        kind = next(
            (kind for kind in ("state", "to", "left", "from", "label") if match[kind]), None
        )
        if kind is None:
            self.ink[x, y] = match[0]
            return
        if kind == "state":
            assert BRACKETS[match["open"]] == match["close"]
            self.states[match["open"], match["state"]] += 1
        word = Word(kind.replace("left", "to"), match[kind], x, y, cell_len(match[0]))
        self.words.update({(x + offset, y): word for offset in range(word.width)})

    def read(self):
        transitions, initial = Counter(), []
        for word in set(self.words.values()):
            if word.kind == "label":
                self._check_spacing(word)
            if word.kind == "state" and self._has_marker(word):
                initial.append(word.text)
            for cell, way in self._exits(word):
                for label, target in self._follow(cell, way, None, way):
                    transitions[word.text, label or "", target] += 1
        unread = {*self.ink, *(c for c, w in self.words.items() if w.kind != "state")}
        assert not unread - self.followed, f"stray characters at {sorted(unread - self.followed)}"
        return Reading(self.states, initial, transitions, self.stubs)

    def _blank(self, cell):
        return cell not in self.ink and cell not in self.words

    def _has_marker(self, word):
        marker = (word.x - 1, word.y)
        if ARROWS.get(self.ink.get(marker)) == RIGHT and self._blank((word.x - 2, word.y)):
            self.followed.add(marker)
            return True
        return False

    def _check_spacing(self, word):
        if self._blank((word.x - 1, word.y)):
            assert (word.x - 2, word.y) not in self.words, f"{word} runs into its neighbour"
        in_ladder = any(self.ink.get((word.x - 2, word.y + dy)) in ("├", "+") for dy in (-1, 0, 1))
        for x in range(word.x, word.x + word.width):
            above = self.words.get((x, word.y - 1))
            assert in_ladder or not above or above.kind == "state", f"{word} is stacked"

    def _exits(self, word):
        ports = [((word.x + word.width, word.y), RIGHT)]
        if word.kind == "from":
            self._take(word)
        elif word.kind == "state":
            ports.append(((word.x - 1, word.y), LEFT))
            for cell, _ in ports:
                assert self._blank(cell) or self.ink[cell] in "─-►◄<>", f"a line grazes {word}"
            for way in (UP, DOWN):
                ports += [((word.x + dx, word.y + way[1]), way) for dx in range(word.width)]
        else:
            return []
        return [(cell, way) for cell, way in ports if _back(way) in self._arms(cell)]

    def _arms(self, cell):
        char = self.ink.get(cell)
        if char in ASCII_JOINTS:
            sides = {way for way in (LEFT, RIGHT) if self.ink.get(_beyond(cell, way)) == "-"}
            assert len(sides) == 1, f"the corner at {cell} could turn either way"
            return ASCII_JOINTS[char] | sides
        return ARMS.get(char, set())

    def _take(self, word):
        self.followed.update((word.x + offset, word.y) for offset in range(word.width))

    def _follow(self, cell, way, label, rail):
        """Each (label, target) on from `cell`. `rail` is the way the line last ran vertically."""
        while self.ink.get(cell) not in ARROWS:
            rail = way if way in (UP, DOWN) else rail
            if word := self.words.get(cell):
                assert word.kind == "label" and label is None, f"a line runs into {word}"
                label, cell = word.text, self._through(word, cell, way)
                continue
            self.followed.add(cell)
            ways = self._ways_on(cell, way, label, rail)
            for rung in ways[1:]:
                yield from self._follow(_beyond(cell, rung), rung, label, rail)
            way = ways[0]
            cell = _beyond(cell, way)
        yield label, self._target(cell, way)

    def _through(self, word, cell, way):
        self._take(word)
        before, after = (word.x - 1, word.y), (word.x + word.width, word.y)
        if way in (UP, DOWN):
            assert self._blank(before) and self._blank(after), f"a line touches {word}"
            assert self.ink[_beyond(cell, _back(way))] in "│|"
            return _beyond(cell, way)
        assert self.ink[before] in "─-" and self.ink[after] in "─-"
        return after if way == RIGHT else before

    def _ways_on(self, cell, way, label, rail):
        if self.ink.get(cell) == "┼" or (self.ink.get(cell) == "|" and way in (LEFT, RIGHT)):
            return [way]
        arms = self._arms(cell)
        assert _back(way) in arms, f"a line breaks off at {cell}"
        ways = sorted(arms - {_back(way)})
        if len(ways) == 1 or (label is None and way in (UP, DOWN)):
            return ways
        # The far rail of a ladder leads back towards the state.
        return [way if way in (UP, DOWN) else _back(rail)]

    def _target(self, cell, way):
        assert ARROWS[self.ink[cell]] == way, f"the arrowhead at {cell} is off its line"
        self.followed.add(cell)
        word = self.words[_beyond(cell, way)]
        assert word.kind in ("state", "to"), f"an arrowhead points at {word}"
        if word.kind == "to":
            self._take(word)
            self.stubs += 1
        return word.text
