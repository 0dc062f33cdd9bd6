"""Evaluates typed text at one point."""

import numpy as np

from mcgui.language.evaluation.formula import Formula
from mcgui.language.reading.formula import read_formula

X, Y = 0.7, -1.3
POINT = {"x": X, "y": Y, "x1": 1.0, "x2": 2.0, "x3": 5.0}


def value(text, point=POINT):
    return float(Formula(read_formula(text, point))({name: np.array([at]) for name, at in point.items()})[0])
