"""Plots against the iteration: traces, the running mean, and the course of annealing."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from mcgui.base.arrays import Array, Range
from mcgui.experiments.chains.views.axes import bulk, giving_way, support
from mcgui.experiments.chains.views.playhead import BEST, Playhead, written
from mcgui.experiments.chains.views.stage import OPENING
from mcgui.plots.charts import bands
from mcgui.plots.marks import Axis, Band, Line, Mark, Plot, Remark, Rule
from mcgui.plots.ranges import calm, decades, padded
from mcgui.plots.roles import HIGHLIGHT

T = TypeVar("T", bound=np.generic)
_MOST_POINTS, _MOST_CHAINS = 1000, 4  # of a trace; more would only be ink
_TRACE_MARGIN = 0.15  # a trace has many more points than the draws that set its axis
_LEFT_BELOW = 0.1  # of a hot chain's first values, which may be far below any peak
_MOST_SMOOTH_POINTS = 500
_LONG_RUN, _FIRST_STRETCH = 20_000, 1000  # iterations; a longer run may stop early, so its axis doubles as needed


def _horizon(now: Playhead) -> int:
    last = int(now.problem.checkpoints[-1])
    return min(last, _FIRST_STRETCH << (now.at // _FIRST_STRETCH).bit_length()) if last > _LONG_RUN else last


def against_iteration(key: str, title: str, now: Playhead, y: Axis, marks: Sequence[Mark]) -> Plot:
    """Returns a plot over the timeline, with warm-up shaded. A lone trace names the shade for the whole page."""

    def shade() -> Band:
        ends, (low, high) = np.array([0.0, now.problem.warmup]), np.outer(y.range, [1, 1])
        return Band(
            ends, low, high, role="muted", opacity=0.1, label="Warm-up", legend=key.startswith(("trace", "acceptance"))
        )

    behind = (now.memory.get(("warm-up", key), y.range, shade),) if now.problem.warmup else ()
    return Plot(key, title, Axis("iteration", (0.0, float(_horizon(now))), whole=True), y, (*behind, *marks))


def so_far(now: Playhead, rows: NDArray[T], most: int = _MOST_POINTS) -> tuple[Array, NDArray[T]]:
    """Returns the places on the timeline and the rows until now, evenly thinned, or a trace would seem to slow down."""
    places = now.problem.checkpoints
    part = np.unique(places.searchsorted(np.arange(1, now.at + 1, max(1, round(_horizon(now) / most)))))
    part = part[part <= now.row]
    return places[part].astype(float), rows[part]


def _trace_range(now: Playhead, traces: Array, rough: Array | None) -> Range:
    review, rows = now.review, min(OPENING, len(traces))

    def make() -> Range:
        span = bulk(traces[rows // 2 : rows].ravel() if rough is None else rough)
        span = padded(span, traces[:1, 0] if now.problem.target.start else [], margin=_TRACE_MARGIN)
        kept = traces[now.rows_until(now.problem.warmup) : now.rows_until(review.at if review else 0)]
        return giving_way(span, kept)

    return now.remembered("trace", (review, rows), make)


def trace_plot(key: str, now: Playhead, pilot: Array | None) -> Plot:
    """Plots the first quantity in a few chains, or the first unknown if that is only true or false."""
    target, row = now.problem.target, now.problem.plotted[0]
    if target.shown[0].is_condition:
        label, traces, rough = target.unknowns[row].label, now.run.cloud[:, 0], None if pilot is None else pilot[row]
    else:
        label, traces = target.shown[0].label, now.run.traces[:, 0]
        rough = None if pilot is None else now.memory.get("rough trace", None, lambda: target.show(pilot)[0])
    x, drawn = so_far(now, traces[:, :_MOST_CHAINS])
    marks = [
        Line(x, trace, 1.0, role=now.role, opacity=0.4, label=f"Chain {chain}", legend=False)
        for chain, trace in enumerate(drawn.T[1:], 2)
    ]
    marks.append(Line(x, drawn[:, 0], 1.0, role=HIGHLIGHT, label="Chain 1", legend=False))
    title = f"Trace of {written(label)}" + f", {now.label}" * (len(now.problem.samplers) > 1)
    low, high = _trace_range(now, traces, rough)
    for least, most in (support(unknown) for unknown in target.unknowns if unknown.label == label):
        low, high = max(low, least), min(high, most)
    return against_iteration(key, title, now, Axis(written(label), (low, high)), marks)


def _running_range(samplers: Sequence[Playhead]) -> Range:
    """Returns a range around the first interval, which later means can only widen."""
    values: list[Array] = []
    for now in samplers:
        running, reviews = now.means[0], now.run.reviews
        values += [np.array([running.exact.value])] if running.exact else []
        if reviews:
            first = running.rows(reviews[0].at) - 1
            part = slice(first, max(first, now.row) + 1)
            values += [running.low[part], running.high[part], running.value[part]]
        else:
            values.append(now.run.traces[0, 0])
    return calm(padded(*values))


def running_mean_plot(samplers: Sequence[Playhead]) -> Plot:
    """Plots each sampler's estimate of the first quantity, with its Monte Carlo interval."""
    first, label = samplers[0].means[0], written(samplers[0].problem.target.shown[0].label)
    marks: list[Mark] = [Rule(first.exact.value, label="Exact")] if first.exact else []
    for now in samplers:
        running = now.means[0]
        x, rows = so_far(now, np.arange(now.row + 1), _MOST_SMOOTH_POINTS)
        marks += bands(
            x, running.low[rows], running.high[rows], running.stated[rows], now.role, now.label, running.reason
        )
        marks.append(Line(x, running.value[rows], 1.4, role=now.role, label=now.label, legend=len(samplers) > 1))
    marks.append(Remark("starts after warm-up" * (samplers[0].at <= samplers[0].problem.warmup)))
    y = Axis(first.name, _running_range(samplers))
    return against_iteration("running", f"Running {first.name} of {label}", samplers[0], y, marks)


def best_plot(now: Playhead) -> Plot:
    """Plots the best value so far above one chain's, which wanders while it is hot."""
    own, best = now.run.heights, now.run.best[:, 0]
    opening = own[:OPENING]
    lowest = np.sort(opening)[int(_LEFT_BELOW * len(opening))]
    span = calm(padded(lowest, best[: max(OPENING, now.row + 1)], margin=0.1))
    marks = [
        Line(*so_far(now, own), 1.0, role=HIGHLIGHT, label="One chain"),
        Line(*so_far(now, best), role=BEST, label="Best so far"),
    ]
    return against_iteration("running", "The best value so far", now, Axis(now.problem.target.height_name, span), marks)


def temperature_plot(now: Playhead) -> Plot:
    places, moves = now.problem.checkpoints, now.run.moves
    rows = [0, now.row, len(moves) - 1]
    first, latest, known = (moves[row].temperature or 1.0 for row in rows)
    # It falls by a constant factor, which is a straight line here.
    last = first * (known / first) ** ((places[-1] - 1) / max(places[rows[2]] - 1, 1))
    line = Line(places[rows[:2]].astype(float), np.array([first, latest]), label="T", legend=False)
    return against_iteration("temperature", "Temperature", now, Axis("T", decades([first, last]), log=True), [line])
