"""The labels that go with a machine into PRISM's files."""

from __future__ import annotations

import numpy as np

from lotus_tui.model.column import Mask
from lotus_tui.model.machine import Kind, Machine


def state_labels(machine: Machine) -> dict[str, Mask]:
    """`init` and `deadlock` first, as PRISM has them; then the kinds and the machine's own."""
    labels = {
        "init": np.arange(machine.state_count) == machine.initial,
        "deadlock": np.bincount(machine.source, minlength=machine.state_count) == 0,
    }
    for name, kind in ("final", Kind.FINAL), ("error", Kind.ERROR):
        if (members := machine.kinds == kind).any():
            labels[name] = members
    for label in machine.labels:
        if label.name != "init":
            labels[label.name] = np.isin(machine.ids, label.ids) | labels.get(label.name, False)
    return labels
