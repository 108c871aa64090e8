"""Reads the characters of a chart picture back into events. It shares no code with the drawing.

It relies on the samples' spelling: instances are `p0`, `p1`, ..., and a label is `@`, then capital
or non-ASCII letters and spaces, then `$`.
"""

import re
import unicodedata

ASCII = str.maketrans("─│┌┐└┘├┤┼╪►◄▼┆┊●", "-|..''++||><v::*")
FAR_END = re.compile(r"(?:to|from)?(env|lost|found|#\d+|p\d\??)")


def cells_of(line):
    cells = []
    for char in line:
        if unicodedata.combining(char):
            cells[-1] += char
        else:
            cells += [char, ""] if unicodedata.east_asian_width(char) == "W" else [char]
    return cells


def is_label(cell):
    return cell in ("", "@", "$") or (cell[0].isalpha() and not re.match("[a-zX]", cell))


def is_text(cell):
    return is_label(cell) or bool(re.match(r"[a-z0-9#?]", cell))


class Reader:
    def __init__(self, lines, timed):
        self.axes = {match.start(): match[0] for match in re.finditer(r"p\d", lines[0])}
        body = [cells_of(line) for line in lines[1:]]
        self.width = max(map(len, body)) + 2
        self.unicode = [row + [" "] * (self.width - len(row)) for row in body]
        self.grid = [[cell.translate(ASCII) for cell in row] for row in self.unicode]
        self.timed = timed
        self.messages = []
        """Sender, receiver, label, and the rows of the output and the input if they are drawn."""
        self.actions = []
        self._read()

    def _read(self):
        texts = ["".join(row) for row in self.grid]
        foot = next((y for y, text in enumerate(texts) if "Deadlock" in text), len(texts)) - 1
        for y, row in enumerate(self.grid[: foot + 1]):
            for x, cell in enumerate(row):
                if cell in ("<", ">") and not self._ends_condition(x, y):
                    self._read_arrow(x, y, 1 if cell == "<" else -1)
                elif cell == "v" and y == foot:
                    self._read_transit(x, y)
            self._read_action(y)
        self._join_numbered_stubs()

    def _ends_condition(self, x, y):
        return bool(re.fullmatch(r"<[~░:|\s]*c[~░:|\s]*>", self._around(x, y)))

    def _around(self, x, y):
        row = "".join(cell[:1] or "_" for cell in self.grid[y])
        return row[x:].split(">")[0] + ">" if row[x] == "<" else "<" + row[: x + 1].split("<")[-1]

    def _read_action(self, y):
        marked = [x for x in self.axes if self.grid[y][x] == "*"]
        if self.timed and marked:
            between = self.grid[y][marked[0] : marked[-1]]
            assert "  " not in "".join(between), "a bar is broken"
            label = self._text(0, self.width, y)[0]
            self.actions.append(([self.axes[x] for x in marked], label, y))

    def _read_arrow(self, head, y, back):
        receiver = self.axes.get(head - back)
        x, row, turn = self._follow(head, y, back)
        if receiver is None:
            label, far_end = self._stub_text(head, y)
            self.messages.append((self.axes[x], far_end, label, y, None))
        elif self.grid[row][x] in " ║#":
            label, far_end = self._stub_text(x - back, y)
            self.messages.append((far_end, receiver, label, None, y))
        else:
            self.messages.append((self.axes[x], receiver, self._label(x, turn, row), row, y))

    def _read_transit(self, lane, y):
        x, row, turn = self._climb(lane, y, -1)
        beyond = [axis for axis in self.axes if (axis - lane) * (lane - x) > 0]
        receiver = self.axes[min(beyond, key=lambda axis: abs(axis - lane), default=x)]
        self.messages.append(
            (self.axes[x], ("transit", receiver), self._label(x, turn, row), row, None)
        )

    def _follow(self, start, y, way):
        """Backwards along a line. Returns its source, and where its last level run began."""
        row, x = self.grid[y], start + way
        while True:
            cell, beyond = row[x], row[x + way]
            if cell in (".", "'"):
                assert self.unicode[y][x] in (".'┐┘" if way > 0 else ".'┌└")
                return self._climb(x, y, 1 if cell == "." else -1)
            if cell == "+":
                assert self.unicode[y][x] in ("+┤" if way > 0 else "+├")
                return x, y, start
            if cell == ":" and not (beyond in ("-", ".", "'", "|") or is_label(beyond)):
                return x, y, start
            if cell == "║" or (cell == "#" and not row[x + 1].isdigit()):
                return x, y, start
            if cell == " " and not (is_text(beyond) and is_text(row[x - way])):
                return x, y, start
            assert cell in "-|: " or is_text(cell), f"line broken at {x},{y}"
            x += way

    def _climb(self, x, y, way):
        y += way
        while self.grid[y][x] in ("|", ":"):
            y += way
        corner = self.unicode[y][x]
        assert corner in (".┌┐" if way < 0 else "'└┘"), f"lane broken at {x},{y}"
        ways = {"┌": [1], "└": [1], "┐": [-1], "┘": [-1]}.get(corner)
        (level,) = ways or [each for each in (-1, 1) if self._leads_to_source(x, y, each)]
        return self._follow(x, y, level)

    def _leads_to_source(self, x, y, way):
        side = self.grid[y][x + 1 :] if way > 0 else self.grid[y][x - 1 :: -1]
        return bool(
            re.match(r"(?:[-|@$A-Z]|(?<=[@$A-Z]) (?=[@$A-Z]))*(\+|(?<=[-@$A-Z]):)", "".join(side))
        )

    def _gap_around(self, x):
        left = max((axis for axis in self.axes if axis < x), default=-1)
        return left + 1, min((axis for axis in self.axes if axis > x), default=self.width)

    def _label(self, source, turn, y):
        if self.timed:
            return self._text(0, self.width, y)[0]
        left, right = sorted((source, turn))
        for start, end in ((left, right), self._gap_around(turn), self._gap_around(source - 1)):
            if "@" in self.grid[y][start:end]:
                return self._text(start, end, y)[0]
        raise AssertionError(f"no label on row {y}")

    def _stub_text(self, x, y):
        return self._text(*self._gap_around(x), y, needs_far_end=True)

    def _text(self, start, end, y, needs_far_end=False):
        label = words = ""
        for row in self.grid[y:]:
            cells = "".join(row[start:end])
            label += "".join(filter(is_label, row[start:end]))
            words += "".join(re.findall(r"[a-z?]|#(?=\d)|\d", cells))
            far_end = FAR_END.fullmatch(words)
            if label.endswith("$") and (far_end or not needs_far_end):
                return label, far_end and far_end[1]
        raise AssertionError(f"unfinished text on row {y}")

    def _join_numbered_stubs(self):
        inputs = {m[0]: m for m in self.messages if m[0].startswith("#")}
        joined = []
        for sender, receiver, label, sent, received in self.messages:
            if receiver in inputs:
                assert inputs[receiver][2] == label
                joined.append((sender, inputs[receiver][1], label, sent, inputs[receiver][4]))
            elif sender not in inputs:
                joined.append((sender, receiver, label, sent, received))
        self.messages = joined
