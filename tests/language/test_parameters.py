import pytest

from mcgui import SettingsError
from mcgui.language.reading.parameters import read_count, read_parameters, write_parameters


def test_parameters():
    slider, panels, sweep = parameters = read_parameters("a = 1/4 in [0, 1]; b = 0, 2, 4, λ = 0..1 step 0.25")
    assert (slider.values, slider.slider, panels.values) == ((0.25,), (0, 1), (0, 2, 4))
    assert (sweep.name, sweep.sweep, sweep.values) == ("lambda", True, (0, 0.25, 0.5, 0.75, 1))
    assert read_parameters(write_parameters(parameters)) == parameters
    with pytest.raises(SettingsError, match="1000 for one number, or 1, 000"):
        read_parameters("a = 1,000")


@pytest.mark.parametrize("text", ["10000", "10,000", "1e4", "10^4", "10k", "10⁴", "１００００", "10 000"])
def test_counts(text):
    assert read_count(text) == 10_000


@pytest.mark.parametrize("text", ["1.5", "10.000", "1,00", "many", "1/0"])
def test_bad_counts(text):
    with pytest.raises(SettingsError):
        read_count(text)


@pytest.mark.parametrize("text", ["a = 0〜5", "a = 0~5", "ａ＝０～５", "a = 0 ~ 5"])
def test_a_wave_dash_is_a_range(text):
    assert read_parameters(text) == read_parameters("a = 0..5")


def test_rs_parameters():
    assert read_parameters("a <- c(1,2); n = 1:3") == read_parameters("a = 1, 2; n = 1..3 step 1")
    with pytest.raises(SettingsError, match="1万〜3万"):
        read_parameters("a = 1〜3万")


def test_a_dash_between_rising_numbers_is_ambiguous():
    assert read_parameters("a = 1-0.25")[0].values == (0.75,)
    with pytest.raises(SettingsError, match=r"0\.\.5 for a range, or \(0 - 5\)"):
        read_parameters("a = 0–5")


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("1万", 10**4),
        ("１０万", 10**5),
        ("2万5千", 25_000),
        ("1.5万", 15_000),
        ("百万", 10**6),
        ("1億2000万", 12 * 10**7),
    ],
)
def test_japanese_counts(text, count):
    assert read_count(text) == count
