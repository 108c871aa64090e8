"""Times generating and reading logs beside plain peers: `python benchmarks/logs.py`."""

import csv
import io
import random
import time
from datetime import datetime, timedelta
from functools import partial

from lxml import etree

import lotus_tui
from lotus_tui.analysis.logs import learn, replay
from lotus_tui.formats import logs
from lotus_tui.model.source import Source
from lotus_tui.runtime.sampling import Sampler

WALKS, EVENTS, RUNS = 100_000, 1_000_000, 3
USAGE = lotus_tui.load("example:teleassistance")["Usage"]


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def compare(title, ours, peer_name, peer):
    """The best of a few runs each, taken in turn so that both meet the same load."""
    own, other = map(min, zip(*((seconds(ours), seconds(peer)) for _ in range(RUNS)), strict=True))
    print(f"{title:34}{own:6.2f} s   {peer_name:16}{other:6.2f} s   {own / other:5.1f}x")


def our_walks():
    sampler = Sampler(USAGE, 1)
    return [logs.line_of(sampler.walk()) for _ in range(WALKS)]


def plain_walks():
    exits = {}
    for step in USAGE.transitions:
        steps, weights = exits.setdefault(step.source, ([], []))
        steps.append(step)
        weights.append(float(step.probability))
    choices, lines = random.Random(1).choices, []
    for _ in range(WALKS):
        state, trace = USAGE.initial, []
        while state in exits:
            (step,) = choices(*exits[state])
            trace.append(step.action)
            state = step.target
        lines.append(", ".join(trace) + "\n")
    return lines


def timed_traces():
    """About `EVENTS` events, each with a moment, in traces that overlap in time."""
    sampler, draw, traces, count = Sampler(USAGE, 1), random.Random(1).randrange, [], 0
    while count < EVENTS:
        moment, events = datetime(2024, 1, 1) + timedelta(seconds=draw(30_000_000)), []
        for action in sampler.walk():
            moment += timedelta(seconds=draw(1, 9000))
            events.append((action, moment))
        traces.append(events)
        count += len(events)
    return traces


def as_lines(traces):
    return "".join(logs.line_of(action for action, _ in trace) for trace in traces)


def as_table(traces, spell=str):
    rows = [(at, case, action) for case, trace in enumerate(traces) for action, at in trace]
    body = (f"{case},{action},{spell(at)}\n" for at, case, action in sorted(rows))
    return "case,activity,timestamp\n" + "".join(body)


def as_xes(traces):
    def event(action, at):
        return (
            f'<event>\n<string key="concept:name" value="{action}"/>\n'
            f'<date key="time:timestamp" value="{at.isoformat()}+01:00"/>\n</event>\n'
        )

    body = (f"<trace>\n{''.join(event(*each) for each in trace)}</trace>\n" for trace in traces)
    return f"<log>\n{''.join(body)}</log>\n"


def bare_csv(data):
    for _ in csv.reader(io.StringIO(data.decode())):
        pass


def bare_lxml(data):
    for _, trace in etree.iterparse(io.BytesIO(data), tag="trace"):
        trace.clear()


def main():
    compare(f"{WALKS:,} walks", our_walks, "plain walker", plain_walks)
    traces = timed_traces()
    print(f"{sum(map(len, traces)):,} events in {len(traces):,} traces")
    day_first = partial(as_table, spell=lambda at: f"{at:%d/%m/%Y %H:%M:%S}")
    for title, write, peer in (
        ("lines of traces", as_lines, bare_csv),
        ("table, ISO times", as_table, bare_csv),
        ("table, 31/01/2024 14:30:00", day_first, bare_csv),
        ("XES", as_xes, bare_lxml),
    ):
        data = write(traces).encode()
        ours = partial(logs.read, Source("log", data))
        compare(f"read {title}", ours, peer.__name__.replace("_", " "), partial(peer, data))
    log = logs.read(Source("log", as_lines(traces).encode()))
    print(f"{'replay':34}{seconds(partial(replay, USAGE, log)):6.2f} s")
    for method in ("follows", "heuristic", "ktails", "tree"):
        print(f"{'learn by ' + method:34}{seconds(partial(learn, log, method)):6.2f} s")


if __name__ == "__main__":
    main()
