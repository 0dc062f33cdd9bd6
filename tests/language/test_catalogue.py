from mcgui.language.catalogue import catalogue
from mcgui.language.distributions.families import FAMILIES, R_FUNCTIONS
from mcgui.language.evaluation.functions import FUNCTIONS
from mcgui.language.syntax.parser import parse


def test_every_function_is_listed_with_its_arguments():
    listed = {entry.name: entry for entry in catalogue()}
    assert listed.keys() >= FAMILIES.keys()
    for name in FUNCTIONS.keys() - R_FUNCTIONS.keys():
        signature = listed[name].signature
        assert "…" in signature or signature.count(",") + 1 == FUNCTIONS[name].most


def test_each_other_spelling_means_the_same():
    for entry in catalogue():
        arguments = ", ".join(["x"] * (entry.signature.count(",") + 1))
        for word in () if entry.only_in_models else entry.spellings:
            assert parse(f"{word}({arguments})", ["x"]) == parse(f"{entry.name}({arguments})", ["x"])
