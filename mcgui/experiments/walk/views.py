"""The plots of a walk."""

import math
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array, Counts
from mcgui.base.caching import cached_property
from mcgui.experiments.walk import rules
from mcgui.experiments.walk.highlight import HEAD_ROOM, OPENING_STEPS, choosing, close_up, is_opening, trail, until
from mcgui.experiments.walk.simulation import BINS, History, x_bins
from mcgui.experiments.walk.step import choices
from mcgui.plots.charts import apart, beyond, estimate_marks, histogram, led, normal_line
from mcgui.plots.marks import LEFT, LOWER_RIGHT, RIGHT, UPPER_RIGHT, Axis, Band, Line, Mark, Plot, Points, Rule
from mcgui.plots.ranges import decades, from_zero, padded
from mcgui.plots.roles import HIGHLIGHT
from mcgui.statistics.estimate import RunningEstimate

_COMPANIONS = 13  # paths drawn behind the highlighted one, on a line


class Views:
    def __init__(self, rule: rules.Rule, checkpoints: Counts, walkers: int, highlighted: int) -> None:
        self.highlighted = highlighted
        self.rule, self.checkpoints, self.walkers = rule, checkpoints, walkers
        physical = isinstance(rule, rules.Brownian)
        self.length = rule.drawn_length
        self.area = (self.length / rule.metres) ** 2  # from the unit of the estimates to that of the plots
        self.in_length, self.in_area = (" (μm)", " (μm²)") if physical else ("", "")
        self.time = Axis("time (s)" if physical else "steps", (0, checkpoints[-1] * rule.seconds))
        self.n = np.append(0.0, checkpoints)
        self.msd = rule.msd(self.n) * self.length**2
        self.theory = Line(self.n * rule.seconds, self.msd, 1.3, dashed=True, label="Exact")
        mean, variance = rule.x_moments(self.n)
        self.mean, self.sd = mean * self.length, np.sqrt(variance) * self.length
        self.envelope = Band(
            self.n, self.mean - 2 * self.sd, self.mean + 2 * self.sd, role="muted", opacity=0.15, label="±2 sd"
        )
        reach = min(3.2 * self.sd[-1], math.inf if physical else float(checkpoints[-1]))
        self.x_range = padded(
            self.mean - np.minimum(3.2 * self.sd, reach), self.mean + np.minimum(3.2 * self.sd, reach), margin=0.03
        )
        across = min(
            3.2 * math.sqrt(max(self.msd[-1] - self.mean[-1] ** 2 - self.sd[-1] ** 2, 0)),
            reach if not self.mean[-1] else math.inf,
        )
        self.y_range = padded(-across, across, margin=0.03)

    @cached_property
    def _opening(self) -> "Views":
        """Returns the views of a run that ends after its first steps."""
        first = np.union1d(self.checkpoints[self.checkpoints < OPENING_STEPS], [OPENING_STEPS])
        return Views(self.rule, first, self.walkers, self.highlighted)

    def _mean_marks(self, running: RunningEstimate, at: int, label: str) -> list[Mark]:
        under, over = estimate_marks(running.scaled(self.area), at, label)
        return [replace(mark, x=mark.x * self.rule.seconds) for mark in under + over if isinstance(mark, Line | Band)]

    def walk(self, state: History, msd: RunningEstimate, at: int, is_following: bool) -> list[Plot]:
        is_close = is_opening(at, int(self.checkpoints[-1]))
        return (self._opening if is_close else self)._walk(state, msd, at, is_following, is_close or is_following)

    def _walk(self, state: History, msd: RunningEstimate, at: int, is_following: bool, is_close: bool) -> list[Plot]:
        frame = int(self.checkpoints.searchsorted(at))
        steps, *path = until(state.path, at).T
        path = [column * self.length for column in path]
        # From further away, one step is too small to see.
        followed = choices(self.rule, steps, path) if is_close else []
        followed += trail(path[0] if len(path) == 2 else steps, path[-1], len(path) == 2, is_close)
        if self.rule.dimensions == 1:
            picture = self._on_line(state, frame, followed)
        else:
            x, y = state.cloud[frame].reshape(2, -1) * self.length
            shown = "Walkers" if self.walkers == len(x) else f"{len(x):,} of {self.walkers:,} walkers"
            marks = (
                Points(x, y, 3.4, "dot", role=0, opacity=0.5, label=shown, legend=self.walkers > 1),
                Points(np.zeros(1), np.zeros(1), 8.0, "cross", label="Start"),
                *followed,
            )
            x_axis, y_axis = Axis(f"x{self.in_length}", self.x_range), Axis(f"y{self.in_length}", self.y_range)
            picture = Plot(
                "walk",
                "The walk",
                x_axis,
                y_axis,
                marks,
                equal_aspect=True,
                click=choosing(x, y, self.highlighted),
            )
        if is_following:
            across, up = close_up(steps, path)
            picture = replace(picture, key="follow", x=replace(picture.x, range=across), y=replace(picture.y, range=up))
        every = 1 + len(state.path) // 1000 if self.checkpoints[-1] > 1000 else 1
        squared: Array = sum(np.square(column[::every]) for column in path)  # type: ignore[assignment]
        one = Line(steps[::every] * self.rule.seconds, squared, 1.0, role=HIGHLIGHT, label="One path")
        mean = self._mean_marks(msd, at, "Mean of walkers") if self.walkers > 1 else []
        top = self.msd[-1] * (1.1 if self.mean[-1] > 3 * self.sd[-1] else 1.6)
        top *= 1.5 ** max(0, math.ceil(math.log(max(squared.max() / top, 1e-9), 1.5)))
        y = Axis(f"squared distance{self.in_area}", from_zero(top / 1.1))
        distance = Plot("distance", "Squared distance against time", self.time, y, (self.theory, one, *mean))
        return led([picture, distance])

    def _on_line(self, state: History, frame: int, followed: list[Mark]) -> Plot:
        rows = np.unique(np.append(np.arange(0, frame, 1 + len(self.checkpoints) // 150), frame))
        times, others = (
            np.append(0.0, self.checkpoints[rows]),
            np.pad(state.cloud[rows, :_COMPANIONS].T, ((0, 0), (1, 0))),
        )
        x, y = apart(times, others)
        marks = (
            self.envelope,
            Line(x, y, 1.0, role=0, opacity=0.4, label="Other walkers", legend=self.walkers > 1),
            *followed,
        )
        return Plot(
            "walk",
            "The walk",
            replace(self.time, range=(0, HEAD_ROOM * self.time.range[1])),
            Axis("position", self.x_range),
            marks,
            click=choosing(times, others, self.highlighted),
        )

    def diffusion(self, state: History, msd: RunningEstimate, diffusion: RunningEstimate, at: int) -> list[Plot]:
        row = max(msd.rows(at) - 1, 0)
        n = state.at[row : row + 1].astype(float)
        (first,), (width,) = x_bins(self.rule, n)
        (mean,), (variance,) = self.rule.x_moments(n)
        edges = (first + width * np.arange(BINS + 1)) * self.length
        sd = max(math.sqrt(variance), width / 4) * self.length
        normal = normal_line(mean * self.length, sd, "Normal limit")
        run = self._opening if is_opening(at, int(self.checkpoints[-1])) else self
        final = max(run.sd[-1], sd)
        window = padded(run.mean[-1] + 4.2 * final * np.array([-1, 1]), margin=0)
        if abs(mean * self.length - run.mean[-1]) > 2 * final:
            window = run.x_range
        top = 0.5 / final * 2 ** math.ceil(math.log2(final / sd) - 0.05)
        marks = (
            histogram(
                edges,
                state.counts[row, 1:-1],
                self.walkers,
                "Walkers",
                draws=np.inf if width == self.rule.spacing else None,
            ),
            normal,
            beyond(state.counts[row, [0, -1]].sum()),
        )
        ends = Plot(
            "ends", "Where the walkers are", Axis(f"x{self.in_length}", window), Axis("density", (0, top)), marks, LEFT
        )

        exact = replace(self.theory, x=self.theory.x[1:], y=self.msd[1:])
        log_time = Axis(self.time.label, (self.rule.seconds, max(self.time.range[1], 2 * self.rule.seconds)), log=True)
        mean_marks = self._mean_marks(msd, at, "Mean of walkers")
        y = Axis(f"mean r²{self.in_area}", decades(self.msd), log=True)
        growth = Plot("growth", "Mean squared displacement", log_time, y, (*mean_marks, exact), UPPER_RIGHT)
        if not diffusion.exact:
            return [ends, replace(growth, cell=RIGHT)]
        target = diffusion.exact.value * self.area
        reach = min(1.0, 12 / math.sqrt(self.walkers)) * target
        y = Axis("D (μm²/s)" if self.in_area else "D", (target - reach, target + reach))
        running_chart = (*self._mean_marks(diffusion, at, "Estimate"), Rule(target, label="Exact"))
        return [ends, growth, Plot("coefficient", "Diffusion coefficient", self.time, y, running_chart, LOWER_RIGHT)]
