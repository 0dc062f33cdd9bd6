"""Draws, densities and quantiles of a typed distribution."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, Protocol

import numpy as np

from mcgui.base.arrays import Array, Indices, Mask, Numeric, edges_passed
from mcgui.base.caching import cached_property
from mcgui.base.errors import SettingsError
from mcgui.base.special_functions import OPEN_UNIT
from mcgui.base.streams import uniforms
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.distributions.family import Family
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.hazards import is_plain
from mcgui.language.reading.distribution import ONE, Term, names_in_terms
from mcgui.language.tree import Name, Number, Values, minus

_NOTHING: Values = {}
# Beyond these, a computed chance such as pnorm(θ) has lost digits of p or of 1 − p.
_LEAST_CHANCE, _MOST_CHANCE = 1e-300, 1 - 1e-8
_FAR = 1e300  # an argument near the end of the floats
_LOG_VANISHING = -math.log(_FAR) / 2  # a density that is this low there goes to 0 with the argument
_WEIGHT_TOLERANCE = 1e-9  # weights such as 1/3 total 1 only to within rounding


class Law(Protocol):
    """What a sampler needs of a distribution."""

    def sample(self, rng: np.random.Generator, n: int) -> Array: ...

    def log_pdf(self, x: Array) -> Array: ...


class _Component:
    def __init__(self, term: Term, parameters: Mapping[str, float]) -> None:
        self.family: Family = FAMILIES[term.call.op]
        self.args = [Formula(arg, parameters) for arg in term.call.args]
        self.moved = term.shift is not None
        self.shift = Formula(term.shift or Number(0.0), parameters)
        self.scale = Formula(term.scale or ONE, parameters)
        weight = Formula(term.weight, parameters).constant
        if weight is None:
            raise SettingsError("The weights of a mixture must be numbers or parameters.")
        self.weight = weight
        if self.scale.constant == 0 or not math.isfinite(self.shift.constant or 0.0):
            raise SettingsError("A distribution needs a finite shift and a scale that is not 0.")
        if self.family.discrete and (self.scale.constant != 1 or (self.shift.constant or 0.0) % 1):
            raise SettingsError(f"{self.family.name} gives counts, so it can only be shifted by a whole number.")
        fixed = [arg.constant for arg in self.args if arg.constant is not None]
        if len(fixed) == len(self.args) and not self.family.valid(*fixed):
            given = ", ".join(f"{name}={value:g}" for name, value in zip(self.family.parameters, fixed, strict=True))
            needs = self.family.requirement or "finite values"
            raise SettingsError(f"{self.family.name}({given}) does not exist: it needs {needs}.")
        self._fixed: list[Numeric] | None = list(map(np.float64, fixed)) if len(fixed) == len(self.args) else None

    def parameters(self, given: Values) -> list[Numeric]:
        return self._fixed or [arg.mended(given) for arg in self.args]

    def place(self, z: Numeric, given: Values) -> Numeric:
        return self.shift.raw(given) + self.scale.raw(given) * z if self.moved else z

    def quantile(self, u: Array, given: Values) -> Numeric:
        parameters = self.parameters(given)
        x = self.place(self.family.quantile(u, *parameters), given)
        if self._fixed or np.all(valid := self.family.valid(*parameters)):
            return x
        return np.where(valid, x, np.nan)

    def sample(self, rng: np.random.Generator, n: int, given: Values) -> Numeric:
        parameters = self.parameters(given)
        if self.family.sample is None or not (self._fixed or np.all(self.family.valid(*parameters))):
            return self.quantile(uniforms(rng, n), given)
        return self.place(self.family.sample(rng, n, *parameters), given)

    def log_pdf(self, x: Numeric, given: Values) -> Any:
        if not self.moved:
            return self._unmoved_log_pdf(x, given)
        scale = self.scale.raw(given)
        return self._unmoved_log_pdf((x - self.shift.raw(given)) / scale, given) - np.log(np.abs(scale))

    def _unmoved_log_pdf(self, z: Numeric, given: Values) -> Any:
        *others, last = self.parameters(given)
        log = self._log_pdf_to_the_limit(z, [*others, last], given)
        if not self.family.trials or is_plain(self.args[-1].tree):
            return log
        if not np.any(is_rounded := (last < _LEAST_CHANCE) | (last > _MOST_CHANCE)):
            return log
        chances = self.args[-1].log(given), self._failure.log(given)
        return np.where(is_rounded, self.family.log_pdf_of_chances(*chances, z, *others), log)

    def _log_pdf_to_the_limit(self, z: Numeric, parameters: list[Numeric], given: Values) -> Any:
        """Returns the log density, or its limit where an argument such as exp(θ) has overflowed or underflowed."""
        log = self.family.log_pdf(z, *parameters)
        if all(is_plain(arg.tree) for arg in self.args) or not np.isnan(np.max(log, initial=0.0)):
            return log
        within = []
        for arg, value in zip(self.args, parameters, strict=True):
            if np.any(is_zero := value == 0):
                value = np.where(is_zero & (arg.log(given) > -math.inf), 1 / _FAR, value)
            within.append(np.where(value == math.inf, _FAR, value))
        limit = self.family.log_pdf(z, *within)
        return np.where(np.isnan(log), np.where(limit < _LOG_VANISHING, -math.inf, limit), log)

    @cached_property
    def _failure(self) -> Formula:
        return Formula(minus(Number(1.0), self.args[-1].tree))


class Distribution:
    """A distribution whose arguments may still depend on other variables, which `given` then supplies."""

    def __init__(self, terms: tuple[Term, ...], parameters: Mapping[str, float] | None = None) -> None:
        components = [_Component(term, parameters or {}) for term in terms]
        weights = [component.weight for component in components]
        if not (min(weights) >= 0 and abs(sum(weights) - 1) < _WEIGHT_TOLERANCE):
            raise SettingsError(
                f"A weighted sum of distributions is a mixture, and its weights must be positive and total 1, not "
                f"{sum(weights):g}. To rescale one distribution, write it with a shift: 0 + 2 Laplace(0, 1)."
            )
        if len({component.family.discrete for component in components}) > 1:
            raise SettingsError("A mixture cannot join counts with continuous distributions.")
        self.components = [component for component in components if component.weight > 0]
        self.discrete = components[0].family.discrete
        self.names = names_in_terms(terms) - set(parameters or {})
        self._cuts = np.cumsum([0.0, *(component.weight for component in self.components)])

    @property
    def formulas(self) -> list[Formula]:
        """Returns every argument, shift and scale."""
        return [each for part in self.components for each in (*part.args, part.shift, part.scale)]

    def _pick(self, u: Array) -> Indices:
        return edges_passed(self._cuts[1:-1], u, "left")

    def from_unit(self, u: Array, given: Values = _NOTHING) -> Array:
        """Turns uniforms into draws. It is the quantile function, except that a mixture takes its parts in turn."""
        with np.errstate(all="ignore"):
            if len(self.components) == 1:
                return np.asarray(self.components[0].quantile(u, given))
            x, picks = np.empty(u.shape), self._pick(u)
            for index, component in enumerate(self.components):
                mine = picks == index
                inner = np.clip((u[mine] - self._cuts[index]) / component.weight, *OPEN_UNIT)
                x[mine] = component.quantile(inner, self._rows(given, mine))
        return x

    def sample(self, rng: np.random.Generator, n: int, given: Values = _NOTHING) -> Array:
        with np.errstate(all="ignore"):
            if len(self.components) == 1:
                return np.asarray(self.components[0].sample(rng, n, given))
            x, picks = np.empty(n), self._pick(rng.random(n))
            for index, component in enumerate(self.components):
                mine = np.flatnonzero(picks == index)
                x[mine] = component.sample(rng, len(mine), self._rows(given, mine))
        return x

    def _rows(self, given: Values, rows: Mask | Indices) -> Values:
        return {name: np.asarray(given[name])[rows] if np.ndim(given[name]) else given[name] for name in self.names}

    def log_pdf(self, x: Numeric, given: Values = _NOTHING) -> Array:
        with np.errstate(all="ignore"):
            total = self.components[0].log_pdf(x, given)
            if len(self.components) > 1:
                total = total + math.log(self.components[0].weight)
                for component in self.components[1:]:
                    total = np.logaddexp(total, component.log_pdf(x, given) + math.log(component.weight))
        return np.asarray(total)

    def pdf(self, x: Numeric) -> Array:
        first = self.components[0]
        with np.errstate(all="ignore"):
            if len(self.components) == 1 and first.family.density and not first.moved:
                return np.asarray(first.family.density(x, *first.parameters(_NOTHING)))
            return np.asarray(np.exp(self.log_pdf(x)))

    def breakpoints(self, given: Values = _NOTHING) -> list[Any]:
        """Returns, for each component in turn, the two ends of its support, and a point in its bulk."""
        with np.errstate(all="ignore"):
            return [
                component.place(point, given)
                for component in self.components
                for parameters in [component.parameters(given)]
                for point in (*component.family.support(*parameters), component.family.centre(*parameters))
            ]

    def support(self, given: Values = _NOTHING) -> tuple[Numeric, Numeric]:
        ends = np.broadcast_arrays(*(point for index, point in enumerate(self.breakpoints(given)) if index % 3 < 2))
        return np.min(ends, axis=0), np.max(ends, axis=0)

    def is_located_by(self, name: str) -> bool:
        """Returns whether `name` only shifts the distribution, as θ does in Normal(θ, 1)."""

        def located(component: _Component) -> bool:
            parts = dict(zip(component.family.parameters, component.args, strict=True))
            parts |= {"+": component.shift, "*": component.scale}
            using = [key for key, part in parts.items() if name in part.names]
            if using == [component.family.location] and component.scale.constant != 1:
                return False
            return using in (["+"], [component.family.location]) and parts[using[0]].tree == Name(name)

        return all(map(located, self.components))
