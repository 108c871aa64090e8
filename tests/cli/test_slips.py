"""Slips that are easy to make at the command line, and must cost nothing."""

from pathlib import Path

import pytest

from lotus_tui import LotusError, Project, load, save

SOURCE = "// mine\nP = (a -> b -> P).\nQ = (b -> c -> Q).\n||S = (P || Q).\n"


def test_writing_over_the_input_keeps_its_source(lotus):
    Path("k.lts").write_text(SOURCE)
    outcome = lotus("hide", "k.lts", "a", "-o", "./k.lts")
    assert outcome.status == 0 and "keeps P, Q, S" in outcome.err
    assert Path("k.lts").read_text().startswith(SOURCE)
    assert load("k.lts")["S_hidden"].alphabet == {"b", "c"}


def test_composing_into_the_input_keeps_the_components(lotus):
    save(load("example:vending"), "shop.xml")
    assert lotus("compose", "shop.xml", "--name", "All", "-o", "shop.xml").status == 0
    assert load("shop.xml").names == ["Machine", "Customer", "All"]
    assert "All already holds Machine, Customer" in lotus("compose", "shop.xml").err


def test_a_file_of_one_model_may_be_replaced_by_its_result(lotus):
    Path("m.aut").write_text('des (0,2,2)\n(0,"a",1)\n(1,"a",0)\n')
    assert lotus("minimize", "m.aut", "--by", "strong", "-o", "m.aut").status == 0
    assert load("m.aut").models[0].state_count == 1


def test_a_diagram_is_not_replaced_by_its_traces(lotus):
    text = "@startuml\nA -> B: hi\n@enduml\n"
    Path("d.puml").write_text(text)
    assert lotus("traces", "d.puml", "-o", "d.puml").status == 2
    assert Path("d.puml").read_text() == text


def test_a_property_is_not_what_is_checked_by_default(lotus):
    Path("p.lts").write_text("P = (a -> P | b -> P).\nproperty S = (a -> b -> S).\n")
    assert list(lotus("check", "p.lts", "--json").json["models"]) == ["P"]


def test_a_formula_that_holds_of_a_misspelt_action_says_so_in_its_verdict(lotus):
    Path("k.lts").write_text(SOURCE)
    asked = ["check", "k.lts", "--ltl", "[](a -> <>cc)"]
    assert "! formula [](a -> <>cc) holds, but S has no action cc" in lotus(*asked).out
    (verdict,) = lotus(*asked, "--json").json["models"]["S"]["asserts"].values()
    assert verdict == {"holds": True, "lacking": ["cc"]}


@pytest.mark.parametrize("formula", ["G coin", "[](coin -> F tea)"])
def test_the_other_spelling_of_ltl_gets_a_hint(lotus, formula):
    assert "write [] for G" in lotus("check", "example:vending", "--ltl", formula).err


def test_checking_components_says_that_they_were_not_composed(lotus):
    assert "checked alone" in lotus("check", "example:dining").err
    assert not lotus("check", "example:vending", "-m", "Machine").err


@pytest.mark.parametrize("example", ["example:atm", "example:boiler"])
def test_the_advice_on_an_endless_chart_can_be_followed(lotus, example):
    advice = lotus("check", example).err
    assert "`machine --loops N`" in advice and "`lts`" in advice
    assert lotus("machine", example, "--loops", 2).status == lotus("lts", example).status == 0


def test_fsp_pasted_from_a_page_is_read():
    Path("k.lts").write_text(SOURCE.replace(" ", "\xa0"), "utf-8")
    assert load("k.lts")["S"].state_count == 4


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be"])
def test_fsp_in_utf_16_asks_for_its_encoding(lotus, encoding):
    Path("k.lts").write_text(SOURCE, encoding)
    assert "--encoding utf-16" in lotus("check", "k.lts").err
    assert lotus("check", "k.lts", "--encoding", encoding).status == 0


@pytest.mark.parametrize("file", ["none.lts", "none.aut"])
def test_an_empty_project_is_not_exported(file):
    with pytest.raises(LotusError, match="no machine"):
        save(Project("Empty"), file)


def test_a_delivery_may_be_given_with_an_equals_sign(lotus):
    for comment, delivery in ("Delivery = sync", "sync"), ("delivery = by post", "async"):
        Path("t.pa").write_text(f"/* {comment} */ out(a,b,m) || in(a,b,m)")
        assert lotus("traces", "t.pa", "--json").json["delivery"] == delivery
