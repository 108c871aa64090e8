"""Times reading state diagrams of two sizes: `python -m benchmarks state_diagrams`."""

from random import Random

from benchmarks.files import best_times, load
from lotus_tui.model.source import Source

SMALL, LARGE = 10_000, 40_000
FORMS = {
    ".aut": ("des (0,{transitions},{states})\n", '({},"{}",{})\n', ""),
    ".csv": ("source,action,target\n", "s{},{},s{}\n", ""),
    ".dot": ("digraph {{\n", 's{0} -> s{2} [label="{1}"];\n', "}"),
    ".mmd": ("stateDiagram-v2\n[*] --> s0\n", "s{0} --> s{2} : {1}\n", ""),
    ".puml": ("@startuml\n[*] --> s0\n", "s{0} --> s{2} : {1}\n", "@enduml"),
}


def reading(extension, transitions):
    head, row, tail = FORMS[extension]
    random, states = Random(1), transitions // 4
    rows = (
        row.format(n % states, f"a{n % 100}", random.randrange(states)) for n in range(transitions)
    )
    data = (head.format(transitions=transitions, states=states) + "".join(rows) + tail).encode()
    return lambda: load(Source(f"large{extension}", data))


def main():
    times = best_times(
        {(each, size): reading(each, size) for each in FORMS for size in (SMALL, LARGE)}
    )
    print(f"{LARGE:,} transitions; CPU; beside .aut, and beside {SMALL:,} transitions")
    for extension in FORMS:
        seconds = times[extension, LARGE]
        ratios = seconds / times[".aut", LARGE], seconds / times[extension, SMALL]
        print(f"{extension:6}{seconds:6.2f} s{ratios[0]:7.1f}x{ratios[1]:6.1f}x")


if __name__ == "__main__":
    main()
