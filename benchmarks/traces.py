"""Counting the traces of charts, beside the tests' brute force.

Run from the root of the checkout: python -m benchmarks.traces

Times are processor time, from one run. Brute force is tried only where it can finish.
"""

import time

from lotus_tui.model.chart import Coregion
from lotus_tui.model.errors import LimitError
from lotus_tui.scenarios import explore
from tests.scenarios import reference
from tests.scenarios.charts import (
    action,
    drawn,
    figure1,
    fragment,
    message,
    philosophers,
    ping_pong,
    wide,
)

LOOKUPS = 20


def stream(rounds):
    return drawn(fragment("loop", message("P", "Q", "item"), least=1, most=rounds))


def choices(count):
    choice = fragment("alt", message("A", "B", "yes"), message("A", "B", "no"))
    return drawn(*(choice, *message("B", "A", "ack")) * count)


def coregion(width):
    return drawn(Coregion("A", tuple(action("A", f"a{n}") for n in range(width))))


def broadcast(workers):
    return drawn(*(event for n in range(workers) for event in message("Hub", f"W{n}", "go")))


WITH_PEER = [
    ("Figure 1", figure1(), "async"),
    ("3 philosophers", philosophers(), "sync"),
    ("4 independent messages", wide(4), "async"),
    ("loop <1,9>", stream(9), "fifo"),
    ("8 choices in a row", choices(8), "async"),
    ("coregion of 8", coregion(8), "async"),
]
ALONE = [
    ("3 philosophers", philosophers(), "async"),
    ("4 philosophers", philosophers(4), "async"),
    ("20 independent messages", wide(20), "async"),
    ("loop <1,300>", stream(300), "fifo"),
    ("100 choices in a row", choices(100), "async"),
    ("ping-pong, 4,000 events", ping_pong(1_000), "fifo"),
    ("ping-pong, 40,000 events", ping_pong(10_000), "fifo"),
    ("coregion of 14", coregion(14), "async"),
    ("coregion of 30", coregion(30), "async"),
    ("broadcast to 30", broadcast(30), "async"),
    ("loop <1,5000>", stream(5_000), "async"),
    ("6 philosophers", philosophers(6), "async"),
    ("loop <1,1000000>", stream(10**6), "async"),
]


def timed(work, *arguments):
    start = time.process_time()
    try:
        result = work(*arguments)
    except LimitError:
        result = None
    return result, time.process_time() - start


def short(count):
    return f"{count:,}" if count < 10**9 else f"10^{len(str(count)) - 1}"


def measure(name, chart, delivery, with_peer):
    space, counting = timed(explore, chart, delivery)
    if space is None:
        return f"{name:26}{delivery:6}{'refused':>12}{counting:9.3f}"
    _, grouping = timed(space.charts)
    listing = space.select()
    indexes = [listing.count * n // LOOKUPS for n in range(LOOKUPS)]
    _, finding = timed(lambda: [listing.at(index) for index in indexes])
    row = f"{name:26}{delivery:6}{short(space.traces):>12}{counting:9.3f}{grouping:9.3f}"
    row += f"{1000 * finding / LOOKUPS:9.1f}"
    if not with_peer:
        return row
    (complete, deadlocks), brute = timed(reference.traces, chart, delivery)
    assert (len(complete), len(deadlocks)) == (space.traces, space.deadlocks)
    return f"{row}{brute:9.3f}{brute / counting:8.1f}x"


def main():
    headings = ("count s", "group s", "k-th ms", "brute s", "ratio")
    print(f"{'chart':32}{'traces':>12}" + "".join(f"{heading:>9}" for heading in headings))
    for cases, with_peer in ((WITH_PEER, True), (ALONE, False)):
        for case in cases:
            print(measure(*case, with_peer), flush=True)


if __name__ == "__main__":
    main()
