import numpy as np
import pytest

from mcgui.base.blocks import blocks
from mcgui.statistics.accumulation import Batch, accumulate
from mcgui.study.model import timeline


@pytest.mark.parametrize(("offset", "scale"), [(0, 1), (1e9, 1), (0, 1e-200), (0, 1e200)])
def test_running_moments_match_direct_ones(offset, scale):
    rng = np.random.default_rng(1)
    a = rng.exponential(size=30_000)
    a[20_000:] *= 1e3  # a later block in another unit
    b, checkpoints = a + rng.normal(size=len(a)), timeline(len(a))

    def draw(block):
        rows = slice(block.start, block.start + block.size)
        return Batch(offset + scale * a[rows], b[rows].copy())

    *_, moments = accumulate(blocks(len(a), 7000), checkpoints, draw, detail=False)
    for row in (50, 300, -1):
        head = a[: checkpoints[row]]
        centred = head - head.mean()
        assert moments.terms.mean[row] == pytest.approx(offset + scale * head.mean(), rel=1e-12, abs=0)
        assert moments.terms.sd[row] == pytest.approx(scale * head.std(ddof=1), rel=1e-6, abs=0)
        assert moments.terms.variance_ess[row] == pytest.approx((centred**2).sum() ** 2 / (centred**4).sum(), rel=1e-5)
        assert moments.correlation[row] == pytest.approx(np.corrcoef(head, b[: len(head)])[0, 1], abs=1e-6)
