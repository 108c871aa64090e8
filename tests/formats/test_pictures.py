import re
import shutil
import subprocess
from pathlib import Path

import pytest
from lxml import etree

from lotus_tui.formats import dot, latex, mermaid, plantuml, svg, text_picture
from lotus_tui.formats.palette import INK, PAPER, own_paint
from lotus_tui.formats.state_diagrams import tikz
from lotus_tui.model.errors import LimitError
from lotus_tui.model.machine import Machine
from lotus_tui.model.source import Output
from lotus_tui.model.text import printable
from tests.formats.samples import AWKWARD, chain, every_feature, written
from tests.machines import random_machine, sketch

SHOWN = [printable(text) for text in AWKWARD]
KINDS = sketch("idle coin paid; paid tea done; paid kick broken", final="done", error="broken")
needs_graphviz = pytest.mark.skipif(not shutil.which("dot"), reason="Graphviz is not installed")


def texts(root):
    return [element.text for element in root.iter("{*}text")]


def through_graphviz(*models):
    text = written(dot, *models).encode()
    done = subprocess.run(["dot", "-Tsvg"], input=text, capture_output=True, check=True)
    assert not done.stderr
    return etree.fromstring(done.stdout)


@needs_graphviz
def test_graphviz_shows_text_as_text():
    shown = texts(through_graphviz(chain(AWKWARD)))
    assert sorted(shown) == sorted([*SHOWN, *SHOWN, "end", "Chain"])


@needs_graphviz
def test_graphviz_frames_models_and_groups():
    clusters = through_graphviz(every_feature()).xpath("//*[@class='cluster']")
    names = {name for cluster in clusters for name in texts(cluster)}
    assert names == {"Shop", "Both", "Empty", "outer", "inner", "beside"}


def test_tikz_has_one_arrow_for_each_pair_of_states_and_shows_kinds():
    text = written(tikz, sketch("a x b; a y b; b tau a; b z b; b w c", final="b", error="c"))
    assert re.findall(r"\\node\[state, (\w+)\]", text) == ["initial", "accepting", "error"]
    arrows = re.findall(r"\(s(\d)\) edge\[(\w*).*?\] node\[.*?\] \{(.*)\} \(s(\d)\)", text)
    assert sorted(arrows) == [
        ("0", "bend", r"x\\y", "1"),
        ("1", "", "w", "2"),
        ("1", "bend", r"$\tau$", "0"),
        ("1", "loop", "z", "1"),
    ]
    with pytest.raises(LimitError, match=r"\.dot"):
        written(tikz, random_machine(1, 101, 200))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_pdflatex_sets_machines():
    Path("m.tex").write_text(written(latex, chain(AWKWARD), *every_feature().models), "utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "m.tex"]
    assert b"(4 pages" in subprocess.run(command, capture_output=True, check=True).stdout


@pytest.mark.skipif(not shutil.which("plantuml"), reason="PlantUML is not installed")
def test_plantuml_shows_a_machines_text_as_text():
    command, text = (
        ["plantuml", "-charset", "UTF-8", "-tsvg", "-pipe"],
        written(plantuml, chain(AWKWARD)),
    )
    done = subprocess.run(command, input=text.encode(), capture_output=True, check=True)
    shown = [each.replace("\xa0", " ") for each in texts(etree.fromstring(done.stdout))]
    assert sorted(shown) == sorted([*SHOWN, *SHOWN, "end", "Chain"])


def test_dot_shows_kinds_by_shape():
    text = written(dot, KINDS)
    assert re.search('"done".*peripheries=2', text) and re.search('"broken".*octagon', text)


def test_mermaid_has_no_markup_in_its_labels():
    labels = re.findall(r"--> \w+ : (.*)$", written(mermaid, chain(AWKWARD)), re.M)
    assert [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), each) for each in labels] == SHOWN
    assert not re.search(r"[`*$%\\]|<\S|-->|&\w|direction ", "".join(labels))


def test_mermaid_nests_groups():
    text = written(mermaid, every_feature()["Shop"])
    assert re.search(r"state outer {\s+.* paying\s+state inner {\s+.* checking\s+}\s+}", text)


def test_svg_shows_text_as_text_and_an_arrowhead_for_each_transition():
    root = etree.fromstring(written(svg, chain(AWKWARD)))
    assert all(texts(root).count(text) >= 2 for text in SHOWN)
    assert len(root.xpath("//*[@class='arrowhead']")) == len(AWKWARD)


def test_svg_shows_kinds_by_shape_and_colour():
    states = etree.fromstring(written(svg, KINDS)).xpath("//*[@class='state']")
    assert len({tuple(part.tag for part in state) for state in states}) == 4
    assert len({state[0].get("fill") for state in states}) == 4


@pytest.mark.parametrize("module", [dot, mermaid, svg])
def test_a_state_keeps_its_own_colour(module):
    assert "#00aa55" in written(module, every_feature()["Shop"])


def test_only_real_colours_are_used_and_text_stays_legible_on_them():
    assert own_paint('red" onload="') is None
    assert [own_paint(each).ink for each in ("Navy", "#101010", "ivory")] == [PAPER, PAPER, INK]


def test_text_has_each_model_under_its_name():
    text = written(text_picture, KINDS, Machine.build("Vazio é"), output=Output(ascii_only=True))
    assert text.isascii() and text.startswith("M\n\n") and "((done))" in text
    assert text.endswith("\n\nVazio e\n\nno states\n")


@pytest.mark.parametrize("module", [mermaid, svg, text_picture])
def test_an_empty_machine_is_drawn_and_a_huge_one_refused(module):
    assert "Empty" in written(module, Machine.build("Empty"))
    if module is not text_picture:
        with pytest.raises(LimitError, match=r"\.dot"):
            written(module, random_machine(1, 10, 2001 if module is mermaid else 200_001))


def test_svg_of_a_large_machine_is_its_outline():
    root = etree.fromstring(written(svg, random_machine(1, 600, 1800)))
    assert len(root.xpath("//*[@class='state']")) == 600


def test_svg_shows_composite_states():
    root = etree.fromstring(written(svg, every_feature()["Shop"]))
    assert {"outer", "inner"} <= set(" ".join(root.itertext()).split())


def test_svg_of_charts_and_traces(lotus):
    lotus("convert", "example:figure1", "-o", "chart.svg")
    lotus("traces", "example:figure1", "-o", "traces.svg")
    lotus("convert", "example:boiler", "-m", "Boiler", "-o", "flow.svg")
    chart, traces, flow = (etree.parse(f"{name}.svg") for name in ("chart", "traces", "flow"))
    instances = [len(each.xpath("//*[@class='instance']")) for each in (chart, traces)]
    assert instances[1] == 10 * instances[0] > 0
    assert chart.xpath("//*[@class='arrowhead']") and flow.xpath("//*[@class='state']")
    assert not set("─│►") & set("".join(texts(chart)))
