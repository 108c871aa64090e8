"""Checkpoints in loops."""

from itertools import count

import pytest

from lotus_tui.model.errors import CancelledError
from lotus_tui.model.job import WORK_PER_TICK, Job


@pytest.mark.parametrize("doing", ["", "reading"])
@pytest.mark.parametrize("size", [0, 1, WORK_PER_TICK, 3 * WORK_PER_TICK + 1])
def test_each_gives_every_item_once(size, doing):
    assert list(Job().each(range(size), doing)) == list(range(size))


def test_each_follows_a_list_that_grows():
    items = [0]
    for item in Job().each(items):
        if item < 3000:
            items.append(item + 1)
    assert len(items) == 3001


def test_each_stops_within_a_batch_of_being_cancelled():
    job, items = Job(), count()
    with pytest.raises(CancelledError):
        for _ in job.each(items):
            job.cancel()
    assert next(items) <= WORK_PER_TICK + 1


def test_each_reports_the_share_done():
    heard = []
    list(Job(on_progress=heard.append).each("abcd", "reading"))
    assert heard == [f"reading: {share}%" for share in (0, 25, 50, 75)]


def test_spend_adds_up_work_between_checkpoints():
    heard = []
    job = Job(on_progress=heard.append)
    for turn in range(5):
        job.spend(WORK_PER_TICK / 2, f"turn {turn}".__str__)
    assert heard == ["turn 1", "turn 3"]
    job.cancel()
    with pytest.raises(CancelledError):
        job.spend(WORK_PER_TICK)
