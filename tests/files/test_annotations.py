import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from mcgui import SettingsError, load, run
from mcgui.files.experiment import from_text
from mcgui.files.report.series import as_csv
from mcgui.plots.marks import Bars, Note, Remark
from mcgui.study.annotations import Annotations

KEPT = Path(__file__).parent / "version-2" / "annotated.json"


def test_a_kept_file_has_everything_in_place():
    frame = run(KEPT)._frame
    plot = frame.view().plots[0]
    assert (plot.title, plot.y.label, plot.x.range) == ("指数分布 $f(x) = e^{-x}$", "密度", (0, 5))
    assert plot.marks[-1] == Note("裾の確率 $P(X > 2.1)$", (3.2, 0.5), (2.4, 0.06))
    assert not any(isinstance(mark, Remark) for mark in plot.marks)  # its count was of draws beyond other limits
    assert "裾の確率 $P(X > 2.1)$,2.4,0.06" in as_csv(frame) and "中央 95%" in as_csv(frame)
    assert from_text(load(KEPT).text()) == load(KEPT)


@pytest.mark.parametrize("bins", [1, 7, 200])
def test_any_bins_hold_all_the_draws_and_the_tail_stays_shaded(bins):
    frame = run(KEPT)._frame
    before, after = (
        replace(frame, framing=replace(frame.framing, annotations={"histogram 1": Annotations(bins=count)})).view()
        for count in (None, bins)
    )
    (own, _), (bars, tail) = (
        [mark for mark in view.plots[0].marks if isinstance(mark, Bars)] for view in (before, after)
    )
    assert len(bars.heights) == bins and bars.heights.max() < after.plots[0].y.range[1]
    assert bars.heights @ np.diff(bars.edges) == pytest.approx(own.heights @ np.diff(own.edges))
    assert tail.edges[0] == 2.1 and (tail.heights == bars.heights).all()


@pytest.mark.parametrize(
    ("stored", "fragment"),
    [
        ([], "wrong kind"),
        ({"labels": {"title": 3}}, "wrong kind"),
        ({"legend": {"Exact": "x" * 301}}, "300 characters"),
        ({"legend": {str(n): f"${n}$" for n in range(101)}}, "100 formulas"),
        ({"notes": [{"text": "a", "at": [0, 0]}] * 31}, "30 notes"),
        ({"notes": [{"text": "a", "at": [0, float("nan")]}]}, "two numbers"),
        ({"notes": [{"at": [0, 0]}]}, "text"),
        ({"x": [1, 1]}, "increasing"),
        ({"bins": 10**9}, "1 to 200"),
    ],
)
def test_bad_annotations_name_the_cause(stored, fragment):
    with pytest.raises(SettingsError, match=fragment):
        from_text(json.dumps({"experiment": "integration", "view": {"annotations": {"running": stored}}}))
