"""Charts and terms for tests: ways to write them briefly, the paper's, and random ones."""

from dataclasses import replace

from lotus_tui.model.chart import (
    Act,
    Chart,
    Compound,
    Coregion,
    Event,
    Fragment,
    Operand,
    events_of,
)
from tests.scenarios import reference


def out(sender, receiver, name, **more):
    return Event(Act.OUT, sender, name, receiver, **more)


def into(sender, receiver, name, **more):
    return Event(Act.IN, receiver, name, sender, **more)


def message(sender, receiver, name, **more):
    return out(sender, receiver, name, **more), into(sender, receiver, name, **more)


def action(instance, name, **more):
    return Event(Act.ACTION, instance, name, **more)


def instances_of(parts):
    return tuple(dict.fromkeys(event.instance for event in events_of(parts)))


def fragment(operator, *operands, **more):
    instances = instances_of(item for items in operands for item in items)
    return Fragment(operator, instances, tuple(Operand(tuple(each)) for each in operands), **more)


def drawn(*items):
    return Chart("chart", instances_of(items), items)


def written(term):
    return Chart("term", instances_of([term]), term=term)


def seq(*terms):
    return Compound(".", terms)


def alt(*terms):
    return Compound("+", terms)


def par(*terms):
    return Compound("||", terms)


def figure1():
    return drawn(
        out("i", "j", "k"),
        Coregion("i", (into("j", "i", "m"), out("i", "j", "n"))),
        into("j", "i", "l"),
        into("i", "j", "k"),
        out("j", "i", "m"),
        into("i", "j", "n"),
        out("j", "i", "l"),
    )


def philosophers(seats=3):
    diners, forks = [], []
    for seat in range(seats):
        me, neighbour = f"PH{seat + 1}", f"PH{(seat + 1) % seats + 1}"
        fork, other = f"F{seat + 1}", f"F{(seat - 1) % seats + 1}"
        diners.append(seq(*(out(me, f, verb) for verb in ("take", "put") for f in (fork, other))))
        mine, theirs = (seq(into(p, fork, "take"), into(p, fork, "put")) for p in (me, neighbour))
        forks.append(alt(seq(mine, theirs), seq(theirs, mine)))
    return written(par(*diners, *forks))


def wide(pairs):
    return drawn(*(event for n in range(pairs) for event in message(f"S{n}", f"R{n}", f"m{n}")))


def ping_pong(rounds):
    return drawn(*(*message("A", "B", "ping"), *message("B", "A", "pong")) * rounds)


def random_events(random, instances):
    a, b, name = random.choice(instances), random.choice(instances), random.choice("mmn")
    kind = random.random()
    if kind < 0.7:
        return message(a, b, name, id=random.choice(["", "", "", "1"]))
    lone = [out(a, "env", name), into("env", a, name), out(a, b, name, stray=True)]
    return [random.choice([*lone, action(a, name), action(a, name), action(a, "x")])]


def random_items(random, instances, depth):
    items = []
    for _ in range(random.randint(0 if depth else 2, 2 if depth else 4)):
        if depth < 2 and random.random() < 0.3:
            operator = random.choice(["alt", "alt", "opt", "par", "loop"])
            count = random.randint(2, 3) if operator in ("alt", "par") else 1
            operands = [random_items(random, instances, depth + 1) for _ in range(count)]
            bounds = {"least": random.randint(0, 2), "most": 2} if operator == "loop" else {}
            items.append(fragment(operator, *operands, **bounds))
        else:
            items += random_events(random, instances)
    if random.random() < 0.4:
        random.shuffle(items)
    return items


def with_coregions(random, items, ordering):
    result = []
    for item in items:
        if isinstance(item, Fragment):
            inner = [with_coregions(random, each.items, ordering) for each in item.operands]
            result.append(replace(item, operands=tuple(Operand(tuple(each)) for each in inner)))
            continue
        item = ordering(item)
        axis = [at for at, other in enumerate(result) if item.instance in instances_of([other])]
        if axis and not isinstance(result[axis[-1]], Fragment) and random.random() < 0.3:
            result[axis[-1]] = Coregion(item.instance, (*events_of([result[axis[-1]]]), item))
        else:
            result.append(item)
    return result


def random_drawn(random, ordered):
    instances = "ABCD"[: random.randint(2, 4)]
    items = random_items(random, instances, 0)
    if ordered and random.random() < 0.3:
        create = Event(Act.CREATE, "A", "B")
        create = random.choice([create, create, fragment("opt", [create])])
        items.insert(random.randint(0, len(items)), create)
    tags = ["p", "q", "r"]

    def ordering(event):
        if ordered and tags and random.random() < 0.3:
            event = replace(event, tag=tags.pop(0))
        if ordered and random.random() < 0.25:
            event = replace(event, before=(random.choice("pqr"),))
        return event

    return drawn(*with_coregions(random, items, ordering))


def random_term(random):
    instances = "ABCD"[: random.randint(2, 4)]
    events = [e for _ in range(random.randint(2, 4)) for e in random_events(random, instances)]
    terms = [replace(event, id="") for event in events + random.sample(events, 2)]
    if random.random() < 0.5:
        random.shuffle(terms)
    while len(terms) > 1 and random.random() < 0.9:
        at = random.randrange(len(terms) - 1)
        chosen = terms[at : at + random.randint(2, 3)]
        operator = random.choice([seq, seq, alt, par])
        terms[at : at + len(chosen)] = [operator(*chosen, *[seq()] * (random.random() < 0.15))]
    return written(par(*terms))


def random_chart(random, terms=0.3, ordered=0.5, most_events=6):
    """Small enough for brute force."""
    is_term, is_ordered = random.random() < terms, random.random() < ordered
    while True:
        chart = random_term(random) if is_term else random_drawn(random, is_ordered)
        if not 3 <= len(list(chart.events)) <= 2 * most_events:
            continue
        variants = reference.variants_of(chart)
        if len(variants) <= 12 and max(len(own) for own, _ in variants) <= most_events:
            return chart
