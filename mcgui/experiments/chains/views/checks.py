"""The Checks page: how well the chains mix, and where they fail."""

from collections.abc import Callable, Sequence

import numpy as np

from mcgui.base.arrays import Array
from mcgui.experiments.chains.views.playhead import Playhead, thinned, written
from mcgui.experiments.chains.views.stage import Stage
from mcgui.experiments.chains.views.traces import against_iteration, so_far
from mcgui.plots.charts import apart, balanced
from mcgui.plots.marks import Axis, Band, Line, Mark, Plot, Points, Rule
from mcgui.plots.roles import HIGHLIGHT, series_role

_MOST_CURVES, _MOST_RANKED = 4, 4  # quantities, and chains
_MOST_RANK_PLOTS = 3
_RANK_BINS, _EVEN_HEIGHT = 12, 0.4  # the second is of the gap between chains
_MOST_DOTS = 1500
_LEAST_LAGS, _FADED = 10, 0.03  # the axis ends at twice the lag where every curve has fallen to this


def _autocorrelation(samplers: Sequence[Playhead]) -> Plot:
    """Plots the first few quantities, or with several samplers, the first quantity of each."""
    shown, marks, last = samplers[0].problem.target.shown, list[Mark]([Rule(0.0, role="muted")]), 1.0
    for now in samplers:
        if not (review := now.review) or not review.autocorrelation.size:
            continue
        is_alone = len(samplers) == 1
        for index, curve in enumerate(review.autocorrelation[: min(len(shown), _MOST_CURVES) if is_alone else 1]):
            lags = np.arange(len(curve), dtype=float) * review.stride
            label, role = (written(shown[index].label), series_role(index)) if is_alone else (now.label, now.role)
            marks.append(Line(lags, curve, 1.4, shaped=True, role=role, label=label))
            faded = int(np.append(curve < _FADED, True).argmax())
            last = max(last, lags[min(max(2 << faded.bit_length(), _LEAST_LAGS), len(lags) - 1)])
    title = "Autocorrelation" if len(samplers) == 1 else f"Autocorrelation of {written(shown[0].label)}"
    return Plot("autocorrelation", title, Axis("lag", (0.0, last), whole=True), Axis("", (-0.4, 1.05)), tuple(marks))


def _rank_shares(draws: Array) -> Array:
    """Returns for each of the first chains the share of its draws in each part of all the draws' ranks."""
    everyone, own = np.sort(thinned(draws), axis=None), draws[:, :_MOST_RANKED].T
    below, through = everyone.searchsorted(own), everyone.searchsorted(own, "right")
    ranks = (below + (through - below) * np.random.default_rng(0).random(own.shape)) / len(everyone)  # ties at random
    return np.asarray(np.array([np.histogram(each, _RANK_BINS, (0, 1))[0] for each in ranks]) / own.shape[1])


def _ranks(now: Playhead, index: int) -> Plot:
    """Plots a histogram of ranks for each chain. One chain is cut in four, and its parts stand in for chains."""
    draws, part = now.draws[:, index], "chain"
    if draws.shape[1] == 1:
        draws, part = draws[: len(draws) // _MOST_RANKED * _MOST_RANKED].reshape(_MOST_RANKED, -1).T, "quarter"
    count, x = min(draws.shape[1], _MOST_RANKED), np.linspace(0, 1, _RANK_BINS + 1).repeat(2)[1:-1]
    bases, marks = np.arange(count) + 1 - _EVEN_HEIGHT, list[Mark]()
    if len(draws):
        heights = _rank_shares(draws) * _RANK_BINS * _EVEN_HEIGHT
        heights /= (shrink := max(1.0, heights.max() / 0.95))
        for chain, (base, each) in enumerate(zip(bases, heights, strict=True)):
            role, label = now.role if chain else HIGHLIGHT, f"{part.capitalize()} {chain + 1}"
            marks.append(
                Band(x, 0 * x + base, base + each.repeat(2), role=role, opacity=0.55, label=label, legend=False)
            )
        even = apart(np.array([0.0, 1.0]), bases[:, None] + _EVEN_HEIGHT / shrink)
        marks.append(Line(*even, 1.0, dashed=True, label="If well mixed"))
    title = f"Ranks of {written(now.problem.target.shown[index].label)}" + f", {now.label}" * (
        len(now.problem.samplers) > 1
    )
    y = Axis(part, (bases[0], bases[-1] + 1), whole=True)
    return Plot(f"ranks {now.index + 1} {index + 1}", title, Axis("rank among all draws", (0.0, 1.0)), y, tuple(marks))


def _divergences(now: Playhead, stage: Stage) -> Plot:
    draws = now.cloud_since(now.problem.warmup)
    draws = draws[:, :: draws.shape[1] // _MOST_DOTS | 1]
    divergent, count = now.run.divergent[now.run.divergent[:, 0] <= now.at, 1:].T, int(now.run.divergences[now.row])
    marks = (
        *stage.marks,
        Points(*stage.places(draws), 3.0, "dot", role=now.role, opacity=0.3, label="Draws"),
        Points(*stage.places(divergent), 7.0, "cross", role="bad", label="Divergent"),
    )
    return Plot("divergences", f"{count:,} divergence{'s' * (count != 1)}", stage.x, stage.y, marks)


def _acceptance(samplers: Sequence[Playhead]) -> Plot:
    marks = [
        Line(*so_far(now, now.run.acceptance), 1.0, role=now.role, label=now.label, legend=len(samplers) > 1)
        for now in samplers
    ]
    return against_iteration("acceptance", "Acceptance rate", samplers[0], Axis("", (0.0, 1.04)), marks)


def checks_page(samplers: Sequence[Playhead], stage_of: Callable[[Playhead], Stage]) -> list[Plot]:
    first, shown = samplers[0], len(samplers[0].problem.target.shown)
    hamiltonian = [now for now in samplers if now.run.sampler == "hmc"]

    def make() -> list[Plot]:
        ranked = [(first, index) for index in range(shown)] if len(samplers) == 1 else [(now, 0) for now in samplers]
        room = _MOST_RANK_PLOTS if len(samplers) > 1 else 2 - len(hamiltonian)
        return [
            _autocorrelation(samplers),
            *(_ranks(now, index) for now, index in ranked[:room]),
            *(_divergences(now, stage_of(now)) for now in hamiltonian),
        ]

    slow = first.remembered("checks", first.progress, make)
    return balanced([slow[0], _acceptance(samplers), *slow[1:]])
