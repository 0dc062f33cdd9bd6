"""The built-in data sets."""

import numpy as np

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
    from sklearn.datasets import load_iris  # Anderson's measurements, published by Fisher in 1936

    iris, rows = load_iris(), slice(50 if data == "iris-pair" else 0, None)
    labels = tuple(map(str, iris.target_names[iris.target[rows]]))
    return Labelled(iris.data[rows, 2:], labels, ("petal length (cm)", "petal width (cm)"))
