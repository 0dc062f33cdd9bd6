"""The types of arrays."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Numeric: TypeAlias = "Array | float"


Counts: TypeAlias = NDArray[np.int64]


Range: TypeAlias = tuple[float, float]
