import subprocess
import sys

import pytest

import lotus_tui

LIST_MODULES = """
import atexit, sys
atexit.register(lambda: print(*sys.modules, file=sys.stderr))
from lotus_tui.__main__ import run
assert "numpy" not in sys.modules
run()
"""


@pytest.mark.parametrize(
    ("example", "unneeded"),
    [
        ("lab_philosophers", {"lxml", "lotus_tui.analysis.equivalence"}),
        ("vending", {"lark"}),
    ],
)
def test_a_small_check_imports_only_what_it_needs(example, unneeded):
    command = [sys.executable, "-c", LIST_MODULES, "check", f"example:{example}"]
    outcome = subprocess.run(command, capture_output=True, text=True, check=False)
    assert "deadlock" in outcome.stdout
    heavy = {"scipy", "networkx", "textual", "lotus_tui.formats.logs", "lotus_tui.drawing"}
    assert (heavy | unneeded).isdisjoint(outcome.stderr.split())


def test_the_package_offers_its_public_names_and_no_others():
    names = {}
    exec("from lotus_tui import *", names)
    assert names["load"] is lotus_tui.load
    assert set(lotus_tui.__all__) <= set(dir(lotus_tui))
    assert not hasattr(lotus_tui, "lode")
