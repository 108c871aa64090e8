import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import pytest

import lotus_tui
from lotus_tui import Finding, LotusError, Machine, Project, Result, draw, load, operation, save
from lotus_tui.plugins.drafts import write_atomically


def test_an_operation_becomes_a_subcommand_with_typed_parameters(lotus):
    @operation("tally")
    def tally(
        context,
        actions: Sequence[str],
        *,
        by: Annotated[Literal["count", "share"], "How to tally."] = "count",
        from_: int = 0,
    ):
        """Count transitions."""
        total = sum(action in actions for action in context.machine.actions) + from_
        return Result([Finding(f"{by} {total}")], {"total": total})

    assert lotus("tally", "example:channel", "send", "ack", "--from", "5").out == "count 7\n"
    assert "How to tally." in lotus("tally", "--help").out
    assert lotus("tally", "example:channel", "send", "--by", "size").status == 2
    assert lotus_tui.perform("tally", load("example:channel"), actions=["ack"]).data == {"total": 1}
    with pytest.raises(LotusError, match="already"):
        operation("tally")(tally)


def test_a_format_is_found_by_its_content_whatever_the_extension():
    def read(source):
        return Project("P", (draw(Machine.build("M"), source.text.removeprefix("chain:")),))

    lotus_tui.register_format("chain", [".chain"], read=read, signature="^chain:")
    Path("m.aut").write_text("chain: a -x-> b")
    save(load("m.aut"), "m.XML")
    os.rename("m.XML", "m.data")
    assert load("m.data")["M"].alphabet == {"x"}


def test_a_failed_write_leaves_the_old_file_and_no_litter():
    def chunks():
        yield "new"
        raise OSError(28, "No space left on device")

    Path("kept.txt").write_text("old")
    with pytest.raises(LotusError, match="No space left"):
        write_atomically(Path("kept.txt"), chunks())
    assert (os.listdir(), Path("kept.txt").read_text()) == (["kept.txt"], "old")


def test_saving_keeps_a_link_and_the_permissions():
    Path("real.txt").touch(0o640)
    Path("link.txt").symlink_to("real.txt")
    write_atomically(Path("link.txt"), ["new"])
    assert Path("link.txt").is_symlink() and Path("real.txt").read_text() == "new"
    assert Path("real.txt").stat().st_mode & 0o777 == 0o640
