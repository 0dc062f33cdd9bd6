"""The five models: how each takes its steps, and what theory says of them. Lengths are in steps."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from itertools import pairwise
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from mcgui.base.arrays import Array, Counts, Mask, Numeric
from mcgui.base.caching import cached_property
from mcgui.base.special_functions import scipy_function
from mcgui.base.streams import random_bits
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.writing import ProblemStatement

GAS_CONSTANT = 8.31446261815324
AVOGADRO = 6.02214076e23
_VON_MISES = FAMILIES["VonMises"]
_ANGLE_BINS, _TAIL_BINS = 8192, 32
_SERIES_BELOW = 0.1  # where e^−z − 1 + z would lose digits to cancellation
_FORGOTTEN = 1e-4  # the correlation with the first heading at which the walk counts as diffusing
_WIDE_ROW = 256  # walkers; from here, adding whole rows beats NumPy's cumsum down each column

Reals = NDArray[np.floating]  # float32 wherever that is faster
Moves = NDArray[np.floating | np.integer]  # small integers on a lattice


@dataclass(frozen=True)
class Steps:
    """A row for each step and a column for each walker."""

    x: Moves
    y: Moves | None = None
    # For walkers with a heading: how far each has turned. The steps are relative to the old heading.
    turn: Array | None = None


def _unit_steps(angles: Reals, turn: Array | None = None) -> Steps:
    """Returns unit steps in float32, whose sines are ten times faster. The steps are still summed in float64."""
    angles = angles.astype(np.float32, copy=False)
    return Steps(np.cos(angles), np.sin(angles), turn)


def accumulate_rows(rows: Array) -> None:
    """Adds to each row all those before it, in place."""
    if rows.shape[1] < _WIDE_ROW:
        rows.cumsum(axis=0, out=rows)
    else:
        for before, row in pairwise(rows):
            row += before


def _exp_remainder(z: Numeric) -> Array:
    """Returns e^−z − 1 + z."""
    series = sum((-np.minimum(z, _SERIES_BELOW)) ** k / math.factorial(k) for k in range(2, 14))
    return np.where(z < _SERIES_BELOW, series, np.expm1(-z) + z)


class Rule(ABC):
    label: ClassVar[str]
    settings: ClassVar[tuple[str, ...]] = ()
    dimensions = 2
    spacing = 0  # between the places that x can take after a given number of steps, on a lattice
    rounding = 0.0  # relative error of a squared distance
    metres = seconds = 1.0  # in a step
    forgetting = 0  # steps before the walk diffuses

    @abstractmethod
    def steps(self, rng: np.random.Generator, shape: tuple[int, int]) -> Steps: ...

    @property
    @abstractmethod
    def reading(self) -> ProblemStatement: ...

    @property
    def drawn_length(self) -> float:
        """Returns a step in the unit of the plots, of `stop` and of `show`."""
        return 1.0

    @property
    def typed(self) -> str | None:
        """Returns a typed rule with the same distribution, where its probabilities can be propagated."""
        return None

    def msd(self, n: Array) -> Array:
        return n

    def x_moments(self, n: Array) -> tuple[Array, Array]:
        """Returns the mean and the variance of the first coordinate."""
        return 0 * n, self.msd(n) / 2

    @property
    def diffusion(self) -> float | None:
        """Returns D, with MSD → 2·d·D·t; None where the walk drifts."""
        return 1 / (2 * self.dimensions)

    def is_certain(self, n: Counts) -> Mask:
        """Returns where every walker must be equally far away."""
        return np.asarray(n == 1)


@dataclass(frozen=True)
class Simple(Rule):
    p: float
    label, settings = "±1 steps on a line", ("p",)
    dimensions, spacing = 1, 2

    def steps(self, rng: np.random.Generator, shape: tuple[int, int]) -> Steps:
        coarse = (self.p * 256).is_integer() and self.p < 1
        up = random_bits(rng, shape, "u1") < int(self.p * 256) if coarse else rng.random(shape) < self.p
        return Steps(up.view(np.int8) * np.int8(2) - np.int8(1))

    @property
    def typed(self) -> str:
        return f"x = x + 2 Bernoulli({self.p!r}) - 1"

    def x_moments(self, n: Array) -> tuple[Array, Array]:
        return n * (2 * self.p - 1), 4 * n * self.p * (1 - self.p)

    def msd(self, n: Array) -> Array:
        mean, variance = self.x_moments(n)
        return variance + mean**2

    @property
    def diffusion(self) -> float | None:
        return 0.5 if self.p == 0.5 else None

    def is_certain(self, n: Counts) -> Mask:
        return super().is_certain(n) | (self.p in (0, 1))

    @property
    def reading(self) -> ProblemStatement:
        return ProblemStatement(
            "steps of +1 with probability p, else -1", r"X_{n+1} = X_n \pm 1,\quad \mathrm{P}({+}1) = p"
        )


@dataclass(frozen=True)
class Lattice(Rule):
    label = "Square lattice"
    spacing = 1

    def steps(self, rng: np.random.Generator, shape: tuple[int, int]) -> Steps:
        bits = random_bits(rng, shape, "i1")
        sign, across = (bits & 2) - np.int8(1), bits & 1
        x = sign * across
        return Steps(x, sign - x)

    @property
    def typed(self) -> str:
        east, north = "(compass == 1) - (compass == 2)", "(compass == 3) - (compass == 4)"
        return f"compass ~ DiscreteUniform(1, 4); x = x + {east}; y = y + {north}"

    @property
    def reading(self) -> ProblemStatement:
        return ProblemStatement(
            "unit steps north, south, east or west", r"X_{n+1} - X_n \in \{({\pm}1, 0), (0, {\pm}1)\}"
        )


@dataclass(frozen=True)
class _VonMises(Rule):
    kappa: float
    settings = ("kappa",)
    rounding = 3e-7

    @cached_property
    def _quantiles(self) -> tuple[Reals, Reals]:
        table = _VON_MISES.quantile(np.linspace(0, 1, _ANGLE_BINS + 1), 0.0, self.kappa)
        return table[:-1].astype(np.float32), (np.diff(table) * _ANGLE_BINS / 2.0**32).astype(np.float32)

    def angles(self, rng: np.random.Generator, shape: tuple[int, int]) -> Reals:
        """Draws from a table of quantiles, ten times faster than rejection. Its coarse tails are done finely."""
        if not self.kappa:
            even: Reals = np.multiply(random_bits(rng, shape, "<i2"), np.float32(math.tau / 65536), dtype=np.float32)
            return even
        bits, (starts, slopes) = random_bits(rng, shape, "<u4"), self._quantiles
        width = 2**32 // _ANGLE_BINS
        index = (bits >> width.bit_length() - 1).astype(np.intp)
        angles: Reals = (bits & width - 1).astype(np.float32)
        angles *= slopes.take(index, mode="clip")
        angles += starts.take(index, mode="clip")
        tails = np.flatnonzero(bits + np.uint32(_TAIL_BINS * width) < 2 * _TAIL_BINS * width)
        angles.flat[tails] = _VON_MISES.quantile((bits.flat[tails] + 0.5) / 2.0**32, 0.0, self.kappa)
        return angles

    @cached_property
    def rho(self) -> float:
        """Returns the mean cosine of an angle, I₁(κ)/I₀(κ)."""
        return float(scipy_function("i1e")(self.kappa) / scipy_function("i0e")(self.kappa)) if self.kappa else 0.0


class Heading(_VonMises):
    label = "Von Mises headings"

    def steps(self, rng: np.random.Generator, shape: tuple[int, int]) -> Steps:
        return _unit_steps(self.angles(rng, shape))

    def msd(self, n: Array) -> Array:
        return n + n * (n - 1) * self.rho**2

    def x_moments(self, n: Array) -> tuple[Array, Array]:
        square = 1 - self.rho / self.kappa if self.kappa else 0.5
        return n * self.rho, n * max(square - self.rho**2, 0.0)

    @property
    def diffusion(self) -> float | None:
        return None if self.kappa else 0.25

    @property
    def reading(self) -> ProblemStatement:
        return ProblemStatement(
            "unit steps with headings ~ VonMises(mu=0, kappa)",
            r"X_{n+1} = X_n + (\cos\varphi_n, \sin\varphi_n),\quad \varphi_n \sim \mathrm{VonMises}(0, \kappa)",
        )


class Turning(_VonMises):
    label = "Von Mises turns"

    def steps(self, rng: np.random.Generator, shape: tuple[int, int]) -> Steps:
        if not self.kappa:
            return _unit_steps(self.angles(rng, shape))
        headings = self.angles(rng, shape).astype(float)
        accumulate_rows(headings)
        headings -= math.tau * np.rint(headings / math.tau)
        return _unit_steps(headings, headings[-1].copy())

    def msd(self, n: Array) -> Array:
        rho = self.rho
        if not rho:
            return n
        # n(1 + ρ)/(1 − ρ) − 2ρ(1 − ρⁿ)/(1 − ρ)², rearranged so that nothing cancels when ρ is near 1.
        rate = -math.log(rho)
        return np.asarray(n + 2 * rho * (_exp_remainder(n * rate) - n * _exp_remainder(rate)) / (1 - rho) ** 2)

    @property
    def forgetting(self) -> int:  # type: ignore[override]
        return math.ceil(math.log(_FORGOTTEN) / math.log(self.rho)) if self.rho else 0

    @property
    def diffusion(self) -> float | None:
        return (1 + self.rho) / (1 - self.rho) / 4

    @property
    def reading(self) -> ProblemStatement:
        return ProblemStatement(
            "unit steps with turns ~ VonMises(mu=0, kappa)",
            r"X_{n+1} = X_n + (\cos\varphi_n, \sin\varphi_n),\quad "
            r"\varphi_{n+1} - \varphi_n \sim \mathrm{VonMises}(0, \kappa)",
        )


@dataclass(frozen=True)
class Brownian(Rule):
    temperature: float  # K
    viscosity: float  # mPa·s
    radius: float  # μm
    interval: float  # s
    label, settings = "Brownian particles", ("temperature", "viscosity", "radius", "interval")

    @property
    def einstein(self) -> float:
        """Returns D·N_A = RT/(6πηa), in SI units."""
        return GAS_CONSTANT * self.temperature / (6 * math.pi * self.viscosity * 1e-3 * self.radius * 1e-6)

    @property
    def metres(self) -> float:  # type: ignore[override]
        return math.sqrt(2 * self.einstein / AVOGADRO * self.interval)

    @property
    def drawn_length(self) -> float:
        return self.metres * 1e6

    @property
    def seconds(self) -> float:  # type: ignore[override]
        return self.interval

    def steps(self, rng: np.random.Generator, shape: tuple[int, int]) -> Steps:
        return Steps(*rng.standard_normal((2, *shape), dtype=np.float32))

    def msd(self, n: Array) -> Array:
        return 2 * n

    @property
    def diffusion(self) -> float | None:
        return 0.5

    def is_certain(self, n: Counts) -> Mask:
        return n < 0

    @property
    def reading(self) -> ProblemStatement:
        return ProblemStatement(
            "Brownian motion in a plane, with D = RT/(6 pi eta a N_A)",
            r"\langle r^2 \rangle = 4Dt,\quad D = \frac{RT}{6\pi \eta a N_A}",
        )


RULES: dict[str, type[Rule]] = {
    "simple": Simple,
    "lattice": Lattice,
    "heading": Heading,
    "turning": Turning,
    "brownian": Brownian,
}
