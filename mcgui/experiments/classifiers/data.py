"""The built-in data sets."""

from collections.abc import Sequence

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.assets import RESOURCES
from mcgui.base.numbers import spell
from mcgui.base.streams import Stream
from mcgui.experiments.classifiers.points import Labelled, labelled
from mcgui.settings.tables.table import Column, Table, read_table

DATA_SETS = {"iris": "Iris petals", "iris-pair": "Two overlapping irises", "xor": "XOR", "circles": "Circles"}


def _table(points: Array, labels: Sequence[str]) -> Table:
    x, y = (tuple(map(spell, column)) for column in points.round(4).T)
    return Table((Column("x₁", x), Column("x₂", y), Column("label", tuple(labels))), tuple(range(2, len(x) + 2)))


def _built_in(data: str, seed: int) -> Table:
    rng = Stream(seed, (2**31,)).generator()
    if data == "xor":
        points = rng.uniform(-1, 1, (200, 2)).round(4)
        return _table(points, ["same sign" if x * y > 0 else "opposite signs" for x, y in points])
    if data == "circles":
        angles, radii = rng.uniform(0, 2 * np.pi, 200), np.repeat([0.3, 1.0], 100)
        points = (radii * np.array([np.cos(angles), np.sin(angles)])).T + 0.1 * rng.standard_normal((200, 2))
        return _table(points, ["inner"] * 100 + ["outer"] * 100)
    lines = (RESOURCES / "iris.csv").read_text(encoding="utf-8").splitlines()
    return read_table("\n".join(line for line in lines if data == "iris" or not line.endswith("setosa")))


def load(data: str, seed: int, columns: Sequence[str] = ()) -> Labelled:
    return labelled(_built_in(data, seed) if data in DATA_SETS else read_table(data), columns)
