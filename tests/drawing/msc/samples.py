"""Short ways to write charts and traces, and random ones."""

from itertools import product

from lotus_tui.model.chart import (
    Act,
    Chart,
    Condition,
    Coregion,
    Event,
    Fragment,
    Moment,
    Operand,
    Trace,
)


def out(sender, receiver, name, **more):
    return Event(Act.OUT, sender, name, receiver, **more)


def take(sender, receiver, name, **more):
    return Event(Act.IN, receiver, name, sender, **more)


def message(sender, receiver, name):
    return out(sender, receiver, name), take(sender, receiver, name)


def action(name, *instances):
    return tuple(Event(Act.ACTION, instance, name) for instance in instances)


def trace_of(instances, *steps, **more):
    """Each step is an event or a tuple of them. An input takes the oldest output like it."""
    moments, flying = [], {}
    for index, step in enumerate(steps):
        events = step if isinstance(step, tuple) else (step,)
        first, sent_at = events[0], None
        if len(events) == 1 and first.is_paired:
            outputs = flying.setdefault((first.sender, first.receiver, first.name), [])
            if first.act is Act.OUT:
                outputs.append(index)
            else:
                sent_at = outputs.pop(0)
        moments.append(Moment(first.label, events, sent_at))
    return Trace(tuple(instances), tuple(moments), **more)


def labels(rng, ascii_only):
    """Distinct labels, spelt as the reader expects."""
    letters = "ABCDE" if ascii_only else ["A", "B", "É", "界", "Q\u0323\u0307"]
    for serial in product("FGHIJKLMN", repeat=3):
        words = ["".join(rng.choices(letters, k=rng.randint(1, 7))) for _ in range(3)]
        yield f"@{' '.join(words[: rng.choice([0, 0, 1, 1, 2, 3])])}{''.join(serial)}$"


def instances_for(rng):
    return [f"p{index}" for index in range(rng.randint(1, 6))]


def random_trace(rng, ascii_only):
    instances, names = instances_for(rng), labels(rng, ascii_only)
    steps, flying, patience = [], [], rng.choice([0.15, 0.4, 0.6])
    for _ in range(rng.randint(1, 30)):
        one, other, name, dice = *rng.choices(instances, k=2), next(names), rng.random()
        if flying and dice < patience:
            steps.append(flying.pop(rng.randrange(len(flying))))
        elif dice < 0.75:
            steps.append(out(one, other, name))
            flying.append(take(one, other, name))
        elif dice < 0.82:
            steps.append(message(one, other, name))
        elif dice < 0.9:
            steps.append(_without_other_half(rng, one, name))
        else:
            steps.append(action(name, *rng.sample(instances, rng.randint(1, len(instances)))))
    return trace_of(instances, *steps, deadlocks=bool(flying))


def _without_other_half(rng, instance, name):
    stray = rng.random() < 0.5
    return Event(rng.choice([Act.OUT, Act.IN]), instance, name, "" if stray else "env", stray)


def random_chart(rng, ascii_only):
    """Its halves are shuffled freely, so overtaking and causal cycles are common."""
    instances = instances_for(rng)
    items = _random_items(rng, instances, labels(rng, ascii_only), depth=0)
    return Chart("random", tuple(instances), items)


def _random_items(rng, instances, names, depth):
    items = []
    for _ in range(rng.randint(1, 3 if depth else 8)):
        one, other, name, dice = *rng.choices(instances, k=2), next(names), rng.random()
        some = tuple(rng.sample(instances, rng.randint(1, len(instances))))
        if dice < 0.65:
            fresh = message(one, other, name)
        elif dice < 0.72:
            fresh = [_without_other_half(rng, one, name)]
        elif dice < 0.77:
            fresh = [rng.choice(message(one, other, name))]
        elif dice < 0.85 or depth == 2:
            fresh = [Condition("c", some)]
        else:
            inside = [_random_items(rng, some, names, depth + 1) for _ in range(2)]
            fresh = [Fragment("alt", some, tuple(map(Operand, inside)))]
        for item in fresh:
            items.insert(rng.randint(0, len(items)) if rng.random() < 0.4 else len(items), item)
    return _with_coregions(rng, items)


def _with_coregions(rng, items):
    grouped = []
    for item in items:
        last = grouped[-1] if grouped else None
        if (
            isinstance(item, Event)
            and isinstance(last, Coregion)
            and last.instance == item.instance
        ):
            grouped[-1] = Coregion(item.instance, (*last.events, item))
        elif isinstance(item, Event) and rng.random() < 0.15:
            grouped.append(Coregion(item.instance, (item,)))
        else:
            grouped.append(item)
    return tuple(grouped)
