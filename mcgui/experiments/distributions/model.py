"""Several distributions, their means, and the plots that compare them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np

from mcgui.core.cards import track_card
from mcgui.core.charts import beyond, count_axis, histogram, running_plot, tiled
from mcgui.core.estimate import Track
from mcgui.core.intervals import against, judge_mean, mean_track
from mcgui.core.model import Case, Model, Together, in_step, timeline
from mcgui.core.plots import Axis, Card, Line, Plot, Points
from mcgui.core.ranges import decades, from_zero, padded, robust_top
from mcgui.core.scope import Scope
from mcgui.core.streams import Stream
from mcgui.experiments.distributions.source import Drawn, Source
from mcgui.formula.errors import SettingsError
from mcgui.formula.tokens import normalise, split_outside_brackets
from mcgui.formula.writing import Reading

_MOST = 6
_ADVICE = "Take more draws."

DistributionsCase = Case[Together[Drawn], bool]


class DistributionsModel(Model[Together[Drawn], bool]):
    pages = ("Draws", "Sample means")
    panel_rows = 3

    def __init__(self, scope: Scope, text: str, draws: int, sample_size: int, path_band: bool) -> None:
        labels = split_outside_brackets(normalise(text), ";,\n")
        if not 0 < len(labels) <= _MOST:
            raise SettingsError(f"Give from 1 to {_MOST} distributions, split by ;.", "distributions")
        laws, readings = zip(*(scope.distribution("distributions", label) for label in labels), strict=True)
        self.sources = [Source(label, law, sample_size) for label, law in zip(labels, laws, strict=True)]
        self.reading = Reading(
            "; ".join(each.text for each in readings), r",\quad ".join(each.latex for each in readings)
        )
        self.marks, self.path_band = timeline(draws), path_band

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Together[Drawn]]:
        runs = [source.simulate(stream.child(index), self.marks, detail) for index, source in enumerate(self.sources)]
        return in_step(runs, int(self.marks[-1]))

    def examine(self) -> bool:
        return all(source.theory for source in self.sources)

    def tracks(self, state: Together[Drawn], reference: bool | None) -> list[Track]:
        tracks = []
        for role, (source, drawn) in enumerate(zip(self.sources, state.parts, strict=True)):
            exact, spread = source.theory
            track = judge_mean(
                mean_track("mean", source.label, drawn.tally.n, drawn.tally.a), drawn.tally.a, spread, _ADVICE
            )
            tracks.append(replace(against(track, exact, _ADVICE), role=role))
        return tracks

    def cards(self, case: DistributionsCase, at: int, page: str) -> list[Card]:
        remarks = [f", exact {track.exact.text()}" if track.exact else "" for track in case.tracks]
        return [
            track_card(track, at, f"Mean of {track.case}", remark)
            for track, remark in zip(case.tracks, remarks, strict=True)
        ]

    @cached_property
    def _densities(self) -> list[Line]:
        grids = [source.density.grid(source.window, 300) for source in self.sources]
        return [
            Line(x, source.law.pdf(x), 1.5, markers=source.law.discrete and len(x) < 80, label="Density", legend=False)
            for source, x in zip(self.sources, grids, strict=True)
        ]

    def plots(self, case: DistributionsCase, at: int, page: str) -> list[Plot]:
        row, count = int(self.marks.searchsorted(at)), len(self.sources)
        if page == "Sample means":
            return tiled(
                [self._means(role, drawn, row, at) for role, drawn in enumerate(case.state.parts)],
                count if count <= 3 else math.ceil(count / 2),
            )
        plots = []
        for role, (source, drawn, density) in enumerate(
            zip(self.sources, case.state.parts, self._densities, strict=True)
        ):
            counts = drawn.counts[row]
            marks = (density, histogram(source.edges, counts[1:-1], at, role=role), beyond(counts[0] + counts[-1]))
            x, y = (
                Axis("x", padded(source.edges, margin=0)),
                Axis("density", from_zero(1.15 * robust_top(density.y))),
            )
            plots.append(Plot(f"histogram {role + 1}", source.label, x, y, marks, (role / count, 0, 1 / count, 0.48)))
        draws = count_axis("draws", int(self.marks[-1]))
        extremes = [
            (drawn.extremes[: row + 1, 0], np.abs(drawn.extremes[: row + 1, 1:] - source.limit[0]).max(axis=1))
            for source, drawn in zip(self.sources, case.state.parts, strict=True)
        ]
        dots = [
            Points(
                *rows,
                3.5,
                role=role,
                label=self.sources[role].label,
                opacity=0.8,
            )
            for role, rows in enumerate(extremes)
        ]
        widths = [source.window[1] - source.window[0] for source in self.sources]
        span = decades(min(widths) / 20, max(widths), [sizes.max() for _, sizes in extremes])
        tails = Plot(
            "tails",
            "Tails: the largest draws",
            draws,
            Axis("distance from the centre", span, log=True),
            tuple(dots),
            (0, 0.48, 0.5, 0.52),
        )
        running = running_plot(case.tracks, at, draws, "mean", "Running means", self.path_band)
        return [*plots, replace(running, cell=(0.5, 0.48, 0.5, 0.52)), tails]

    def _means(self, role: int, drawn: Drawn, row: int, at: int) -> Plot:
        source = self.sources[role]
        (centre, sd), counts, edges = source.limit, drawn.mean_counts[row], source.mean_edges
        z = np.linspace(-4.5, 4.5, 160)
        label = "Central limit" if source.theory[1].sd else "Central limit, if it held"
        curve = Line(
            centre + sd * z,
            np.exp(-z * z / 2) / (sd * math.sqrt(math.tau)),
            1.5,
            dashed=not source.theory[1].sd,
            label=label,
        )
        marks = (
            histogram(edges, counts[1:-1], at // source.sample_size, "Sample means", role),
            curve,
            beyond(counts[0] + counts[-1]),
        )
        x = Axis(f"mean of {source.sample_size:,}", padded(edges, margin=0))
        return Plot(
            f"means {role + 1}",
            f"{source.label}: {at // source.sample_size:,} means",
            x,
            Axis("density", from_zero(0.5 / sd)),
            marks,
        )
