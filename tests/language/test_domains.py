import pytest

from mcgui import SettingsError
from mcgui.language.reading.domain import read_domain
from mcgui.language.writing import write_domain


@pytest.mark.parametrize(
    ("text", "reading"),
    [
        ("x in (-inf, 60]", "x in (-inf, 60]"),
        ("x from 0 to pi", "x in [0, pi]"),
        ("ｘ ∈ [0，∞)", "x in [0, inf)"),
        ("x, y in [-1, 1]", "x, y in [-1, 1]"),
        ("x in [0, 1], y in [0, x]", "x in [0, 1]; y in [0, x]"),
        ("0 < y < x < ∞", "x in [0, inf); y in [0, x]"),
        ("0 < x, y < 1", "x, y in [0, 1]"),
        ("0 < x, x < y", "x in [0, inf); y in [x, inf)"),
        ("1 > x > 0", "x in [0, 1]"),
        ("0 to 3", "x in [0, 3]"),
        ("[0, 1]²", "x, y in [0, 1]"),
        ("(s, t) ∈ [0, 1] × [0, 2]", "s in [0, 1]; t in [0, 2]"),
        ("0 ≤ θ ≤ 1", "theta in [0, 1]"),
        ("x1..x10 ~ N(0, 1)", "x1..x10 ~ Normal(mean=0, sd=1)"),
    ],
)
def test_domains(text, reading):
    assert write_domain(read_domain(text)).text == reading


@pytest.mark.parametrize(
    ("text", "fragment"),
    [
        ("y in [0, x]; x in [0, 1]", "declare x before"),
        ("x in [0, 1]; x in [0, 2]", "twice"),
        ("x1..x101 in [0, 1]", "limit"),
        ("x1..x999999999 in [0, 1]", "limit"),
        ("x in [0,5, 1]", "point for decimals"),
        ("x", "no range"),
        ("x² + y² ≤ 1", "give a box"),
        ("x in {1, ..., 6}", "DiscreteUniform"),
    ],
)
def test_bad_domains(text, fragment):
    with pytest.raises(SettingsError, match=fragment):
        read_domain(text)
