"""What the methods of integration have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.streams import Stream
from mcgui.probability.region import Points
from mcgui.reference.findings import Survey
from mcgui.reference.floors.cells import unit_landmarks
from mcgui.reference.integrand import Integrand
from mcgui.reference.variance import Spread
from mcgui.settings.scope import Scope
from mcgui.statistics.checks import judge
from mcgui.statistics.estimate import Track
from mcgui.statistics.intervals import with_binomial_bound
from mcgui.statistics.moments import Moments, Tally

NAME = "integral"
ADVICE = "Take more draws, or use importance sampling."
PATTERN = 256


@dataclass(frozen=True)
class Progress:
    done: int  # evaluations; the whole budget once the method has spent all that it can
    tally: Tally
    own: Any = None


class Method(ABC):
    name: ClassVar[str]
    label: ClassVar[str]

    def __init__(self, integrand: Integrand, marks: Counts, scope: Scope) -> None:
        self.integrand = integrand
        self.marks = marks
        self.draws = int(marks[-1])

    @abstractmethod
    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress]: ...

    @abstractmethod
    def track(self, progress: Progress, survey: Survey | None) -> Track: ...

    def examine(self) -> None:
        """Does ahead of time any quadrature that `track` will want."""
        return

    def pattern(self, stream: Stream, progress: Progress, at: int) -> Points:
        """A few points, placed as this method places them."""
        return self.integrand.region.sample(stream.generator(), PATTERN)[0]

    def latest(self, progress: Progress, at: int, count: int) -> Array:
        """The columns of `Integrand.shown` for the latest draws."""
        return progress.tally.shown(at, count)

    @cached_property
    def cuts(self) -> Array | None:
        return unit_landmarks(self.integrand)

    def progress(self, tallies: Iterable[Tally], last: int, cost: int = 1) -> Iterator[Progress]:
        return (Progress(self.draws if tally.done == last else tally.done * cost, tally) for tally in tallies)

    def vouched(self, track: Track, raw: Moments, survey: Survey | None, independent: Any = None) -> Track:
        """Withholds the interval unless `raw`, the draws' plain terms, have seen all of the integrand.

        An indicator that no draw has hit gets a binomial bound instead, from the `independent` draws among them.
        """
        track = judge(track, raw.n, raw.sd, raw.effective, plain_spread(survey), ADVICE)
        if (height := self.integrand.indicator_height) is None:
            return track
        hits = np.round(raw.mean / height * raw.n)
        if independent is None:
            return with_binomial_bound(track, hits, raw.n, height)
        alike = np.abs(track.value - raw.mean) <= 1e-12 * abs(height)
        count = independent + 0 * hits
        return with_binomial_bound(track, hits / raw.n * count, count, height, alike & (hits % raw.n == 0))


def plain_spread(survey: Survey | None) -> Spread | None:
    return survey.spreads[0] if survey else None
