"""The Posterior page: what the draws say of the unknowns."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from mcgui.base.arrays import Array
from mcgui.experiments.chains.views.axes import bulk, support
from mcgui.experiments.chains.views.density import Curve, smoothed_contours
from mcgui.experiments.chains.views.playhead import Playhead, thinned, written
from mcgui.experiments.chains.views.table import spread_label
from mcgui.plots.charts import apart, balanced, said_once
from mcgui.plots.distribution import as_condition, counted_in, histogram_plot
from mcgui.plots.marks import Axis, Band, Bars, Line, Mark, Plot, Points, Remark, Rule
from mcgui.plots.ranges import calm, padded
from mcgui.probability.posterior.target import Fit
from mcgui.statistics.chains.measures import MEAN_ROW
from mcgui.statistics.empirical import Bins, EmpiricalDistribution

_ERROR = "Mean ± Monte Carlo error"
_MOST_PLOTS, _MOST_MARGINALS, _MOST_VECTORS = 6, 4, 2
_MOST_DOTS = 1500  # in a scatter; more would hide its shape
_LEAST_VECTOR = 4  # elements; a shorter one has room for histograms
_MOST_CURVES, _LEAST_FOR_BAND, _DRAWN_CURVES = 1000, 40, 12  # of a fit
_CENTRAL = (0.025, 0.975)


def waiting(now: Playhead) -> Plot:
    nothing = Axis("", (0.0, 1.0), hidden=True)
    words = f"Warming up until iteration {now.problem.warmup:,}"
    return Plot(
        "waiting", words if now.at <= now.problem.warmup else "There are too few draws so far.", nothing, nothing, ()
    )


def _vectors(now: Playhead) -> dict[str, dict[int, int]]:
    """Returns the place of each element among the shown quantities, by the vector's name and the element's number."""
    found: dict[str, dict[int, int]] = {}
    for index, shown in enumerate(now.problem.target.shown):
        if not shown.is_condition and (match := re.fullmatch(r"(\w+)\[([0-9]+)\]", shown.label)):
            found.setdefault(written(match[1]), {})[int(match[2])] = index
    return {name: elements for name, elements in found.items() if len(elements) >= _LEAST_VECTOR}


def _values(now: Playhead, index: int) -> Array:
    return thinned(now.draws[:, index]).ravel()


def _marginal(samplers: Sequence[Playhead], index: int, pilot: Array | None, exact: Curve | None) -> Plot:
    first, *others = samplers
    shown, values = first.problem.target.shown[index], _values(first, index)
    # The pilot adds what the chains may have missed.
    opening = values if pilot is None else np.append(values[:: len(values) // _MOST_DOTS | 1], pilot[index])
    bins = first.remembered(f"bins {index}", first.review, lambda: Bins.around(opening))
    draws, edges = EmpiricalDistribution.of(values, bins), bins.edges
    overlay = Line(exact.x, exact.y, 1.4, markers=bins.is_discrete, label="Exact") if exact else None
    plot = histogram_plot(f"marginal {index + 1}", written(shown.label), draws, draws, first.role, overlay=overlay)
    if shown.is_condition:
        return as_condition(plot, written(shown.label))
    marks, top = [mark for mark in plot.marks if not isinstance(mark, Remark)], plot.y.range[1]
    if others:
        marks[0] = replace(marks[0], label=first.label)
    for now in others:
        other = EmpiricalDistribution.of(_values(now, index), bins)
        edges, heights = other.bars()
        marks.append(Bars(edges, heights, outline=True, counted=counted_in(other), role=now.role, label=now.label))
    ends = np.quantile(values, _CENTRAL, method="nearest") + np.diff(edges[:2]) * [-0.5, 0.5] * bins.is_discrete
    marks.insert(0, Band(ends, np.zeros(2), np.full(2, top), role="muted", opacity=0.1, label=spread_label(first)))
    mean = first.means[index].estimate(first.at)
    if mean.low is not None and mean.high is not None and mean.value is not None:
        marks.append(Rule(mean.value, vertical=True, dashed=False, role=first.role, label=_ERROR, legend=False))
        marks.append(Band(np.array([mean.low, mean.high]), np.zeros(2), np.full(2, top), role=first.role, label=_ERROR))
    return replace(plot, title=written(shown.label), marks=tuple(marks))


def _pair(now: Playhead, across: int, up: int) -> Plot:
    draws = np.array([_values(now, across), _values(now, up)])
    x, y = (
        Axis(written(now.problem.target.shown[index].label), calm(bulk(values)), whole=bool((values % 1 == 0).all()))
        for index, values in zip((across, up), draws, strict=True)
    )
    dots = draws[:, :: len(draws[0]) // _MOST_DOTS | 1]
    # Nothing is known of a formula's bounds, so its contours end where its draws do.
    supports = {written(unknown.label): support(unknown) for unknown in now.problem.target.unknowns}
    bounds = [supports.get(axis.label) or padded(values, margin=0) for axis, values in zip((x, y), draws, strict=True)]
    marks = [
        *smoothed_contours(draws, [x.range, y.range], bounds),
        Points(dots[0], dots[1], 3.0, "dot", role=now.role, opacity=0.35),
    ]
    return Plot(f"pair {across + 1} {up + 1}", f"{y.label} against {x.label}", x, y, tuple(marks))


def _intervals(now: Playhead, name: str, elements: dict[int, int]) -> Plot:
    """Plots each element's spread as a thin line, and the Monte Carlo interval of its mean as a thick one."""
    places, indices = np.array(list(elements), dtype=float), list(elements.values())
    draws = thinned(now.draws, _MOST_DOTS)[:, indices]
    ends, means = np.quantile(draws, _CENTRAL, axis=(0, 2), method="nearest").T, draws.mean(axis=(0, 2))
    errors = np.full(ends.shape, np.nan)
    if review := now.review:
        stated = np.array([now.means[index].diagnostic(now.at) is None for index in indices])
        found = review.estimates
        errors[stated] = np.column_stack([found.low[MEAN_ROW, indices], found.high[MEAN_ROW, indices]])[stated]
        means = found.value[MEAN_ROW, indices]
    marks = (
        Line(*apart(places[:, None], ends), 1.4, role=now.role, opacity=0.55, label=spread_label(now)),
        Points(places, means, 7.0, "dot", role=now.role, label=_ERROR),
        Line(*apart(places[:, None], errors), 3.0, role=now.role, label=_ERROR, legend=False),
    )
    x = Axis("element", (places.min() - 0.7, places.max() + 0.7), whole=True)
    return Plot(f"intervals {name}", name, x, Axis(name, calm(padded(ends))), marks)


def _fitted(now: Playhead, fit: Fit) -> Plot:
    problem = now.problem
    if len(problem.plotted) == len(problem.target.unknowns):
        values = now.cloud_since(problem.warmup)[np.argsort(problem.plotted)]
    else:
        reviews = [review.values for review in now.run.reviews if review.at <= now.at]
        values = np.hstack([np.empty((len(problem.target.unknowns), 0)), *reviews[::-1]])[:, :_MOST_CURVES]
    marks: list[Mark] = []
    heights = [fit.y]
    if count := values.shape[1]:
        curves = fit.mean(values[:, :: count // _MOST_CURVES | 1])
        low, middle, high = np.quantile(curves, [_CENTRAL[0], 0.5, _CENTRAL[1]], axis=1, method="nearest")
        if count >= _LEAST_FOR_BAND:
            marks.append(Band(fit.grid, low, high, role=now.role, opacity=0.2, label="95% band"))
        marks.append(
            Line(
                *apart(fit.grid, curves.T[-_DRAWN_CURVES:]),
                1.0,
                role=now.role,
                opacity=0.25,
                label="Draws",
                legend=False,
            )
        )
        marks.append(Line(fit.grid, middle, role=now.role, label="Median", legend=False))
        heights.append(middle)
    some = slice(None, None, len(fit.x) // _MOST_DOTS + 1)
    size, opacity = (6.0, 0.7) if len(fit.x) < _MOST_DOTS / 10 else (3.0, 0.35)
    marks.append(Points(fit.x[some], fit.y[some], size, "dot", opacity=opacity, label="Data"))
    x, y = Axis(written(fit.predictor), padded(fit.grid, margin=0.02)), Axis(fit.response, calm(padded(*heights)))
    return Plot("fit", f"Mean of {fit.response}", x, y, tuple(marks))


def posterior_page(samplers: Sequence[Playhead], pilot: Array | None, exact: Sequence[Curve | None]) -> list[Plot]:
    """Returns marginals, intervals, the fit and pairs, as far as there is room. Other samplers add to marginals."""
    now = samplers[0]
    if not len(now.draws):
        return [waiting(now)]
    target, vectors = now.problem.target, dict(list(_vectors(now).items())[:_MOST_VECTORS])
    elements = {index for each in vectors.values() for index in each.values()}
    singles = [index for index in range(len(target.shown)) if index not in elements]
    wholes = [_intervals(now, name, each) for name, each in vectors.items()]
    wholes += [_fitted(now, target.fit)] if target.fit else []
    numbers = [index for index in (*singles, *sorted(elements)) if not target.shown[index].is_condition]
    pairs = list(combinations(numbers[:2] if wholes else numbers[:_MOST_MARGINALS], 2))
    singles = singles[: min(_MOST_MARGINALS, _MOST_PLOTS - len(wholes) - bool(pairs))]
    plots = [_marginal(samplers, index, pilot, exact[index]) for index in singles]
    plots += [_pair(now, *pair) for pair in pairs[: _MOST_PLOTS - len(wholes) - len(plots)]]
    return balanced(said_once([*plots, *wholes]))
