"""Traces by brute force: make every choice in every way, and try every order of the events."""

from itertools import count, product
from typing import NamedTuple

from lotus_tui.model.chart import Act, Coregion, Event, Fragment

_serials = count()


class Occurrence(NamedTuple):
    serial: int
    event: Event | None
    """None never happens."""
    message: object = None
    rounds: tuple = ()


def side_by_side(variants):
    """A variant is a list of occurrences, and a set of pairs of serials: (earlier, later)."""
    return [o for own, _ in variants for o in own], {p for _, order in variants for p in order}


def in_sequence(variants, weak):
    occurrences, order = side_by_side(variants)
    for index, (own, _) in enumerate(variants):
        for later, _ in variants[index + 1 :]:
            for a, b in product(own, later):
                if not weak or a.event.instance == b.event.instance:
                    order.add((a.serial, b.serial))
    return occurrences, order


def term_variants(term):
    if isinstance(term, Event):
        message = (term.sender, term.receiver, term.name) if term.is_paired else None
        return [([Occurrence(next(_serials), term, message)], set())]
    inner = [term_variants(each) for each in term.terms]
    if term.operator == "+":
        never = [([Occurrence(next(_serials), None)], set())]
        return [variant for variants in inner for variant in variants] or never
    if term.operator == "||":
        return [side_by_side(chosen) for chosen in product(*inner)]
    return [in_sequence(chosen, weak=False) for chosen in product(*inner)]


def operand_variants(items, rounds=()):
    operand, seen = next(_serials), []

    def occurrence(event):
        key = (operand, event.sender, event.receiver, event.name, event.id)
        message = (key, seen.count((key, event.act))) if event.is_paired else None
        if event.is_paired:
            seen.append((key, event.act))
        return Occurrence(next(_serials), event, message, rounds)

    options = []
    for item in items:
        if isinstance(item, Event):
            options.append([([occurrence(item)], set())])
        elif isinstance(item, Coregion):
            options.append([([occurrence(event) for event in item.events], set())])
        elif isinstance(item, Fragment):
            options.append(fragment_variants(item, rounds))
    return [in_sequence(chosen, weak=True) for chosen in product(*options)]


def fragment_variants(fragment, rounds):
    if fragment.operator == "loop":
        loop, items = next(_serials), fragment.operands[0].items
        bodies = [operand_variants(items, (*rounds, (loop, n))) for n in range(fragment.most)]
        return [
            in_sequence(chosen, weak=True)
            for times in range(fragment.least, fragment.most + 1)
            for chosen in product(*bodies[:times])
        ]
    inner = [operand_variants(operand.items, rounds) for operand in fragment.operands]
    if fragment.operator == "par":
        return [side_by_side(chosen) for chosen in product(*inner)]
    nothing = [([], set())] if fragment.operator == "opt" else []
    return [variant for variants in inner for variant in variants] + nothing


def variants_of(chart):
    if chart.term is not None:
        return term_variants(chart.term)
    variants = operand_variants(chart.items)
    for occurrences, order in variants:
        for a, b in product(occurrences, repeat=2):
            same_round = all(dict(b.rounds).get(loop, n) == n for loop, n in a.rounds)
            creates = a.event.act is Act.CREATE and a.event.name == b.event.instance
            if creates or (same_round and b.event.tag in a.event.before):
                order.add((a.serial, b.serial))
    return variants


def runs(variant, delivery, done=(), transit=()):
    """Every order in which some of the events can happen, with what it leaves in transit."""
    occurrences, order = variant
    yield done, transit
    serials = {each.serial for each in done}
    for each in occurrences:
        if each.serial in serials or each.event is None:
            continue
        if any(b == each.serial and a not in serials for a, b in order):
            continue
        after = delivered(each, transit, delivery)
        if after is not None:
            yield from runs(variant, delivery, (*done, each), after)


def delivered(occurrence, transit, delivery):
    event = occurrence.event
    if not event.is_paired or event.act is Act.OUT:
        if delivery == "sync" and transit:
            return None
        return (*transit, occurrence) if event.is_paired else transit
    channel = [
        sent
        for sent in transit
        if (sent.event.sender, sent.event.receiver) == (event.sender, event.receiver)
    ]
    for sent in channel[:1] if delivery == "fifo" else channel:
        if sent.message == occurrence.message:
            return tuple(other for other in transit if other is not sent)
    return None


def traces(chart, delivery):
    """The complete traces and the deadlocks, as sets of tuples of (instance, label)."""
    complete, possible = set(), set()
    for variant in variants_of(chart):
        for done, transit in runs(variant, delivery):
            if delivery == "sync" and transit:
                continue
            word = tuple((each.event.instance, each.event.label) for each in done)
            possible.add(word)
            if len(done) == len(variant[0]) and not transit:
                complete.add(word)
    extensible = {word[:length] for word in possible for length in range(len(word))}
    return complete, possible - extensible - complete


def races(chart, delivery):
    """Pairs of inputs: the first is next on its axis, and the second's message can arrive."""
    found = set()
    for variant in variants_of(chart):
        occurrences, order = variant
        sent = {each.message for each in occurrences if each.event.act is Act.OUT}
        inputs = [o for o in occurrences if o.event.act is Act.IN and o.message in sent - {None}]
        for done, transit in runs(variant, delivery):
            serials = {each.serial for each in done}
            left = [o for o in occurrences if o.serial not in serials]
            for a, b in product([each for each in inputs if each in left], repeat=2):
                on_axis = [o for o in left if o.event.instance == a.event.instance]
                if b not in on_axis or (a.serial, b.serial) not in order:
                    continue
                if any((other.serial, a.serial) in order for other in on_axis):
                    continue
                queue = [each.message for each in transit]
                if b.message not in queue:
                    continue
                is_behind = a.message in queue[: queue.index(b.message)]
                if not (delivery == "fifo" and a.event.sender == b.event.sender and is_behind):
                    found.add((a.event, b.event))
    return found


def chart_of(word):
    """What each instance sees."""
    return tuple(sorted(word, key=lambda entry: entry[0]))
