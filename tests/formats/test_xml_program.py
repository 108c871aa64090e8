"""FSP source and safety properties in a LoTuS project, and in formats that cannot hold source."""

from pathlib import Path

import pytest

from lotus_tui.formats import lotus_xml
from lotus_tui.languages.fsp import parse_program
from lotus_tui.model.errors import InputError
from lotus_tui.model.project import Project
from lotus_tui.plugins import files
from tests.formats.samples import read, written

FROZEN = Path(__file__).with_name("version_1_fsp.xml").read_text("utf-8")


def project_of(text):
    return Project("P", program=parse_program(text))


def test_the_frozen_file_opens_and_is_saved_unchanged():
    project, warnings = read(lotus_xml, FROZEN)
    assert project.program.text == '// Lâmpada & "switch" \x1b\nLAMP = (on ->\n\toff -> LAMP).  \n'
    assert project.names == ["LAMP", "Never"]
    assert project["Never"].is_property
    assert warnings == []
    assert written(lotus_xml, project) == FROZEN


@pytest.mark.parametrize("text", ["", "P = (a ->", "P = STOP.\n\n"])
def test_any_source_is_kept(text):
    assert read(lotus_xml, written(lotus_xml, project_of(text)))[0].program.text == text


def test_a_second_source_is_refused_and_stray_content_is_reported():
    with pytest.raises(InputError, match="one <tui-fsp>"):
        read(lotus_xml, FROZEN.replace("</tui-fsp>", "</tui-fsp><tui-fsp/>"))
    _, warnings = read(lotus_xml, FROZEN.replace("</tui-fsp>", "Q = STOP.</tui-fsp>"))
    assert "keeps only" in warnings[0]


def test_processes_are_compiled_only_for_formats_that_cannot_hold_source():
    project = project_of("P = (a -> b -> P).")
    for name in ("p.aut", "p.xml", "p.lts"):
        files.save(project, name)
        loaded = files.load(name)
        assert loaded[loaded.names[0]].alphabet == {"a", "b"}
        assert len(loaded.models) == (name == "p.aut")


def test_one_model_formats_ask_which_process_and_faulty_source_is_not_exported():
    with pytest.raises(InputError, match=r"pick one with -m \(P, Q\)"):
        files.save(project_of("P = STOP. Q = STOP."), "p.aut")
    with pytest.raises(InputError) as refusal:
        files.save(project_of("\nP = (a -> ."), "p.dot")
    assert refusal.value.line == 2
    assert not list(Path().iterdir())
