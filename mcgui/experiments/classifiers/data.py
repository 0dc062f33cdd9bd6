"""The built-in data sets."""

from dataclasses import replace

import numpy as np

from mcgui.core.assets import RESOURCES
from mcgui.core.streams import Stream
from mcgui.experiments.classifiers.table import Labelled, read_table

DATA_SETS = {"iris": "Iris petals", "iris-pair": "Two overlapping irises", "xor": "XOR", "circles": "Circles"}


def load(data: str, seed: int) -> Labelled:
    rng = Stream(seed, (2**31,)).generator()
    if data == "xor":
        points = rng.uniform(-1, 1, (200, 2)).round(4)
        return Labelled(points, tuple("same sign" if x * y > 0 else "opposite signs" for x, y in points))
    if data == "circles":
        angles, radii = rng.uniform(0, 2 * np.pi, 200), np.repeat([0.3, 1.0], 100)
        points = (radii * np.array([np.cos(angles), np.sin(angles)])).T + 0.1 * rng.standard_normal((200, 2))
        return Labelled(points.round(4), ("inner",) * 100 + ("outer",) * 100)
    if data not in DATA_SETS:
        return read_table(data)
    iris = read_table((RESOURCES / "iris.csv").read_text(encoding="utf-8"))
    return replace(iris, points=iris.points[50:], labels=iris.labels[50:]) if data == "iris-pair" else iris
