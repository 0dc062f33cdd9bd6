"""A result as a curve against a parameter."""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.base.numbers import capital, short
from mcgui.language.writing import pretty
from mcgui.plots.charts import bands
from mcgui.plots.glossary import meaning
from mcgui.plots.marks import Axis, Card, Entry, Line, Mark, Plot, Points, Rule
from mcgui.plots.ranges import calm, padded
from mcgui.statistics.estimate import Estimate, RunningEstimate
from mcgui.study.cases import Cases
from mcgui.study.model import Outcome, Page
from mcgui.study.study import Snapshot, Study

_SWEEP_PAGE = Page(key="Sweep", label="Sweep")
_MOST_CARDS = 8  # more would crowd out the plots
_SHARE_IN_VIEW = 0.9  # of the differences, so that a few wide ones do not flatten the rest
_AXIS_STEP, _HEADROOM = 4.0, 0.1  # their axis moves by this factor, so rarely, with this share of a step to spare
_WIDEST = 1e300  # keeps that axis finite
_ABOVE, _BELOW = (0, 0, 1, 0.6), (0, 0.6, 1, 0.4)  # the sweep leads its difference


class Sweep(Study[list[Outcome]]):
    def __init__(self, cases: Cases, compare: str | None = None) -> None:
        super().__init__(cases)
        scopes = cases.scopes
        self.swept = next(parameter for parameter in cases.parameters if parameter.sweep)
        self.pages = (_SWEEP_PAGE,)
        self.compared, self.compare_label = None, ""
        if compare:
            read = [scope.formula("compare") for scope in scopes]
            self.compared = np.array([float(formula({})) for formula, _ in read])
            self.compare_label = read[0][1].text

    def snapshots(self) -> Iterator[Snapshot[list[Outcome]]]:
        latest: list[Outcome] = []
        for outcomes, checkpoints, done in self.cases.run_in_passes():
            if outcomes is not latest:
                latest = outcomes
                snapshot = Snapshot(self, [self._finished(*each) for each in enumerate(outcomes)], checkpoints, done)
            yield snapshot

    @np.errstate(all="ignore")
    def _finished(self, index: int, outcome: Outcome) -> Outcome:
        """Returns the outcome with its transform applied, and with the value that it is compared with."""
        running_estimates = outcome.leading
        if self.cases.transforms:
            running_estimates = list(map(self.cases.transforms[index].applied, running_estimates))
        running_estimates += [
            running for running in outcome.running_estimates if running.name != running_estimates[0].name
        ]
        if self.compared is not None:
            running_estimates.append(
                RunningEstimate.known("comparison", "", self.compared[index], f"This is {self.compare_label}.")
            )
        return replace(outcome, running_estimates=running_estimates)

    def estimates(self, snapshot: Snapshot[list[Outcome]], at: int) -> list[Estimate]:
        return [each for pair in enumerate(snapshot.content) for each in self.cases.labelled(*pair, at)]

    def show(
        self, snapshot: Snapshot[list[Outcome]], at: int, page: Page
    ) -> tuple[list[Plot], list[Card], list[RunningEstimate]]:
        leading = [outcome.leading for outcome in snapshot.content]
        x = np.array(self.swept.values)
        top, bottom, cards, spans, gaps = list[Mark](), list[Mark](), list[Card](), list[Array](), list[Array]()
        for start in range(0, len(leading), len(x)):
            panel, heading = leading[start : start + len(x)], self.cases.heading(start, with_sweep=False)
            exact = np.array(
                [known.value if (known := running_estimates[0].exact_at(at)) else np.nan for running_estimates in panel]
            )
            typed = None if self.compared is None else self.compared[start : start + len(x)]
            base = exact if typed is None else typed
            for case in dict.fromkeys(running.case for running_estimates in panel for running in running_estimates):
                series = [
                    next((running for running in running_estimates if running.case == case), None)
                    for running_estimates in panel
                ]
                label = capital(", ".join(filter(None, (heading, self.cases.models[0].case_words(case)))) or "estimate")
                role = len(cards) if heading else next(running.role for running in series if running)
                value, low, high, stated = _columns(series, at)
                for marks, origin in ((top, 0.0), (bottom, base)):
                    marks += bands(
                        x, low - origin, high - origin, stated == 1, role, label, partial(_reason, x, series, at)
                    )
                    marks.append(Points(x, value - origin, label=label, role=role, legend=marks is top))
                spans += [value, low[stated == 1], high[stated == 1]] if np.isnan(exact).all() else [exact]
                gaps.append(np.maximum(high - low, np.abs(value - base))[(stated == 1) | ~(stated == 1).any()])
                cards.append(_card(label, role, value - exact, stated == 1))
            top.append(Line(x, exact, 1.2, dashed=True, label="Exact", legend=bool(np.isfinite(exact).any())))
            if typed is not None:
                top.insert(0, Line(x, typed, 4.0, role="muted", opacity=0.5, label=f"Formula {self.compare_label}"))
                bottom.append(Line(x, exact - typed, 1.2, dashed=True, label="Exact", legend=False))
                spans.append(typed)
                gaps.append(np.abs(exact - typed))
                cards += _gap_card(exact - typed, heading, self.compare_label)
        name = leading[0][0].name
        name = self.cases.transforms[0].title(name) if self.cases.transforms else name
        axis = Axis(pretty(self.swept.name), padded(x, margin=0.02))
        plots = [
            Plot("sweep", f"{capital(name)} against {axis.label}", axis, Axis(name, calm(padded(*spans))), tuple(top))
        ]
        widths = np.concatenate(gaps)
        if (widths > 0).any():
            below = self._difference(axis, bottom, widths[widths > 0])
            plots = [replace(plots[0], cell=_ABOVE), below]
        elif np.isfinite(base).any():
            y = Axis("difference", padded(value - base))
            plots = [replace(plots[0], cell=_ABOVE), Plot("difference", "Difference", axis, y, tuple(bottom), _BELOW)]
        return plots, cards[:_MOST_CARDS], [running for running_estimates in leading for running in running_estimates]

    def _difference(self, x: Axis, marks: list[Mark], widths: Array) -> Plot:
        """Plots the differences, on an axis that holds most of these widths."""
        usual = min(float(np.quantile(widths, _SHARE_IN_VIEW)), _WIDEST)
        reach = _AXIS_STEP ** math.ceil(math.log(usual, _AXIS_STEP) + _HEADROOM)
        title, zero = (
            f"Difference from {self.compare_label or 'the exact value'}",
            Rule(0.0, dashed=False, role="muted"),
        )
        return Plot("difference", title, x, Axis("difference", (-reach, reach)), (zero, *marks), _BELOW)


def _columns(series: list[RunningEstimate | None], at: int) -> Array:
    """Returns value, low, high and whether the interval is stated, along the sweep."""
    columns = np.full((4, len(series)), np.nan)
    for index, running in enumerate(series):
        if running and (row := running.rows(at) - 1) >= 0:
            columns[:, index] = running.value[row], running.low[row], running.high[row], not running.diagnostic(at)
    return columns


def _reason(x: Array, series: list[RunningEstimate | None], at: int, place: float) -> str:
    """Returns why the interval is withheld at the point of the sweep that is nearest to `place`."""
    running = series[int(np.abs(x - place).argmin())]
    return running.reason(at) if running else ""


def _card(label: str, role: int, errors: Array, stated: Mask) -> Card:
    """Returns the largest error. Points that share a seed hold or miss together, so a count of them is no coverage."""
    errors = np.abs(errors[stated & np.isfinite(errors)])
    text = f"largest error {short(float(errors.max()), 2)}" if len(errors) else f"{stated.sum()} intervals"
    withheld = len(stated) - stated.sum()
    footer = f"besides {withheld} withheld" if withheld else "all points share one seed"
    return Card(label, (Entry("", text),), footer, role, explanation=meaning("largest error"))


def _gap_card(gap: Array, heading: str, formula: str) -> list[Card]:
    if np.isnan(gap).all():
        return []
    title = ", ".join(filter(None, (heading, f"Largest gap from {formula}")))
    return [Card(title, (Entry("", short(float(np.nanmax(np.abs(gap))), 2)),), "of the exact curve", "ink")]
