"""The plots that compare distributions."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Counts
from mcgui.experiments.distributions.source import Drawn, Source
from mcgui.plots.charts import (
    beyond,
    count_axis,
    gridded,
    histogram,
    led,
    normal_line,
    placed,
    running_plot,
    said_once,
    tiled,
)
from mcgui.plots.distribution import cumulative_plot, histogram_plot, qq_plot
from mcgui.plots.latest_draw import with_tip
from mcgui.plots.marks import Axis, Plot, Points, Remark
from mcgui.plots.ranges import decades, from_zero, padded, top_above
from mcgui.reference.quantity import QuantityReference
from mcgui.statistics.estimate import RunningEstimate

MOST_HISTOGRAMS = 4  # on the first page; with more distributions, another page has them all
_UPPER, _TAILS_WIDTH = 0.46, 0.38  # shares of the page: the histograms' height, and what the running means leave


class Views:
    def __init__(self, sources: Sequence[Source], checkpoints: Counts) -> None:
        self.sources, self.checkpoints = sources, checkpoints
        self.draws = count_axis("draws", int(checkpoints[-1]))
        self.densities = [
            replace(source.overlay.line(source.bins), label="Density") if source.overlay else None for source in sources
        ]

    def drawn(self, parts: Sequence[Drawn], means: Sequence[RunningEstimate], at: int, path_band: bool) -> list[Plot]:
        running_chart = running_plot(means, at, self.draws, "mean", "Running means", path_band)
        for mean in means:
            running_chart = with_tip(running_chart, mean, at)
        histograms = said_once([self._histogram(role, drawn, at) for role, drawn in enumerate(parts[:MOST_HISTOGRAMS])])
        if len(parts) == 1:
            return led([*histograms, running_chart, self._tails(parts, at)])
        histograms = placed(histograms, len(histograms), (0, 0, 1, _UPPER))
        if len(histograms) > 2:  # each is then too narrow for a legend, so they share one
            histograms = [replace(plot, column=(index, len(histograms))) for index, plot in enumerate(histograms)]
        return [
            *histograms,
            replace(running_chart, cell=(0, _UPPER, 1 - _TAILS_WIDTH, 1 - _UPPER)),
            replace(self._tails(parts, at), cell=(1 - _TAILS_WIDTH, _UPPER, _TAILS_WIDTH, 1 - _UPPER)),
        ]

    def histograms(self, parts: Sequence[Drawn], at: int) -> list[Plot]:
        return gridded(said_once([self._histogram(role, drawn, at) for role, drawn in enumerate(parts)]))

    def _histogram(self, role: int, drawn: Drawn, at: int) -> Plot:
        summary = drawn.summary
        plot = histogram_plot(
            f"histogram {role + 1}",
            "x",
            summary.distribution(at),
            summary.opening,
            role,
            central=summary.central(at),
            overlay=self.densities[role],
            latest=float(summary.latest[summary.row(at)]),
        )
        return replace(plot, title=self.sources[role].label)

    def _tails(self, parts: Sequence[Drawn], at: int) -> Plot:
        dots, rows = [], self.checkpoints.searchsorted(at) + 1
        for role, (source, drawn) in enumerate(zip(self.sources, parts, strict=True)):
            distances = np.abs(drawn.summary.ranges[:rows] - source.spread.centre).max(axis=1)
            x = self.checkpoints[:rows].astype(float)
            dots.append(Points(x, distances, 3.5, role=role, label=source.label, legend=False, opacity=0.8))
        widths = [source.width for source in self.sources]
        span = decades(min(widths) / 20, max(widths), [each.y.max() for each in dots])
        y = Axis("distance from the centre", span, log=True)
        return Plot("tails", "Tails: the largest draws", self.draws, y, tuple(dots))

    def cumulative(self, parts: Sequence[Drawn], at: int) -> list[Plot]:
        """Returns the cumulative curves over Q–Q plots against a normal, which set the tails side by side."""
        curves, quantiles = [], []
        for role, (source, drawn) in enumerate(zip(self.sources, parts, strict=True)):
            draws, known = drawn.summary.distribution(at), source.overlay and replace(source.overlay, label="Exact")
            curve = cumulative_plot(f"cumulative {role + 1}", "x", draws, role, known)
            curves.append(replace(curve, title=source.label))
            quantile = qq_plot(f"qq {role + 1}", "x", draws, drawn.summary.opening, role)
            quantiles.append(replace(quantile, title="Q–Q plot"))
        return tiled([*curves, *quantiles], max(2, len(curves)))

    def sample_means(
        self, parts: Sequence[Drawn], references: Sequence[QuantityReference] | None, at: int
    ) -> list[Plot]:
        known: Sequence[QuantityReference | None] = references or [None for _ in parts]
        return gridded(said_once([self._means(role, drawn, known[role], at) for role, drawn in enumerate(parts)]))

    def _means(self, role: int, drawn: Drawn, known: QuantityReference | None, at: int) -> Plot:
        source, counts = self.sources[role], drawn.mean_counts[self.checkpoints.searchsorted(at)]
        edges, means, spread = source.mean_edges, at // source.sample_size, source.spread
        if known:
            centre = known.mean.exact.value if known.mean.exact else spread.centre
            has_variance = bool(known.mean.variance.sd) or (spread.has_variance and not known.mean.variance.defect)
            spread = replace(spread, centre=centre, sd=known.mean.variance.sd or spread.sd, has_variance=has_variance)
        sd, holds = spread.sd / math.sqrt(source.sample_size), spread.has_variance
        curve = normal_line(spread.centre, sd, "Central limit" + ", if it held" * (not holds))
        bars = histogram(edges, counts[1:-1], means, "Sample means", role)
        waiting = Remark(f"the first mean needs {source.sample_size:,} draws")
        marks = (
            replace(bars, legend=False),
            replace(curve, dashed=not holds),
            beyond(counts[0] + counts[-1]) if means else waiting,
        )
        x = Axis(f"mean of {source.sample_size:,}", padded(edges, margin=0))
        y = Axis("density", from_zero(top_above(bars.heights, 0.5 / sd)))
        return Plot(f"means {role + 1}", f"{source.label}: {means:,} mean{'s' * (means != 1)}", x, y, marks)
