"""The plots of an accept–reject sampler."""

import math
from dataclasses import replace
from functools import lru_cache

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.caching import cached_property
from mcgui.experiments.accept_reject.problem import Problem
from mcgui.experiments.accept_reject.sampler import Sample
from mcgui.experiments.accept_reject.step import Proposal, proposal_at, rejections_after, rows_until
from mcgui.language.writing import pretty
from mcgui.plots.charts import beyond, count_axis, density_line, estimate_marks, filled, histogram, running_plot
from mcgui.plots.marks import LEFT, RIGHT, Axis, Band, Changes, Line, Mark, Plot, Points, Rule
from mcgui.plots.ranges import calm, from_zero, padded, robust_top
from mcgui.plots.roles import ACCEPTED, FAULT, PROPOSAL, REJECTED
from mcgui.statistics.estimate import RunningEstimate

BINS = 150
_TOP_STEP = 1.15  # by which the axis of heights grows; a larger one leaves the top of the plot empty
_LEADING, _BESIDE_UPPER, _BESIDE_LOWER = (0, 0, 0.6, 1), (0.6, 0, 0.4, 0.5), (0.6, 0.5, 0.4, 0.5)
_LATEST = 400  # proposals on show; more would hide the curves
_LOG_LARGEST_UNIT = 600  # beyond it, heights could overflow, so they are plotted in units of M


def is_plotted_whole(log_bound: float) -> bool:
    return abs(log_bound) < _LOG_LARGEST_UNIT


class Views:
    def __init__(self, problem: Problem, edges: Array, checkpoints: Counts) -> None:
        self.problem, self.edges, self.target = problem, edges, problem.target
        self.draws = count_axis("accepted draws", int(checkpoints[-1]))
        self.x = Axis(pretty(problem.name), (float(edges[0]), float(edges[-1])))
        self._still = lru_cache(maxsize=1)(self._curves)

    @cached_property
    def _wide_axis(self) -> Axis:
        """Returns an axis that takes in the candidate's centre too, and its ends if they are near."""
        low, high = self.x.range
        quartiles = self.problem.candidate.from_unit(np.array([0.2, 0.8]))
        width = high - low
        centre = np.clip(quartiles, low - width, high + width)
        ends = self.problem.candidate.from_unit(np.array([0.002, 0.998]))
        near = ends[(ends > low - width / 2) & (ends < high + width / 2)]
        return replace(self.x, range=padded(low, high, centre, near, margin=0.02))

    def _curves(self, log_bound: float, violated: bool) -> tuple[tuple[Mark, ...], Axis, float]:
        x = self.target.grid(self._wide_axis.range)
        unit = math.exp(log_bound) if is_plotted_whole(log_bound) else 1.0
        height, roof = (column * unit for column in self.problem.heights(x, log_bound))

        def drag(at: float, level: float) -> Changes:
            density = float(self.problem.candidate.pdf(np.array([round(at) if self.target.discrete else at]))[0])
            return {"bound": float(f"{level / density:.4g}")} if density > 0 and level > 0 else {}

        marks: list[Mark] = [*filled(x, height, "Target f")]
        if violated:
            marks.append(Band(x, np.minimum(height, roof), height, role=FAULT, opacity=0.3, label="Not covered"))
        marks.append(
            Line(
                x,
                roof,
                1.8,
                dashed=True,
                role=PROPOSAL,
                label="Envelope M·g",
                drag=drag if is_plotted_whole(log_bound) else None,
            )
        )
        # Steps keep the axis still while the envelope moves a little.
        peak = robust_top(height)
        top = max(peak, min(robust_top(roof), 40 * peak))
        if peak > 0:
            top = peak * _TOP_STEP ** math.ceil(math.log(top / peak, _TOP_STEP) - 1e-6)
        return (
            tuple(marks),
            Axis("height" if is_plotted_whole(log_bound) else "height ÷ M", from_zero(top)),
            unit,
        )

    @cached_property
    def _normalised(self) -> Line:
        return density_line(self.target, self.x.range, "Target")

    @cached_property
    def _density(self) -> Axis:
        return Axis("density", from_zero(1.25 * robust_top(self._normalised.y)))

    def proposal(self, state: Sample, row: int, rejections: int) -> Proposal:
        return proposal_at(state, row, rejections, self._still(state.envelope.log_bound, state.envelope.violated)[2])

    def sampling(
        self, state: Sample, mean: RunningEstimate, rate: RunningEstimate, at: int, stalled: int | None
    ) -> list[Plot]:
        """Returns the first page, after `stalled` rejections. With None, no proposal is singled out."""
        row = mean.rows(at) - 1
        still, y, unit = self._still(state.envelope.log_bound, state.envelope.violated)
        # Beside other panels, this one may have run out of rejections, and then it waits.
        rejections = min(stalled, rejections_after(state, row)) if stalled else 0
        step = self.proposal(state, row, rejections).marks(self._wide_axis) if rejections == stalled else []
        end = rows_until(state, row) + rejections - bool(step)
        _, x, level, height = state.shown[max(0, end - _LATEST) : end].T
        kept = level < height
        dots = (
            Points(x[~kept], level[~kept] * unit, 4.5, "cross", role=REJECTED, opacity=0.8, label="Rejected"),
            Points(x[kept], level[kept] * unit, 4.5, "dot", role=ACCEPTED, label="Accepted"),
        )
        proposals = Plot("envelope", "Proposals", self._wide_axis, y, (*still, *dots, *step), _LEADING)

        counts = state.counts[row]
        marks = (
            self._normalised,
            histogram(self.edges, counts[1:-1], at),
            Rule(float(mean.value[row]), True, role=mean.role, label="Mean"),
            beyond(counts[0] + counts[-1]),
        )
        accepted = Plot("histogram", "Accepted draws", self.x, self._density, marks, _BESIDE_UPPER)
        return [proposals, accepted, replace(self.rate(state, rate, at), cell=_BESIDE_LOWER)]

    def rate(self, state: Sample, rate: RunningEstimate, at: int) -> Plot:
        under, over = estimate_marks(rate, at, "Observed")
        expected = state.envelope.rate
        reach = 0.5 * expected * math.sqrt(1.02 - expected)
        span = calm((max(0.0, expected - reach), min(1.02, expected + reach)))
        rates = (Rule(expected, label="Expected"), *under, *over)
        return Plot("rate", "Acceptance rate", self.draws, Axis("share accepted", span), rates)

    def fit(self, state: Sample, mean: RunningEstimate, at: int, path_band: bool) -> list[Plot]:
        draws = np.sort(state.moments.shown(at)[0])
        ranks = np.unique(np.linspace(0, len(draws) - 1, min(len(draws), 300)).round().astype(int))
        expected = self.target.area.quantile((ranks + 0.5) / len(draws))
        ends = np.array(self.x.range)
        marks = (
            Line(ends, ends, 1.2, dashed=True, label="Perfect fit"),
            Points(expected, draws[ranks], 4.0, role=ACCEPTED, label="Quantiles"),
        )
        x, y = (replace(self.x, label=f"quantile of the {side}") for side in ("target", "sample"))
        running_chart = running_plot([mean], at, self.draws, "mean", "Running mean, 95% band", path_band)
        return [Plot("quantiles", "Sample against target (Q–Q)", x, y, marks, LEFT), replace(running_chart, cell=RIGHT)]
