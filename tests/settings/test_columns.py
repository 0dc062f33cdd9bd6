"""A model's text and its data, from what is typed or passed to what is stored."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcgui.base.errors import SettingsError
from mcgui.settings.kinds import DataTable, ModelText
from mcgui.settings.tables.columns import read_columns, summary, usable_names


def read(value):
    stored = DataTable().read(value)
    assert DataTable().read_saved(stored) == stored
    return {each.name: [None if np.isnan(v) else v for v in each.values] for each in read_columns(stored)}


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        ("y\n1\n2.5\nNA", {"y": [1, 2.5, None]}),
        ("1\n2\n3", {"x1": [1, 2, 3]}),
        ("g\nb\na\nb", {"g": [2, 1, 2]}),
        ("mom iq\tok?\r\n1,5\tTRUE\r\n\tfalse\r\n2,25\t\r\n", {"mom_iq": [1.5, None, 2.25], "ok": [1, 0, None]}),
        ('"","y","g"\n"1",4,"b"\n"2",5,"a"', {"y": [4, 5], "g": [2, 1]}),
        ('"y","z"\n"4","1"\n"5","2"', {"y": [4, 5], "z": [1, 2]}),
        ("身長 (cm),wt.2\n170,1\n160,2", {"身長_cm": [170, 160], "wt_2": [1, 2]}),
        ({"y": [1.25, 950, None], "g": ["a", 'b, "c"', "Total"]}, {"y": [1.25, 950, None], "g": [2, 3, 1]}),
        ({"index": np.arange(3), "ok": np.arange(3) > 0}, {"index": [0, 1, 2], "ok": [0, 1, 1]}),
        ({"g": [1, 2, "3+"], "y": [np.nan] * 3}, {"g": [1, 2, 3], "y": [None] * 3}),
        ("", {}),
    ],
)
def test_a_table_is_read_by_column(value, expected):
    assert read(value) == expected


def test_a_factor_has_its_levels_in_sorted_order():
    assert [column.levels for column in read_columns("y,g\n1,ctl\n2,b\n3,")] == [(), ("b", "ctl")]


def test_a_data_frame_keeps_every_digit():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"a b": [0.1 + 0.2, 1e-30], "g": pandas.Categorical(["u", None])})
    assert read(frame) == {"a_b": [0.1 + 0.2, 1e-30], "g": [1, None]}
    assert read(frame["a b"]) == {"a_b": [0.1 + 0.2, 1e-30]}


@given(st.lists(st.text(max_size=40), max_size=5))
def test_names_are_distinct_and_stay_as_they_are(headings):
    names = usable_names(headings)
    assert len(names) == len(headings)
    assert usable_names(names) == names


def test_a_path_is_read_but_never_from_a_saved_file(tmp_path):
    (path := tmp_path / "d.csv").write_text("y,g\n1,a\n2,b\n")
    assert summary(DataTable().read(path)) == summary(DataTable().read(str(path))) == "y, g: 2 rows"
    with pytest.raises(SettingsError, match="line of headings"):
        DataTable().read_saved(str(path))


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ("y\n1\n2\n3 kg\n4", "Line 4, column y"),
        ("y\n1.200\n950", "ambiguous"),
        ({"a": [1, 2], "b": [1]}, "same length"),
        ({"a": 3}, "list or an array"),
        ({"a": [np.inf]}, "infinite"),
        ({"a": range(100_001)}, "100,000 rows"),
        ("y\n" + "1\n" * 400_000, "100,000 rows"),
        ([1, 2], "dict of columns"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_table_is_refused(value, message):
    with pytest.raises(SettingsError, match=message):
        DataTable().read(value)


def test_a_models_lines_are_stored_in_one_form():
    typed = ["a = 1\r\nb = 2\r\n", ["a = 1", "b = 2"], "\n    a = 1\n    b = 2\n    "]
    assert {ModelText().read(each) for each in typed} == {"a = 1\nb = 2"}
    with pytest.raises(SettingsError, match="201 lines"):
        ModelText().read(["a = 1"] * 201)


@pytest.mark.parametrize(("position", "place"), [(10, "Line 2, at “q +”"), (13, "Line 2, at the end of “b = q +”")])
def test_an_error_names_its_line(position, place):
    assert SettingsError("No.", text="a = 1\nb = q +\nc = 2", position=position).sentence == f"{place}: No."
