"""A formula on a region: its values at draws, and the checks that come before any."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array, Numeric
from mcgui.base.blocks import BLOCK
from mcgui.base.caching import cached_property
from mcgui.base.errors import SettingsError
from mcgui.base.streams import PILOT
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.log_scaled import ZERO, LogScaled
from mcgui.language.tree import CONDITIONS, Number, descend, is_op, operands
from mcgui.probability.region import Points, Random, Region, Span, place
from mcgui.reference.breakpoints import find_breakpoints
from mcgui.reference.density import Density

_PILOT_DRAWS = 2048
# Narrower blocks keep many variables within the processor's cache, and within memory.
_MANY_VARIABLES, _MOST_HALVINGS = 8, 3
_STEPS = (*CONDITIONS, "floor", "ceil", "round", "sign", "mod", "dunif")
_AIMING_TOLERANCE = 0.01  # aiming needs only a rough picture of the mass
_AIMING_QUANTILES = (0.2, 0.5, 0.8)  # the middle one gives the centre, and the others the width
_LEAST_AIMED_WIDTH = 1e-12  # relative to the centre; narrower draws would round onto few floats
_MOST_AIMED_WIDTH = 1e270  # the farthest draws weigh 1e32 times the width, and must not overflow


class Integrand:
    def __init__(self, formula: Formula, region: Region, setting: str = "formula") -> None:
        spans = [axis for axis in region.axes if isinstance(axis, Span)]
        empty = any(axis.start.tree == axis.stop.tree for axis in spans)
        self.formula = Formula(Number(0.0)) if empty else formula
        self.region = region
        self.setting = setting
        self.dimensions = len(region.axes)
        self.block = BLOCK >> min(_MOST_HALVINGS, (self.dimensions // _MANY_VARIABLES).bit_length())

    def refuse_if_undefined(self) -> None:
        if self.line and (stretch := self.line.stretch_below(-math.inf)):
            raise SettingsError(f"This is undefined {stretch.where}. Change it, or narrow the range.", self.setting)
        points = self.pilot[0]
        for axis in self.region.axes:
            if isinstance(axis, Span) and axis.ordered and (crossed := axis.sign(points) < 0).any():
                where = place({name: points[name] for name in sorted(axis.names)}, crossed.argmax())
                raise SettingsError(f"No {axis.name} satisfies its inequalities at {where}. Narrow that range.", "over")

    def checked(self) -> Integrand:
        """Returns itself, with its draws aimed on an infinite range. Refuses a formula seen to be undefined."""
        self.refuse_if_undefined()
        axis, line = self.region.axes[0], self.line
        if line and isinstance(axis, Span) and axis.infinite:
            self.region = Region((_aimed(axis, line),))
            del self.pilot
        return self

    @cached_property
    def line(self) -> Density | None:
        """Returns formula × density if there is one continuous variable, and otherwise None."""
        if self.dimensions != 1 or (axis := self.region.axes[0]).discrete:
            return None
        low, high = map(float, axis.bounds({}))
        if low == high:
            return None
        sign, formula = float(axis.sign({})), self.formula  # a curve that held `self` would wait for the collector

        def curve(x: Array) -> LogScaled:
            height = formula.log_scaled({axis.name: x})
            if isinstance(axis, Span):
                return -height if sign < 0 else height
            density = LogScaled.from_log(axis.law.log_pdf(x))
            return (height * density).where(density.sign != 0, ZERO)

        breakpoints = find_breakpoints([self.formula.tree], axis.name, low, high, axis.breakpoints({}))
        line = Density(curve, axis.name, low, high, breakpoints, cost=self.formula.cost, tree=self.formula.tree)
        return line.with_breakpoints()

    @cached_property
    def pilot(self) -> tuple[Points, Array, Array]:
        """Returns plain draws that no seed changes, with the formula and the term at each."""
        points, weight = self.region.sample(PILOT.generator(), _PILOT_DRAWS)
        return points, *self.evaluate(points, weight)

    @cached_property
    def jumps(self) -> bool:
        steps = any(is_op(part, *_STEPS) for part in descend(self.formula.tree))
        return steps or any(axis.discrete for axis in self.region.axes)

    def evaluate(self, points: Points, weight: Numeric) -> tuple[Array, Array]:
        """Returns the formula at the points, and that times their weights, as an array that may be overwritten."""
        height = self.formula.mended(points)
        terms = height * weight
        if np.ndim(height) == 0 or not math.isfinite(terms.sum()):
            terms = (height := self.formula(points)) * weight
            for axis in self.region.axes:
                if (lost := np.isnan(points[axis.name])).any():
                    where = place({name: points[name] for name in sorted(axis.names)}, lost.argmax())
                    raise SettingsError(f"The range or distribution of {axis.name} is undefined at {where}.", "over")
            terms[np.broadcast_to(weight, terms.shape) == 0] = 0.0
            if (lost := np.isnan(terms)).any():
                where = place(points, lost.argmax())
                raise SettingsError(f"This is undefined at {where}. Change it, or narrow the range.", self.setting)
        return height, terms

    def at(self, u: Array) -> Array:
        """Returns the terms at points of the unit cube, given as a row for each variable.

        A node may hit a 0/0 that no draw would.
        """
        points, weight = self.region.from_unit(u.copy())
        return self.formula(points) * weight

    def shown(self, points: Points, height: Array, weight: Numeric) -> tuple[Array, ...]:
        """Returns what the plots need of each draw: its first two coordinates, the formula there, and its weight."""
        return *(points[name] for name in self.region.names[:2]), height, np.broadcast_to(weight, height.shape)

    @cached_property
    def indicator_height(self) -> float | None:
        """Returns the one value other than 0 that a plain term can take, or None if there may be more."""
        factors = operands(self.formula.tree, "mul")
        numbers = [factor.value for factor in factors if isinstance(factor, Number)]
        conditions = [factor for factor in factors if is_op(factor, *CONDITIONS)]
        weighted = any(isinstance(axis, Span) and (axis.names or axis.infinite) for axis in self.region.axes)
        if weighted or not conditions or len(numbers) + len(conditions) < len(factors):
            return None
        lengths = [float(a.stop.raw({}) - a.start.raw({})) for a in self.region.axes if not isinstance(a, Random)]
        return math.prod(numbers + lengths) or None


def _aimed(axis: Span, line: Density) -> Span:
    """Returns the axis with its draws centred on the integrand's mass, where the default of 0 ± 1 would be worse."""
    if not (line.area.is_within(_AIMING_TOLERANCE) and line.area.mass):
        return axis
    low, middle, high = map(float, line.area.quantile(_AIMING_QUANTILES))
    if not _LEAST_AIMED_WIDTH * abs(middle) < high - low < _MOST_AIMED_WIDTH:
        return axis
    fitted = replace(axis, centre=middle, width=(high - low) / 2)
    log_size = line.curve(line.area.x).log

    def second_moment(span: Span) -> float:
        log_ratio = log_size - line.area.log_unit - span.log_plain(line.area.x, {})
        return float(np.sum(np.abs(line.area.weights) * np.exp(log_ratio), where=line.area.weights != 0))

    return fitted if second_moment(fitted) < second_moment(axis) < math.inf else axis
