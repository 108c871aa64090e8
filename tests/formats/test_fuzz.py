"""Damaged files give a model that can be saved again, or a located error."""

import os
import re
from random import Random

import pytest

from lotus_tui.formats import aut, lotus_xml
from lotus_tui.model.errors import InputError, LimitError
from tests.formats.samples import every_feature, facts, read, written
from tests.machines import random_machine

ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "600"))
PIECES = b"""0 -1 20 21 9:20 4:4 : 1e999 99999999999 1/0 true \xff \x00 " , ( ) < > & &amp &#0;
<!--x--> <a/> <state/> <states/> <component/> <tui-part/> text xmlns xml:id tui-group bigstate
""".split()


def damaged(data, random):
    pattern = random.choice([rb"[^\n]*\n", rb'(?<==")[^"]*|\d+', rb"[\w-]+", rb"\s", rb"."])
    found = list(re.finditer(pattern, data))
    spot = random.choice(found)
    new = random.choice([b"", random.choice(found)[0], spot[0] * 2, random.choice(PIECES)])
    return data[: spot.start()] + new + data[spot.end() :]


@pytest.mark.parametrize(
    ("module", "sample"), [(lotus_xml, every_feature()), (aut, random_machine(1))]
)
def test_damage(module, sample):
    random, clean, opened = Random(1), written(module, sample).encode(), 0
    for _ in range(ROUNDS):
        data = clean
        for _ in range(random.randint(1, 3)):
            data = damaged(data, random)
        try:
            project, _ = read(module, data)
        except InputError as fault:
            assert fault.file and fault.line, data
        except LimitError:
            pass
        else:
            opened += 1
            _check_saves(module, project)
    assert 0 < opened < ROUNDS


def _check_saves(module, project):
    if module is aut and any("\0" in action for action in project.models[0].alphabet):
        return
    again, _ = read(module, written(module, project))
    for before, after in zip(facts(project)[2], facts(again)[2], strict=True):
        assert before[1:3] == after[1:3]
