"""Tables and samples as spreadsheets, R and pandas save or print them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcgui import Bayes, Classifiers, SettingsError, load, run
from mcgui.experiments.classifiers.data import load as points_of
from mcgui.settings.kinds import column_names
from mcgui.settings.tables.sample import read_sample
from mcgui.settings.tables.table import read_table
from mcgui.study.planning import revise

ROWS = [(1.5, 2, "a"), (-3, 4, "b"), (5, 6.25, "a"), (1200, 8, "b"), (2, 1, "a"), (4, 3, "b"), (6, 5, "a")]


def rows(template, decimal=".", separator="\n"):
    cells = [[str(x).replace(".", decimal), str(y).replace(".", decimal), label] for x, y, label in ROWS]
    return separator.join(template.format(*row, row=index, count=index + 1) for index, row in enumerate(cells))


def points(data, columns=None):
    settings = Classifiers(data=data, columns=columns)
    assert Classifiers(**settings.values()) == settings
    return points_of(settings.data, 1, column_names(settings.columns or ""))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("u,v,kind\n" + rows("{},{},{}"), "u v kind"),
        (rows("{} {} {}"), "x1 x2 x3"),
        ("Measurements, May 2024\r\n\r\nu;v;kind\r\n;;\r\n" + rows("{};{};{}", ",", "\r\n"), "u v kind"),
        ("Report,2024\nu,v,kind\n(cm),(cm),\n" + rows("{},{},{}") + "\nTotal,1215.5,29.25", "u v kind"),
        ("2024;;\nu;v;kind;\n" + rows("{};{};{};").replace("-", "−").replace("1200", "1 200"), "u v kind"),
        ("sep=;\nu;v;kind\n" + rows("{};{};{}", ",").replace("1200", "1.200") + "\nSource: our lab;;", "u v kind"),
        ("kind\tu\tv\n" + rows("{2}\t{0}\t{1}"), "u v kind"),
        ('"","u","v","kind"\n' + rows('"{count}",{},{},"{}"'), "u v kind"),
        ('"u" "v" "kind"\n' + rows('"{count}" {} {} "{}"'), "u v kind"),
        ('"u"\t"v"\t"kind"\n' + rows('"car {count}"\t{}\t{}\t"{}"'), "u v kind"),
        (",u,v,kind\n" + rows("{count}{row},{},{},{}"), "u v kind"),
        (",Unnamed: 0,u,v,kind\n" + rows("{row},{row},{},{},{}"), "u v kind"),
        ("id,u,v,kind\n" + rows("{count},{},{},{}"), "u v kind"),
        ("      u     v kind\n" + rows("{row}  {:>5} {:>5}    {}") + "\n\n[7 rows x 3 columns]", "u v kind"),
        ("| u | v | kind |\n|---|---|---|\n" + rows("| {} | {} | {} |"), "u v kind"),
        ("u, v, kind\n" + rows('"{}", "{}", {} ', ","), "u v kind"),
        ("   u u    v  kind\n" + rows("{row}  {:>5}  {:>5}    {}"), "u u v kind"),
        ("# A tibble: 7 x 3\n u v kind\n <dbl> <dbl> <chr>\n" + rows("{count} {} {} {}"), "u v kind"),
        ("[[" + rows("{} {} '{}'", separator="]\n [") + "]]", "x1 x2 x3"),
        ("array([[" + rows("{}, {}, '{}'", separator="],\n [") + "]])", "x1 x2 x3"),
        (rows("{count}{row},{},{},{}"), "x2 x3 x4"),
        ("2019,2020,group\n" + rows("{},{},{}"), "2019 2020 group"),
        ("20190,2020,sort\n" + rows("{},{},{}"), "20190 2020 sort"),
        ('"1","2","sort"\n' + rows('{},{},"{}"'), "1 2 sort"),
        (",0,1,2\n" + rows("{row},{},{},{}"), "0 1 2"),
        ("0,1,2\n" + rows("{},{},{}"), "0 1 2"),
    ],
    ids=lambda text: text[:14],
)
def test_tables_as_people_save_them(text, names):
    found = points(text)
    assert [(x, y, label) for (x, y), label in zip(found.points.tolist(), found.labels, strict=True)] == ROWS
    assert " ".join(found.names) == names


@pytest.mark.parametrize(
    ("text", "fragment"),
    [
        ("x,y,label\n1,2,a\n3,,b\n5,6,a", "Line 3"),
        ("x,y,label\n1,NA,a\n3,4,b\n5,6,a", "Line 2"),
        ("x,y,label\n#DIV/0!,2,a\n3,4,b\n5,6,a", "Line 2"),
        ("NA,NA,a\n" + rows("{},{},{}"), "Line 1"),
        ("x,y,label\nabc,def,a\n" + rows("{},{},{}"), "Line 2"),
        ("x,y,label\n" + rows("{},{},{}") + "\n1,2,3,a", "Line 9 has 4 values"),
        ("x;y;label\n1,000;2;a\n3;4;b", "ambiguous"),
        ("1,2,sort\n" + rows("{},{},{}"), "may be the heading"),
        (",length,species\n" + rows("{row},{0},{2}"), "three columns"),
        ("x,y,label\n" + rows("{},{},{}pple") + "\n1,1,Apple", "Line 9: “Apple” is ambiguous"),
        ("x y label\n" + rows("{row} {} {} {} 1"), "spaces are ambiguous"),
        ("x,y,label\n" + rows("{},{},{}") + "\n1,1,", "Line 9 has no label"),
        ("1,2,a\n" * 5001, "limit"),
    ],
    ids=lambda text: text[:12],
)
def test_unclear_tables_name_the_cause(text, fragment):
    with pytest.raises(SettingsError, match=fragment):
        Classifiers(data=text)


def test_labels_keep_their_case_and_a_misspelling_gets_a_note():
    assert points("x,y,g\n" + "1,2,AA\n3,4,Aa\n" * 20 + "5,6,aa").classes == ["AA", "Aa", "aa"]
    misspelt = run(Classifiers(data="1,2,setosa\n3,4,other\n" * 20 + "5,6,setoas", splits=1))
    assert any("slip for “setosa”" in note for note in misspelt.estimates[0].notes)


WIDE = '"","a b","c,d","e","kind","note"\n' + rows('"{count}",{1},{count}.5,{0},"{2}",NA')


def test_a_wide_table_has_a_stated_default_and_a_choice(tmp_path):
    assert Classifiers(data=WIDE).columns == 'a b, "c,d", kind'
    assert points(WIDE, ["E", "a b", "kind"]).points.tolist() == [[x, y] for x, y, _ in ROWS]
    result = run(Classifiers(data=WIDE, columns="e, a b, kind", splits=2))
    assert "e, a b, kind" in result.reading
    result.save(tmp_path / "run.json")
    assert load(tmp_path / "run.json").settings == result.settings
    assert revise(result.settings, {"data": "xor"}).settings.columns is None
    for columns, fragment in (("e, f, kind", "no column “f”"), ("e, kind", "Name 3"), ("e, e, kind", "different")):
        with pytest.raises(SettingsError, match=fragment):
            run(Classifiers(data=WIDE, columns=columns))


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        *[(encoding, ["長さ", "幅", "種類", "男", "女"]) for encoding in ("cp932", "utf-16", "utf-8", "utf-8-sig")],
        *[(encoding, ["Länge", "t (°C)", "espèce", "€", "£"]) for encoding in ("cp1252", "utf-16", "utf-8")],
    ],
)
def test_excels_encodings(encoding, words, tmp_path):
    text = f"{','.join(words[:3])}\r\n1,2,{words[3]}\r\n3,4,{words[4]}\r\n"
    (path := tmp_path / "points.csv").write_bytes(text.encode(encoding))
    assert Classifiers(data=path).data == text.replace("\r", "").strip()


def test_an_export_never_replaces_the_data(tmp_path):
    (path := tmp_path / "points.csv").write_text(rows("{},{},{}"))
    with pytest.raises(SettingsError, match="would replace"):
        run(Classifiers(data=path, splits=1)).save(tmp_path / ".." / tmp_path.name / "points.csv")
    assert path.read_text() == rows("{},{},{}")


@pytest.mark.parametrize(
    ("text", "values"),
    [
        *[(text, (8, 3, 4)) for text in ("[8, 3, 4]", "{8, 3, 4}", "(8, 3, 4)", "[8,3,4]", "c(8, 3, 4)", "[8 3 4]")],
        *[
            (text, (8, 3, 4))
            for text in ("8\r\n3\r\n\r\n4\r\n", "count\n8\n3\n4", "8\t3\t4", "8,\n3,\n4", "n\t8\t3\t4")
        ],
        *[(text, (8, 3, 4)) for text in ("[1] 8 3\n[3] 4", "[1] 8 3 4", "Day 1\nWeight, kg\n8\n3\n4")],
        *[(text, (8, 3, 4)) for text in (",0\n0,8\n1,3\n2,4", '"","x"\n"1",8\n"2",3\n"3",4', "0    8\n1    3\n2    4")],
        ("7    8\n2    3\nName: count, dtype: int64", (8, 3)),
        ("day\nMon    8\nTue    3\ndtype: int64", (8, 3)),
        ("1\xa0200\n3\xa0400\n950", (1200, 3400, 950)),
        ("1 200\n3 400\n950", (1200, 3400, 950)),
        ("[1 200, 950]", (1200, 950)),
        ("1.200,5\n950,1", (1200.5, 950.1)),
        ("1,200.5\n950", (1200.5, 950)),
        ("1,5\n2,5", (1.5, 2.5)),
        ("Länge\n1,5\n2\n3,125", (1.5, 2, 3.125)),
        ("1.200\n3.450", (1.2, 3.45)),
        ("2019\n1\n2\n3\n2", (2019, 1, 2, 3, 2)),
        ("     [,1]\n[1,]  1.5\n[2,]  2.5", (1.5, 2.5)),
        ("> x\n[1] 1 2 3", (1, 2, 3)),
        ("[np.float64(1.5), np.float64(2.5)]", (1.5, 2.5)),
        ("1万\n2万", (1e4, 2e4)),
        ("５０％\n25%", (0.5, 0.25)),
    ],
)
def test_samples(text, values):
    assert read_sample(text) == values
    assert read_sample(Bayes(x=text).x) == values


@pytest.mark.parametrize(
    ("text", "fragment"),
    [
        *[
            (f"{first}\n1\n2\n3", "Line 1")
            for first in ("<0.5", "NA", "NaN", "#N/A", "-", "12 kg", "2020-01-05", "10²")
        ],
        *[(text, "ambiguous") for text in ("1,200\n950", "1.200\n950", "1,5\n2.5", "1 200\n2 300\n3 400")],
        ("8 3\n4 5", "2 columns"),
        ("value\tcount\n0\t12\n1\t7\n2\t3", "2 columns"),
        ("x\n2 120\n5 135\n9 150", "ambiguous"),
        ("0,5\n1,7\n2,4", "ambiguous"),
        ("O.5\n2\n3", "Line 1"),
        ("0    8\n1    3\n    ..\n99   4\nLength: 100, dtype: int64", "Line 3"),
        ("[1, NA]", "Observation 2"),
        ("[]", "from 1"),
    ],
)
def test_bad_samples(text, fragment):
    with pytest.raises(SettingsError, match=fragment):
        read_sample(text)


def test_a_data_frame_gives_its_values_not_its_names():
    class Frame:
        columns = (0,)

        def __iter__(self):
            return iter(self.columns)

        def __array__(self, dtype=None, copy=None):
            return np.array([[8.0], [3.0]])

    assert Bayes(x=Frame()).x == "[8, 3]"


@given(st.lists(st.sampled_from([*'012.,;\t\n\n "#-ab', "NA", "label", "1,2,a\n", "Total"]), max_size=25).map("".join))
def test_any_text_is_a_table_or_gets_a_message(text):
    for read in (read_table, read_sample, lambda typed: Classifiers(data=typed + "\n1")):
        try:
            read(text)
        except SettingsError as error:
            assert len(str(error)) > 15
