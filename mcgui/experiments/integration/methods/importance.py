"""Importance sampling: draw from a proposal, and weight by how much more the domain wants each point."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from mcgui.base.arrays import Array, Counts, all_of
from mcgui.base.blocks import Block, blocks
from mcgui.base.caching import cached_property
from mcgui.base.columns import Columns
from mcgui.base.errors import SettingsError, naming
from mcgui.base.streams import PILOT, Stream
from mcgui.experiments.integration.methods.method import (
    ADVICE,
    NAME,
    PATTERN,
    Method,
    MethodOptions,
    Progress,
    term_columns,
)
from mcgui.language.syntax.notation import normalise
from mcgui.probability.region import Points, Random, Region, is_unreached, place
from mcgui.reference.integral_reference import IntegralReference
from mcgui.reference.integrand import Integrand
from mcgui.reference.search.rare_values import RareValues
from mcgui.settings.scope import Scope
from mcgui.statistics.accumulation import Batch, Drawing
from mcgui.statistics.checks import check_defect, check_unseen, check_variance
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import running_mean
from mcgui.statistics.weights import effective_size

_ADVICE = replace(ADVICE, too_few="Take more draws, or move the proposal to where the integrand is large.")
_PROBE_SPREADS = (1.7, 6.0)  # of logit u: one is nearly even, and the other reaches far into the tails
_PROBES = 4096  # at each spread
_LEAST_LOG_CROWDING = -200.0
_EDGE = 1e-12  # keeps probes off the ends, where a quantile may be infinite


class Importance(Method[None]):
    name, label = "importance", "Importance"
    proposal: Region

    def __init__(self, integrand: Integrand, checkpoints: Counts, options: MethodOptions) -> None:
        super().__init__(integrand, checkpoints, options)
        with naming("proposal"):
            self.proposal = _read_proposal(options.proposal or "", options.scope, integrand.region)
            if where := self._uncovered():
                raise SettingsError(f"The proposal never draws {where}, where the integrand is not zero. Widen it.")

    def _uncovered(self) -> str | None:
        if line := self.integrand.line:
            own = self.proposal.axes[0].breakpoints({})
            stretch = line.unreached_by(lambda x: self.proposal.log_plain({line.name: x}), own)
            return stretch.values if stretch else None
        # Stretched towards the ends, so that a missing tail shows.
        rng = PILOT.generator(2)
        spreads = np.repeat(_PROBE_SPREADS, _PROBES)
        u = 1 / (1 + np.exp(rng.standard_normal((self.integrand.dimensions, len(spreads))) * spreads))
        points, weight = self.integrand.region.from_unit(np.clip(u, _EDGE, 1 - _EDGE))
        missed = is_unreached(self.proposal.log_plain(points), points.values()) & (
            np.abs(self.integrand.formula(points) * weight) > 0
        )
        return f"near {place(points, missed.argmax())}" if missed.any() else None

    def _drawing(self, stream: Stream) -> Drawing:
        region = self.integrand.region

        def draw(block: Block) -> Batch:
            points, _ = self.proposal.sample(stream.generator(block.index), block.size)
            log_weight = region.log_measure(points) - self.proposal.log_plain(points)
            weight = np.exp(log_weight)
            # A draw outside the domain is a term of zero. Dropping it would inflate the mean.
            if log_weight.min() > -np.inf:
                signed = weight if all_of((sign := region.sign(points)) == 1) else weight * sign
                height, terms = self.integrand.evaluate(points, signed)
            else:
                inside = log_weight > -np.inf
                weight[~inside] = 0.0
                height, terms = np.full(block.size, np.nan), np.zeros(block.size)
                within = {name: column[inside] for name, column in points.items()}
                signed = weight.copy()
                signed[inside] *= region.sign(within)
                height[inside], terms[inside] = self.integrand.evaluate(within, signed[inside])
            columns = partial(term_columns, points, height, signed, terms)
            return Batch(terms, weight, (*self.integrand.shown(points, height, signed), log_weight), columns=columns)

        return Drawing(blocks(self.draws, self.integrand.block), draw)

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Progress[None]]:
        return self.progress(self._drawing(stream).sums(self.checkpoints, detail), self.draws)

    def replay(self, stream: Stream, at: int) -> tuple[int, Iterable[Columns]]:
        return at, self._drawing(stream).columns()

    def running_estimate(self, progress: Progress[None], reference: IntegralReference | None) -> RunningEstimate:
        moments = progress.moments
        running = running_mean(NAME, self.name, moments.n, moments.terms)
        if reference is None:
            return check_defect(running, None, _ADVICE)
        running = check_defect(running, self.integral_defect(reference), _ADVICE)
        running = check_variance(running, moments.terms, variance := reference.variances[1], _ADVICE)
        return check_unseen(running, moments.terms, self.rare, self.features, _ADVICE, variance.sd)

    def examine(self) -> None:
        super().examine()
        _ = self.rare

    @cached_property
    def rare(self) -> RareValues:
        features, region = self.features, self.integrand.region
        points = region.from_unit(features.u.copy())[0]
        # Where the proposal's density underflows, its terms are beyond any draw all the same.
        crowding = np.exp(np.maximum(self.proposal.log_plain(points) - region.log_plain(points), _LEAST_LOG_CROWDING))
        return RareValues(features.terms / crowding, features.weights * crowding)

    def effective_size(self, progress: Progress[None]) -> RunningEstimate:
        return effective_size(self.name, progress.moments.n, progress.moments.companions)

    def log_weights(self, progress: Progress[None], at: int) -> Array:
        return np.asarray(progress.moments.shown(at)[-1])

    def pattern(self, stream: Stream, progress: Progress[None], at: int) -> Points:
        return self.proposal.sample(stream.generator(), PATTERN)[0]


def _read_proposal(text: str, scope: Scope, region: Region) -> Region:
    """Reads one distribution for every variable, or `x ~ …` for some of them; the rest are drawn plainly."""
    if "~" in normalise(text):
        typed = {axis.name: axis for axis in Region.of(scope.domain("proposal"), scope.values).axes}
        if list(typed) != [name for name in region.names if name in typed]:
            raise SettingsError(f"Name only the domain's variables, in its order: {', '.join(region.names[:9])}.")
    else:
        law, _ = scope.distribution("proposal")
        typed = {name: Random(name, law) for name in region.names}
    proposal = replace(region, axes=tuple(typed.get(axis.name, axis) for axis in region.axes))
    for mine, theirs in zip(proposal.axes, region.axes, strict=True):
        if mine.discrete != theirs.discrete:
            kind = "counts" if theirs.discrete else "continuous values"
            raise SettingsError(f"{mine.name} takes {kind}, so its proposal must too.")
    return proposal
