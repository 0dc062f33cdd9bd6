"""The plots of a Bayes estimator."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.caching import cached_property
from mcgui.base.numbers import capital, short
from mcgui.experiments.bayes.posterior import Posterior
from mcgui.experiments.bayes.ratio import Ratio
from mcgui.language.writing import pretty
from mcgui.plots.charts import concentration_plot, count_axis, density_line, filled, histogram, running_plot, tiled
from mcgui.plots.latest_draw import DIGITS, JUDGED, off_plot, rise, spot, with_tip
from mcgui.plots.marks import Axis, Band, Line, Mark, Plot, Points, Remark
from mcgui.plots.ranges import from_zero, padded, robust_top
from mcgui.plots.roles import CREDIBLE, LIKELIHOOD, PRIOR, series_role
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.moments import RunningMoments

_LOG_LARGEST_SCALE = 200  # beyond it, the integrands are plotted in units of m(x), to stay within floating point
NUMERATOR = series_role(3)
_SPOT_SIZES = (4, 10, 22)  # in pixels, for no weight, the average and the most; the area follows the weight between
_HEADROOM = 1.2  # above the curves, for the words on the latest draw
_PRIOR_TAIL = 0.05  # of the prior, that its plot may leave out at each end
_MOST_WIDENING = 1.5  # widths of the posterior's window on each side; a vaguer prior would leave it a spike
_TALLEST_PRIOR = 3  # times the posterior's height, for the same reason


class Views:
    def __init__(self, posterior: Posterior, ratios: Sequence[Ratio], draws: int) -> None:
        self.model, self.ratios, self.density = posterior, ratios, posterior.density
        self.draws = count_axis("draws", draws)
        window = self.density.window()
        self.x = Axis(pretty(posterior.name), window)
        self.grid = self.density.grid(window, 300)
        self.pdf = self.density.pdf(self.grid)
        self._is_scaled = abs(self.density.area.log) > _LOG_LARGEST_SCALE
        self._denominator = self.pdf * (1.0 if self._is_scaled else np.exp(self.density.area.log))

    @cached_property
    def _integrands(self) -> Plot:
        denominator = self._denominator
        numerator = denominator * self.model.quantity({self.model.name: self.grid})
        marks = (*filled(self.grid, denominator, "Denominator"), *filled(self.grid, numerator, "Numerator", NUMERATOR))
        marks = (*marks[:3], replace(marks[3], dashed=True))  # type: ignore[call-arg]
        y = Axis(
            "integrand ÷ m(x)" if self._is_scaled else "integrand",
            padded(_HEADROOM * max(robust_top(denominator), robust_top(numerator)), -robust_top(-numerator), 0.0),
        )
        return Plot("integrands", "The two integrands", self.x, y, marks, (0, 0, 1, 0.42))

    def estimator(
        self, running_estimates: Sequence[RunningEstimate], at: int, path_band: bool, draw: tuple[float, float] | None
    ) -> list[Plot]:
        running_chart = running_plot(running_estimates, at, self.draws, "δ(x)", "Running posterior mean", path_band)
        running_chart, integrands = replace(running_chart, cell=(0, 0.42, 1, 0.58)), self._integrands
        if not draw:
            return [running_chart, integrands]
        marks = (*integrands.marks, *self._on_denominator(*draw))
        return [with_tip(running_chart, running_estimates[0], at), replace(integrands, marks=marks)]

    def _on_denominator(self, theta: float, weight: float) -> tuple[Mark, ...]:
        height = float(np.interp(theta, self.grid, self._denominator))
        (least, usual, most), away = _SPOT_SIZES, off_plot(theta, self.x)
        return (
            *rise(theta, height),
            spot(theta, height, JUDGED, round(min(max(usual * weight**0.5, least), most))),
            away if away.text else Remark(f"{short(weight, DIGITS)} times the average weight", stage=JUDGED),
        )

    @cached_property
    def _wide_axis(self) -> Axis:
        """Returns an axis that takes in the prior too, as far as the posterior stays readable."""
        if self.model.log_prior_mass is None or not self.model.prior.area.mass:
            return self.x
        prior, (low, high) = self.model.prior, self.x.range
        reach = _MOST_WIDENING * (high - low)
        bulk = prior.area.quantile([_PRIOR_TAIL, 1 - _PRIOR_TAIL])
        # A range that ends nearby is shown to its end.
        start = prior.low if prior.low > low - reach else max(bulk[0], low - reach)
        end = prior.high if prior.high < high + reach else min(bulk[1], high + reach)
        return replace(self.x, range=(float(min(low, start)), float(max(high, end))))

    @cached_property
    def _curves(self) -> tuple[tuple[Mark, ...], Axis]:
        grid = np.union1d(self.grid, self.density.grid(self._wide_axis.range, 200))
        log_likelihood = self.model.likelihood.remembered(grid)
        top = robust_top(self.pdf)
        likelihood = np.exp(log_likelihood - np.fmax.reduce(log_likelihood)) * top
        prior = np.exp(self.model.log_prior(grid))
        proper = self.model.log_prior_mass is not None
        inside = self.density.area.quantile([0.025, 0.975])
        y = Axis("density", from_zero(1.15 * min(max(top, robust_top(prior) * proper), _TALLEST_PRIOR * top)))
        marks = (
            Band(inside, np.zeros(2), np.full(2, y.range[1]), role=CREDIBLE, opacity=0.1, label="95% credible"),
            Line(
                grid,
                prior if proper else prior / robust_top(prior) * top / 2,
                1.3,
                dashed=True,
                role=PRIOR,
                label="Prior" if proper else "Prior (scaled)",
            ),
            Line(grid, likelihood, 1.3, dashed=True, role=LIKELIHOOD, label="Likelihood (scaled)"),
            density_line(self.density, self._wide_axis.range, "Posterior"),
        )
        return marks, y

    @staticmethod
    def _weighted(moments: RunningMoments, at: int, count: int) -> tuple[Array, Array]:
        theta, log_weight = moments.shown(at, count)
        return theta, np.nan_to_num(np.exp(log_weight))

    def posterior(self, parts: Sequence[RunningMoments], at: int, draw: tuple[float, float] | None) -> list[Plot]:
        first = self.ratios[0]
        edges = self.density.bins(self.x.range, 60)
        theta, weight = self._weighted(parts[0], at, 50_000)
        counts = np.histogram(theta, len(edges) - 1, (edges[0], edges[-1]), weights=weight)[0]
        effective = weight.sum() ** 2 / (np.square(weight).sum() or 1.0)
        bars = histogram(edges, counts, weight.sum(), f"Weighted {first.label}", first.role, effective)
        (still, y), x = self._curves, self._wide_axis
        curves = Plot("posterior", "Prior, likelihood, posterior", x, y, (*still, bars), (0, 0, 1, 0.6))
        marks: list[Mark] = [
            Points(*self._weighted(moments, at, 200), 4.0, role=ratio.role, label=capital(ratio.label), opacity=0.8)
            for ratio, moments in zip(self.ratios, parts, strict=True)
        ]
        if draw:
            marks += [*rise(*draw), spot(*draw, JUDGED), off_plot(draw[0], x)]
        y = Axis("weight; 1 is average", from_zero(_HEADROOM * self._heaviest))
        return [curves, Plot("draws", "The latest draws and their weights", x, y, tuple(marks), (0, 0.6, 1, 0.4))]

    @cached_property
    def _heaviest(self) -> float:
        log_posterior = self.model.log_joint(self.grid) - self.density.area.log
        return max(robust_top(np.exp(log_posterior - ratio.proposal.log_pdf(self.grid))) for ratio in self.ratios)

    def weights(self, parts: Sequence[RunningMoments], sizes: Sequence[RunningEstimate], at: int) -> list[Plot]:
        series = [
            (capital(ratio.label), ratio.role, moments.shown(at)[1])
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
        share = Plot("size", "Effective sample size", self.draws, Axis("share of the draws", (0, 1.05)), tuple(marks))
        return tiled([concentration_plot(series), share], 2, lead=1.3)
