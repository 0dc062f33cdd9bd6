"""The plots that compare distributions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Counts
from mcgui.experiments.distributions.source import Drawn, Source
from mcgui.plots.charts import beyond, count_axis, density_line, gridded, histogram, normal_line, running_plot
from mcgui.plots.marks import Axis, Plot, Points
from mcgui.plots.ranges import decades, from_zero, padded, robust_top
from mcgui.statistics.estimate import RunningEstimate

_UPPER = 0.48  # share of the height that the histograms take


class Views:
    def __init__(self, sources: Sequence[Source], checkpoints: Counts) -> None:
        self.sources, self.checkpoints = sources, checkpoints
        self.draws = count_axis("draws", int(checkpoints[-1]))
        self.densities = [
            replace(density_line(source.density, source.window, "Density"), legend=False) for source in sources
        ]

    def drawn(
        self, parts: Sequence[Drawn], running_estimates: Sequence[RunningEstimate], at: int, path_band: bool
    ) -> list[Plot]:
        running_chart = running_plot(running_estimates, at, self.draws, "mean", "Running means", path_band)
        return [
            *(self._histogram(role, drawn, at) for role, drawn in enumerate(parts)),
            replace(running_chart, cell=(0.5, _UPPER, 0.5, 1 - _UPPER)),
            replace(self._tails(parts, at), cell=(0, _UPPER, 0.5, 1 - _UPPER)),
        ]

    def _histogram(self, role: int, drawn: Drawn, at: int) -> Plot:
        source, density, counts = (
            self.sources[role],
            self.densities[role],
            drawn.counts[self.checkpoints.searchsorted(at)],
        )
        marks = (density, histogram(source.edges, counts[1:-1], at, role=role), beyond(counts[0] + counts[-1]))
        x, y = Axis("x", padded(source.edges, margin=0)), Axis("density", from_zero(1.15 * robust_top(density.y)))
        width = 1 / len(self.sources)
        return Plot(f"histogram {role + 1}", source.label, x, y, marks, (role * width, 0, width, _UPPER))

    def _tails(self, parts: Sequence[Drawn], at: int) -> Plot:
        dots = []
        for role, (source, drawn) in enumerate(zip(self.sources, parts, strict=True)):
            extremes = drawn.extremes[: self.checkpoints.searchsorted(at) + 1]
            distances = np.abs(extremes[:, 1:] - source.limit[0]).max(axis=1)
            dots.append(Points(extremes[:, 0], distances, 3.5, role=role, label=source.label, opacity=0.8))
        widths = [source.window[1] - source.window[0] for source in self.sources]
        span = decades(min(widths) / 20, max(widths), [each.y.max() for each in dots])
        y = Axis("distance from the centre", span, log=True)
        return Plot("tails", "Tails: the largest draws", self.draws, y, tuple(dots))

    def sample_means(self, parts: Sequence[Drawn], at: int) -> list[Plot]:
        return gridded([self._means(role, drawn, at) for role, drawn in enumerate(parts)])

    def _means(self, role: int, drawn: Drawn, at: int) -> Plot:
        source, counts = self.sources[role], drawn.mean_counts[self.checkpoints.searchsorted(at)]
        (centre, sd), edges, means = source.limit, source.mean_edges, at // source.sample_size
        holds = bool(source.theory[1].sd)
        curve = replace(normal_line(centre, sd, "Central limit" + ", if it held" * (not holds)), dashed=not holds)
        marks = (histogram(edges, counts[1:-1], means, "Sample means", role), curve, beyond(counts[0] + counts[-1]))
        x, y = Axis(f"mean of {source.sample_size:,}", padded(edges, margin=0)), Axis("density", from_zero(0.5 / sd))
        return Plot(f"means {role + 1}", f"{source.label}: {means:,} means", x, y, marks)
