import numpy as np

from mcgui.plots.marks import Axis, Line, Plot, Points
from mcgui.plots.stages import part_way

ENDS = np.array([1.0, 100.0])
STILL, ARROW, POINT = Line(ENDS, ENDS), Line(ENDS, ENDS, stage=1), Points(ENDS, ENDS, stage=5)
X, Y = Axis("x", (1, 100)), Axis("y", (1, 100), log=True)
PLOTS = [Plot("first", "", X, Y, (STILL, ARROW)), Plot("second", "", X, Y, (POINT,))]


def test_a_line_grows_along_its_path_while_a_later_stage_waits():
    first, second = part_way(PLOTS, 0.25)
    assert first.marks[0] is STILL
    assert (first.marks[1].x.tolist(), first.marks[1].y.tolist()) == ([1, 50.5], [1, 10])
    assert np.isnan(second.marks[0].x).all()


def test_the_last_turn_shows_every_mark():
    assert part_way(PLOTS, 0.6) == part_way(PLOTS, 1) == PLOTS
