"""What the methods of integration have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

import numpy as np

from mcgui.base.arrays import Array, Counts, Numeric
from mcgui.base.caching import cached_property
from mcgui.base.columns import WEIGHT, Columns, beside
from mcgui.base.streams import Stream
from mcgui.experiments.integration.methods.draw import Draw, read_evaluation
from mcgui.probability.region import Points, Region
from mcgui.reference.integral_reference import IntegralReference
from mcgui.reference.integrand import Integrand
from mcgui.reference.search.cells import unit_breakpoints
from mcgui.reference.search.sample import FeatureSample
from mcgui.reference.variance import DefectKind, ReferenceVariance
from mcgui.settings.scope import Scope
from mcgui.statistics.checks import check_unseen, check_variance
from mcgui.statistics.diagnostics import Advice
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import with_binomial_bound
from mcgui.statistics.moments import Moments, RunningMoments

NAME, TERM = "integral", "term"
ADVICE = Advice(
    "Take more draws, or try another method, such as adaptive or importance sampling.",
    "Try importance sampling from a proposal that is heavier there.",
)
PATTERN = 256  # points on the page that shows how each method places them
T = TypeVar("T")
_JUMP_ERROR = 0.6  # of one point in each replicate; without it, x1 < 0.25005 misses in most runs
_MENDABLE = (DefectKind.INFINITE_VARIANCE, DefectKind.UNDECIDED)
_ALIKE = 1e-12  # of an indicator's height; estimates this close differ only by rounding


@dataclass(frozen=True)
class MethodOptions:
    """The settings that belong to one method, as typed, with the scope to read them in."""

    scope: Scope
    proposal: str | None
    control: str | None
    search: Callable[[Region | None], FeatureSample]  # under a proposal, or none; methods and runs share its results


@dataclass(frozen=True)
class Progress(Generic[T]):
    done: int  # evaluations; the whole budget once the method has spent all that it can
    moments: RunningMoments
    learned: T  # what the method found out for itself


def term_columns(points: Points, height: Array, weight: Numeric, terms: Array) -> Columns:
    """Returns the draws by name, with the integrand and the weight if the weights vary."""
    factors = {"integrand": np.broadcast_to(height, terms.shape), WEIGHT: np.asarray(weight)}
    columns = beside(points, factors | {TERM: terms})
    return {name: column for name, column in columns.items() if np.ndim(weight) or name not in factors}


def last_end(ends: Counts, at: int) -> int:
    """Returns the greatest of the ends that `at` has reached, or 0."""
    return int(ends[ends <= at].max(initial=0))


class Method(ABC, Generic[T]):
    name: ClassVar[str]
    label: ClassVar[str]

    def __init__(self, integrand: Integrand, checkpoints: Counts, options: MethodOptions) -> None:
        self.integrand = integrand
        self.checkpoints = checkpoints
        self.draws = int(checkpoints[-1])
        self._search = options.search
        self.proposal: Region | None = None

    @abstractmethod
    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress[T]]: ...

    @abstractmethod
    def replay(self, stream: Stream, at: int) -> tuple[int, Iterable[Columns]]:
        """Returns how many draws are behind the estimate at this place, and blocks that begin with them."""

    @abstractmethod
    def running_estimate(self, progress: Progress[T], reference: IntegralReference | None) -> RunningEstimate: ...

    def examine(self) -> None:
        """Does ahead of time any search or quadrature that `running_estimate` will want."""
        _ = self.features.defect, self.features.plain

    @cached_property
    def features(self) -> FeatureSample:
        return self._search(self.proposal)

    def plain_variance(self, reference: IntegralReference | None) -> ReferenceVariance | None:
        """Returns what quadrature and the search know of plain draws, or None before they have looked."""
        if reference is None:
            return None
        return self.features.added_to(reference.variances[0], reference.exact is not None)

    def pattern(self, stream: Stream, progress: Progress[T], at: int) -> Points:
        """Returns a few points, placed as this method places them."""
        return self.integrand.region.sample(stream.generator(), PATTERN)[0]

    def latest(self, progress: Progress[T], at: int, count: int) -> Array:
        """Returns the first two coordinates of the latest draws, and the formula there."""
        return self.recorded(progress, at, count)[1 : 2 + min(self.integrand.dimensions, 2)]

    def recorded(self, progress: Progress[T], at: int, count: int) -> Array:
        """Returns how many draws came before each of the latest, `Integrand.shown`, and the method's own columns."""
        return progress.moments.numbered(at, count)

    def last_draw(self, progress: Progress[T], before: int, at: int) -> Draw | None:
        """Returns the latest recorded draw of those that the step from `before` to `at` added."""
        columns = self.recorded(progress, at, 1)
        if not columns.size or columns[0, 0] < before:
            return None
        evaluation, own = read_evaluation(self.integrand, columns[1:, 0])
        words = evaluation.words(self.integrand.region.names) + self.adjustment(evaluation.term, own)
        return Draw(int(columns[0, 0]) + 1, (evaluation,), words)

    def adjustment(self, term: float, own: Array) -> str:
        """Returns words for what the method does to a plain term, given its own columns."""
        return ""

    def integral_defect(self, reference: IntegralReference) -> ReferenceVariance:
        """Returns the defect of plain draws, if it is one that no proposal mends."""
        defect = (self.plain_variance(reference) or ReferenceVariance()).defect
        return ReferenceVariance(defect=defect if defect and defect.kind not in _MENDABLE else None)

    @cached_property
    def cuts(self) -> Array | None:
        return unit_breakpoints(self.integrand)

    def progress(self, history: Iterable[RunningMoments], last: int, cost: int = 1) -> Iterator[Progress[None]]:
        return (
            Progress(self.draws if moments.done == last else moments.done * cost, moments, None) for moments in history
        )

    def jump_floor(self, terms: Moments, replicates: int, least_sd: float = 0.0) -> Array:
        """Returns the least standard error of evenly spread draws across a jump.

        All replicates may put equally many points beyond it, and all be off by a part of one point. In one variable,
        the variance of each cell is known instead.
        """
        has_jump = self.integrand.jumps and self.cuts is None
        return np.asarray(
            _JUMP_ERROR * np.maximum(terms.sd, least_sd) * np.sqrt(replicates) / terms.n if has_jump else 0 * terms.n
        )

    def check_terms(
        self,
        running: RunningEstimate,
        raw: Moments,
        reference: IntegralReference | None,
        independent: Numeric | None = None,
    ) -> RunningEstimate:
        """Withholds the interval unless `raw`, the draws' plain terms, have seen all of the integrand.

        An indicator that no draw has hit gets a binomial bound instead, from the `independent` draws among them.
        """
        running = check_variance(running, raw, variance := self.plain_variance(reference), ADVICE)
        if variance:
            running = check_unseen(running, raw, self.features.plain, self.features, ADVICE, variance.sd)
        if (height := self.integrand.indicator_height) is None:
            return running
        hits = np.round(raw.mean / height * raw.n)
        if independent is None:
            return with_binomial_bound(running, hits, raw.n, height)
        alike = np.abs(running.value - raw.mean) <= _ALIKE * abs(height)
        count = independent + 0 * hits
        return with_binomial_bound(running, hits / raw.n * count, count, height, alike & (hits % raw.n == 0))
