"""Inputs that are small to write and could be large to run: `python -m benchmarks growth`.

Each is run at two sizes, in a process of its own.
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

PROPERTY = """range R = 0..{last}
V = (in[i:R] -> out[i] -> V).
property Q = (in[i:R] -> out[i] -> Q).
||S = (V || Q).
"""
PROGRESS = "range R = 0..{last}\nV = (read[R] -> V).\nprogress P[i:R] = {{read[i]}}\n"
# The n-th action from the end is `a`, which takes 2^n subsets.
SUBSETS = """P = ({{a, b}} -> P | a -> Q[1]),
Q[i:1..{last}] = ({{a, b}} -> Q[i+1]), Q[{last}+1] = (c -> P).
"""


def measured(source, size, *words):
    """The exit status, CPU seconds and peak megabytes of one command."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "model.lts")
        file.write_text(source.format(last=size - 1))
        command = [sys.executable, "-m", "lotus_tui", words[0], file, *words[1:]]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, used = os.wait4(child.pid, 0)
    return os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def report(title, source, sizes, *words):
    first = None
    for size in sizes:
        status, seconds, megabytes = measured(source, size, *words)
        first = first or seconds
        print(
            f"{title:10}{size:>7,}{seconds:7.2f} s{seconds / first:6.1f}x"
            f"{megabytes:7.0f} MB  exit status {status}"
        )


def main():
    report("property", PROPERTY, (3_000, 30_000), "check")
    report("progress", PROGRESS, (2_000, 20_000), "check")
    report("subsets", SUBSETS, (16, 26), "minimize", "--by", "trace")


if __name__ == "__main__":
    main()
