"""Notes the points at which one evaluation in plain floating point may have gone wrong."""

from typing import Any

import numpy as np

from mcgui.base.arrays import Mask, Numeric, any_of

_TINY = 1e-300  # a smaller number may have lost digits to underflow, or all of them
_LARGE_FACTOR = 1e60  # lesser factors, such as the powers in a far tail, leave an underflow negligible
LEAST_TRUSTED = _TINY * _LARGE_FACTOR  # so after an underflow, a smaller result may have few digits


class Watch:
    """NumPy calls it on an overflow or an underflow. Until then, the checks of range cost nothing."""

    def __init__(self, least_share: float = 0.0, least_alone: float = 0.0) -> None:
        self.least_share = least_share  # of its terms; a sum that keeps less is noticed. With 0, nothing is checked
        self._least_alone = least_alone  # one such sum is in doubt below this, and two always are
        self._noticed: Any = False
        self.left_range = False
        self.doubtful: Mask | None = None

    def __call__(self, *_: object) -> None:
        self.left_range = True

    def doubt(self, where: Any) -> None:
        if any_of(where):
            self.doubtful = where if self.doubtful is None else self.doubtful | where

    def check_sum(self, total: Numeric, size: Numeric) -> None:
        """Doubts a sum that is far smaller than `size`, that of its terms."""
        if any_of(is_small := (kept := np.abs(total)) < self.least_share * size):
            self.doubt((kept < self._least_alone * size) | (is_small & self._noticed))
            self._noticed = self._noticed | is_small

    def check_near_one(self, value: Numeric) -> None:
        """Doubts an argument whose distance from ±1 is lost. Most blocks lie wholly to one side of it."""
        if isinstance(value, np.ndarray) and value.size:
            least, margin = value.min(), 2 * self.least_share
            if least > 1 + margin or (least > margin - 1 and value.max() < 1 - margin):
                return
        self.check_sum(np.abs(value) - 1, 1.0)

    def check_special(self, value: Numeric) -> None:
        """Looks at the value of one of SciPy's functions, which leave the range without telling NumPy."""
        size = np.abs(value)
        self.left_range |= not (np.min(size, initial=1.0) > _TINY and np.max(size, initial=1.0) < np.inf)

    def check_argument(self, value: Numeric, magnifies_underflow: bool) -> None:
        self.doubt(np.isinf(value))
        if magnifies_underflow:
            self.doubt(np.abs(value) < _TINY)

    def check_product(self, left: Numeric, right: Numeric) -> None:
        for small, large in ((left, right), (right, left)):
            if np.max(large, initial=0.0) > _LARGE_FACTOR or not np.min(large, initial=0.0) > -_LARGE_FACTOR:
                self.doubt((np.abs(small) < _TINY) & (np.abs(large) > _LARGE_FACTOR))

    def check_quotient(self, top: Numeric, bottom: Numeric) -> None:
        if np.min(bottom, initial=1.0) > 2 / _LARGE_FACTOR and np.max(bottom, initial=1.0) < 0.5 / _TINY:
            return  # neither of the checks below could find anything
        self.check_argument(bottom, magnifies_underflow=True)
        self.check_product(top, 1 / np.asarray(bottom))
