from pathlib import Path

import pytest

from lotus_tui import load

ACTIONS = {"send(1)", "sender", "PUT !x", "a.1", "a.2", "a.3", "b.1"}


@pytest.mark.parametrize(
    ("words", "hidden"),
    [
        (["send", "PUT"], {"send(1)", "PUT !x"}),
        (["send(1)"], {"send(1)"}),
        (["a[1..2]"], {"a.1", "a.2"}),
        (["{a,", "b}[1]"], {"a.1", "b.1"}),
        (["{send, b}"], {"send(1)", "b.1"}),
    ],
)
def test_hide_takes_bare_names_and_fsp_sets(lotus, private_folders, words, hidden):
    rows = "".join(f'(0, "{action}", 0)\n' for action in sorted(ACTIONS))
    Path("m.aut").write_text(f"des (0, {len(ACTIONS)}, 1)\n{rows}")
    assert lotus("hide", "m.aut", *words, "-o", "out.aut").status == 0
    assert load("out.aut").models[0].alphabet == ACTIONS - hidden


def test_hide_knows_the_sets_of_the_source(lotus, private_folders):
    Path("m.lts").write_text("set Inner = {b, c} P = (a -> b -> c -> P).")
    assert lotus("hide", "m.lts", "Inner", "-o", "out.aut").status == 0
    assert load("out.aut").models[0].alphabet == {"a"}
