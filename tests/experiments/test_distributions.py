import numpy as np
import pytest

from mcgui import Distributions, run
from mcgui.study.planning import plan


def test_the_normal_mean_settles_and_the_cauchy_has_only_a_median():
    normal, cauchy, *others = run(Distributions()).estimates
    assert normal.se == pytest.approx(0.01, rel=0.03)
    assert (cauchy.low, cauchy.exact) == (None, None)
    assert "undefined" in cauchy.notes[0]
    median = next(each for each in others if (each.name, each.case) == ("median", cauchy.case))
    assert median.se == pytest.approx(np.pi / 200, rel=0.15)


def test_draws_beyond_the_axis_are_counted():
    *_, last = plan(Distributions(draws=300_007, sample_size=7)).snapshots()
    drawn = last.content[0].state.parts[1]
    np.testing.assert_array_equal(drawn.mean_counts.sum(axis=1), last.checkpoints // 7)
    draws = drawn.summary.distribution(300_007)
    low, high = np.arctan(draws.bins.edges[[0, -1]]) / np.pi
    assert draws.beyond / draws.total == pytest.approx(1 - high + low, rel=0.03)
    assert f"{draws.beyond:,} beyond" in last.view().plots[1].marks[-1].text


def test_a_model_stands_beside_distributions():
    study = plan(Distributions(distributions="-log(U), U ~ U(0, 1); Exponential(rate=2), X ~ Poisson(3)"))
    snapshot = study.run_to(None)
    means = snapshot.estimates()[:3]
    assert means[0].case == "-log(U), U ~ U(0, 1)"
    assert study.reading.text.startswith("-log(U), U ~ Uniform")
    assert [each.exact for each in means] == pytest.approx([1, 0.5, 3])
    assert all(abs(each.value - each.exact) < 4 * each.se for each in means)
    assert all(snapshot.view(frame, page.key).plots for page in study.pages for frame in (0, -1))


@pytest.mark.parametrize(("text", "holds"), [("a + b, a, b ~ N(0, 1)", True), ("a/b, a, b ~ N(0, 1)", False)])
def test_the_central_limit_of_a_model_is_claimed_only_with_a_variance(text, holds):
    (plot,) = plan(Distributions(distributions=text)).run_to(None).view(page="Sample means").plots
    assert plot.marks[1].dashed != holds
