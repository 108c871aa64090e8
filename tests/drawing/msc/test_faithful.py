"""Random pictures say exactly what their charts and traces say."""

import random
from collections import Counter, defaultdict
from itertools import pairwise

import pytest

from lotus_tui.drawing.msc import draw_chart, draw_trace
from lotus_tui.model.chart import Act, Condition, Fragment, events_of
from tests.drawing.msc.reader import Reader, cells_of
from tests.drawing.msc.samples import random_chart, random_trace

SEEDS = range(120)
WIDTHS = (30, 52, 80, 120)


def bare(label):
    return label.replace(" ", "")


def halves_read(reader):
    """The row of each output and input, keyed by its act and label."""
    rows = {}
    for _, _, label, sent, received in reader.messages:
        for act, row in ((Act.OUT, sent), (Act.IN, received)):
            if row is not None:
                assert (act, label) not in rows
                rows[act, label] = row
    return rows


def assert_well_formed(picture, ascii_only):
    lines = picture.lines()
    assert max(len(cells_of(line)) for line in lines) == picture.width
    assert not ascii_only or "".join(lines).isascii()
    for row in (*picture.header, *picture.rows):
        assert all(x + len(cells_of(text)) <= after for (x, text, _), (after, *_) in pairwise(row))


def check_trace(trace, picture):
    reader = Reader(picture.lines(), timed=True)
    rows = halves_read(reader) | {(Act.ACTION, label): y for _, label, y in reader.actions}
    ends = {label: (sender, receiver) for sender, receiver, label, _, _ in reader.messages}
    sharers = {label: instances for instances, label, _ in reader.actions}
    assert rows.keys() == {(e.act, bare(e.name)) for m in trace.moments for e in m.events}
    order = []
    for index, moment in enumerate(trace.moments):
        event, label = moment.events[0], bare(moment.events[0].name)
        assert picture.moment_rows[index] == rows[event.act, label]
        order += [(rows[each.act, label], label) for each in moment.events]
        if event.act is Act.ACTION:
            assert sharers[label] == sorted(each.instance for each in moment.events)
        elif index not in trace.in_transit:
            assert ends[label] == (event.sender, event.receiver)
        else:
            sender, receiver = ends[label]
            assert sender == event.sender
            # A lane to oneself and one to the next axis run in the same gap.
            assert (
                event.sender == event.receiver
                or receiver[0] == "#"
                or receiver[1] == event.receiver
            )
    for (row, label), (next_row, next_label) in pairwise(order):
        assert row < next_row or (row == next_row and label == next_label)


def check_chart(chart, picture):
    reader = Reader(picture.lines(), timed=False)
    halves = Counter(event.name for event in chart.events)
    expected = set()
    for event in chart.events:
        ends = [event.sender, event.receiver]
        if event.is_paired and halves[event.name] == 1:
            ends[event.act is Act.OUT] += "?"
        expected.add((*ends, bare(event.name)))
    assert sorted(message[:3] for message in reader.messages) == sorted(expected)
    rows = halves_read(reader)
    for groups in groups_along_axes(chart.items).values():
        drawn = [[rows[event.act, bare(event.name)] for event in group] for group in groups]
        assert all(max(earlier) < min(later) for earlier, later in pairwise(drawn))


def groups_along_axes(items):
    groups = defaultdict(list)
    for item in items:
        if isinstance(item, Fragment):
            for operand in item.operands:
                for instance, inside in groups_along_axes(operand.items).items():
                    groups[instance] += inside
        elif not isinstance(item, Condition):
            groups[item.instance].append(list(events_of([item])))
    return groups


@pytest.mark.parametrize("ascii_only", [False, True])
@pytest.mark.parametrize(
    ("make", "draw", "check"),
    [(random_trace, draw_trace, check_trace), (random_chart, draw_chart, check_chart)],
)
def test_pictures_read_back(make, draw, check, ascii_only):
    for seed in SEEDS:
        rng = random.Random(seed)
        model, width = make(rng, ascii_only), rng.choice(WIDTHS)
        picture = draw(model, width, ascii_only)
        try:
            assert_well_formed(picture, ascii_only)
            check(model, picture)
            assert picture.width <= width or width < 52 or (width < 80 and draw is draw_chart)
        except Exception as error:
            error.add_note("\n".join([f"seed {seed}, width {width}", *picture.lines()]))
            raise
