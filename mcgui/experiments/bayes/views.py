"""The plots of a Bayes estimator."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.caching import cached_property
from mcgui.base.numbers import capital
from mcgui.experiments.bayes.posterior import Posterior
from mcgui.experiments.bayes.ratio import Ratio
from mcgui.language.writing import pretty
from mcgui.plots.charts import concentration_plot, count_axis, density_line, filled, histogram, running_plot
from mcgui.plots.marks import LEFT, RIGHT, Axis, Band, Line, Mark, Plot, Points
from mcgui.plots.ranges import from_zero, padded, robust_top
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.moments import RunningMoments

_LOG_LARGEST_SCALE = 200  # beyond it, the integrands are plotted in units of m(x), to stay within floating point


class Views:
    def __init__(self, posterior: Posterior, ratios: Sequence[Ratio], draws: int) -> None:
        self.model, self.ratios, self.density = posterior, ratios, posterior.density
        self.draws = count_axis("draws", draws)
        window = self.density.window()
        self.x = Axis(pretty(posterior.name), window)
        self.grid = self.density.grid(window, 300)
        self.pdf = self.density.pdf(self.grid)

    @cached_property
    def _integrands(self) -> Plot:
        log_marginal = self.density.area.log
        scaled = abs(log_marginal) > _LOG_LARGEST_SCALE
        denominator = self.pdf * (1.0 if scaled else np.exp(log_marginal))
        numerator = denominator * self.model.quantity({self.model.name: self.grid})
        marks = (*filled(self.grid, denominator, "Denominator"), *filled(self.grid, numerator, "Numerator", 3))
        marks = (*marks[:3], replace(marks[3], dashed=True))  # type: ignore[call-arg]
        y = Axis(
            "integrand ÷ m(x)" if scaled else "integrand",
            padded(robust_top(denominator), robust_top(numerator), -robust_top(-numerator), 0.0),
        )
        return Plot("integrands", "The two integrands", self.x, y, marks, (0, 0, 1, 0.42))

    def estimator(self, running_estimates: Sequence[RunningEstimate], at: int, path_band: bool) -> list[Plot]:
        running_chart = running_plot(running_estimates, at, self.draws, "δ(x)", "Running δ(x), 95% band", path_band)
        return [self._integrands, replace(running_chart, cell=(0, 0.42, 1, 0.58))]

    @cached_property
    def _curves(self) -> tuple[Mark, ...]:
        log_likelihood = self.model.likelihood.remembered(self.grid)
        top = robust_top(self.pdf)
        likelihood = np.exp(log_likelihood - np.fmax.reduce(log_likelihood)) * top
        prior = np.exp(self.model.log_prior(self.grid))
        proper = self.model.log_prior_mass is not None
        inside = self.density.area.quantile([0.025, 0.975])
        return (
            Band(inside, np.zeros(2), np.full(2, 2 * top), role=4, opacity=0.14, label="95% credible"),
            Line(
                self.grid,
                prior if proper else prior / robust_top(prior) * top / 2,
                1.3,
                dashed=True,
                role="muted",
                label="Prior" if proper else "Prior (scaled)",
            ),
            Line(self.grid, likelihood, 1.3, dashed=True, role=3, label="Likelihood (scaled)"),
            density_line(self.density, self.x.range, "Posterior"),
        )

    @staticmethod
    def _weighted(moments: RunningMoments, at: int, count: int) -> tuple[Array, Array]:
        theta, log_weight = moments.shown(at, count)
        return theta, np.nan_to_num(np.exp(log_weight))

    def posterior(self, parts: Sequence[RunningMoments], at: int) -> list[Plot]:
        edges = self.density.bins(self.x.range, 60)
        theta, weight = self._weighted(parts[0], at, 50_000)
        counts = np.histogram(theta, len(edges) - 1, (edges[0], edges[-1]), weights=weight)[0]
        bars = replace(histogram(edges, counts, weight.sum(), f"Weighted draws, {self.ratios[0].case}"), opacity=0.35)
        y = Axis("density", from_zero(1.15 * robust_top(self.pdf)))
        curves = Plot("posterior", "Prior, likelihood, posterior", self.x, y, (*self._curves, bars), (0, 0, 1, 0.6))
        marks = [
            Points(*self._weighted(moments, at, 200), 4.0, role=ratio.role, label=capital(ratio.case), opacity=0.8)
            for ratio, moments in zip(self.ratios, parts, strict=True)
        ]
        y = Axis("weight ÷ mean weight", from_zero(self._heaviest))
        return [curves, Plot("draws", "The latest draws and their weights", self.x, y, tuple(marks), (0, 0.6, 1, 0.4))]

    @cached_property
    def _heaviest(self) -> float:
        log_posterior = self.model.log_joint(self.grid) - self.density.area.log
        return max(robust_top(np.exp(log_posterior - ratio.proposal.log_pdf(self.grid))) for ratio in self.ratios)

    def weights(self, parts: Sequence[RunningMoments], sizes: Sequence[RunningEstimate], at: int) -> list[Plot]:
        series = [
            (capital(ratio.case), ratio.role, moments.shown(at)[1])
            for ratio, moments in zip(self.ratios, parts, strict=True)
        ]
        marks = [
            Line(
                running.at[: running.rows(at)].astype(float),
                (running.value / running.n)[: running.rows(at)],
                shaped=True,
                label=label,
                role=role,
            )
            for (label, role, _), running in zip(series, sizes, strict=True)
        ]
        share = Plot(
            "size", "Effective sample size", self.draws, Axis("share of the draws", (0, 1.05)), tuple(marks), RIGHT
        )
        return [replace(concentration_plot(series), cell=LEFT), share]
