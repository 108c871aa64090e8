"""The labels that go with a machine into PRISM's files."""

from __future__ import annotations

import numpy as np

from lotus_tui.model.column import Mask
from lotus_tui.model.machine import Kind, Machine


def deadlocks(machine: Machine) -> Mask:
    """A final or error state with no way out is not one."""
    stuck: Mask = machine.kinds == Kind.PLAIN
    stuck[machine.source] = False
    return stuck


def state_labels(machine: Machine) -> dict[str, Mask]:
    """`init` and `deadlock` first, as PRISM has them; then the kinds and the machine's own."""
    labels = {
        "init": np.arange(machine.state_count) == machine.initial,
        "deadlock": deadlocks(machine),
    }
    for name, kind in ("final", Kind.FINAL), ("error", Kind.ERROR):
        if (members := machine.kinds == kind).any():
            labels[name] = members
    for label in machine.labels:
        if label.name != "init":
            labels[label.name] = np.isin(machine.ids, label.ids) | labels.get(label.name, False)
    return labels
