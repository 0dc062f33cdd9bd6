import numpy as np
import pytest

from mcgui.base.roots import refine_roots


@pytest.mark.parametrize("sections", [2, 16])
def test_brackets_that_close_in_different_rounds_each_get_their_own_root(sections):
    roots = np.random.default_rng(1).uniform(0.5, 1, 3000)
    shapes = [lambda gap: gap, np.cbrt, lambda gap: -np.expm1(9 * gap), lambda gap: (gap > 0) - 0.5]

    def curve(x, which):
        return np.choose(which % len(shapes), [shape(x - roots[which]) for shape in shapes])

    found = refine_roots(curve, np.zeros(len(roots)), np.full(len(roots), 1.5), sections)
    np.testing.assert_array_max_ulp(found, roots, 1)
