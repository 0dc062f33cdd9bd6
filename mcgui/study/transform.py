"""A function of a result, such as 2/P for Buffon's π, with its interval and its exact value."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array, Mask
from mcgui.base.errors import IdleSettingError, SettingsError
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.functions import SPELLINGS
from mcgui.language.tree import Name, substitute
from mcgui.plots.cards import EXACT_HEADING, estimate_card, estimate_cell, exact_text
from mcgui.plots.charts import count_axis, running_plot
from mcgui.plots.glossary import meaning
from mcgui.plots.marks import AnyCard, Axis, Card, Cell, Entry, Line, Plot, Rule, Table, TableRow
from mcgui.plots.ranges import padded
from mcgui.reference.exact import Exact
from mcgui.settings.scope import Scope
from mcgui.statistics.diagnostics import Reason
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.summary.estimates import PROBABILITY
from mcgui.study.model import AnyCase, AnyModel

TRANSFORMED = "transformed"
_ROUNDING = 1e-15  # relative error that a transform adds to a value
# Shares of an interval at which the transform must be defined and in order. Two hug the ends, to see a turn there.
_PROBES = np.array([0, 1e-3, *np.linspace(0, 1, 17)[1:-1], 1 - 1e-3, 1])[:, None]
_AWAY, _POLE = 16.0, 4.0  # at a pole, the transform is this many times smaller so many errors from the exact value
_MOST_SHOWN = 7  # results of one case, as many as Integration has methods; all are reported
_ADDED_HEIGHT = 0.36  # of a page that has no running plot to give up
_P = re.compile(r"(?<![A-Za-z_])P(?!\w)")


def names_probability(transform: str | None) -> bool:
    """Returns whether a transform calls the result P, and so is meant for a probability if there is one."""
    return bool(_P.search(transform or ""))


@dataclass(frozen=True)
class Transform:
    formula: Formula
    label: str
    is_whole: bool = False  # the label says what it is a function of

    @staticmethod
    def read(scope: Scope, model: AnyModel) -> "Transform":
        """Returns the problem's own transform, or the setting: a function's name, or a formula in y or P."""
        typed, own = getattr(scope.settings, "transform", None) or "", model.transform
        if own and typed:
            raise IdleSettingError(f"{own.label} is transformed already. Put the whole formula there.", "transform")
        text = own.formula if own else f"{typed}(y)" if typed.lower() in SPELLINGS else typed
        values = {**model.constants, **scope.values}
        tree = scope.tree("transform", ["y", "P", *values], text)
        tree = tree if own or "P" in scope.values else substitute(tree, {"P": Name("y")})
        formula = Formula(tree, {name: value for name, value in values.items() if name != "y"})
        if not formula.names:
            raise SettingsError("Name a function, such as log, or write a formula in y, the result.", "transform")
        return Transform(formula, own.label if own else typed, bool(own))

    def title(self, name: str, case: str = "") -> str:
        """Returns what the transform of an estimate is called: 2/P(hit), or log of integral (plain)."""
        if self.is_whole:
            return self.label
        if name == PROBABILITY and names_probability(self.label):
            event = case if case.startswith("P(") else f"P({case})" if case else "P"
            return _P.sub(lambda _: event, self.label)
        return f"{self.label} of {name}" + f" ({case})" * bool(case)

    def _of(self, values: Array) -> Array:
        return self.formula({"y": values.ravel()}).reshape(values.shape)

    @np.errstate(all="ignore")
    def applied(self, running: RunningEstimate) -> RunningEstimate:
        """Returns the transformed estimate. The interval's ends go through the transform, which keeps its coverage."""
        value, along = self._of(running.value), self._of(running.low * (1 - _PROBES) + running.high * _PROBES)
        low, high = np.minimum(along[0], along[-1]), np.maximum(along[0], along[-1])
        slope = np.where(running.high > running.low, (high - low) / (running.high - running.low), 0.0)
        result = replace(
            running,
            curve=None if running.curve is None else self._of(running.curve),
            value=value,
            se=running.se * slope,
            low=low,
            high=high,
            exact=running.exact and self._exact(running.exact),
            notes=(*running.notes, f"The result is transformed by {self.label}."),
            units=None,  # the whole-path band is for a mean
        )
        is_bent = np.isfinite(running.high - running.low) & ~(_is_monotone(along) & (low <= value) & (value <= high))
        is_undefined = np.isfinite(running.value) & ~np.isfinite(value)
        return result.withholding(is_bent | is_undefined, Reason.BENT_TRANSFORM.given())

    def _exact(self, exact: Exact) -> Exact | None:
        places = exact.value + exact.error * np.array([-1, 0, 1, -_AWAY, _AWAY])
        below, middle, above, *away = self._of(places)
        if min(abs(below), abs(above)) > _POLE * max(np.abs(away)):
            return None
        error = abs(above - middle) + abs(middle - below) + _ROUNDING * abs(middle)
        return Exact(float(middle), float(error), exact.source) if math.isfinite(error) else None

    def beside(self, leading: Sequence[RunningEstimate]) -> list[RunningEstimate]:
        """Returns the transformed estimates, named so that they can stand beside the others."""
        return [replace(self.applied(running), name=f"{TRANSFORMED} {running.name}") for running in leading]

    def shown(self, case: AnyCase) -> list[RunningEstimate]:
        """Returns a case's first few transformed estimates, each with words for its own case."""
        return [
            replace(running, case=case.model.case_words(running.case))
            for running in self.beside(case.leading[:_MOST_SHOWN])
        ]

    def cards(self, shown: Sequence[RunningEstimate], at: int, own: Sequence[AnyCard]) -> list[AnyCard]:
        """Returns a case's results, led by the transformed ones: as rows if it has a table, and otherwise as cards."""
        titles = [self.title(each.name.removeprefix(f"{TRANSFORMED} "), each.case) for each in shown]
        if own and isinstance(table := own[0], Table):
            rows = [row for each in zip(titles, shown, strict=True) for row in _rows(*each, at, table.headings)]
            return [replace(table, rows=(*rows, *table.rows)), *own[1:]]
        cards = [estimate_card(running, at, title) for running, title in zip(shown, titles, strict=True)]
        is_shared = len({running.exact for running in shown}) == 1
        groups = {self.label: shown} if is_shared else {title: [one] for title, one in zip(titles, shown, strict=True)}
        for title, group in groups.items():
            if (text := exact_text(group, at)) and group[0].exact:
                cards.append(Card(f"Exact {title}", (Entry("", text),), group[0].exact.source, "ink"))
        return [*cards, *own]

    def plots(self, case: AnyCase, shown: Sequence[RunningEstimate], at: int, plots: list[Plot]) -> list[Plot]:
        """Returns a page with the transformed estimates in place of its running plot, or else below the rest."""
        axis = count_axis(case.model.unit, int(case.model.checkpoints[-1]))
        title = f"Running {self.title(case.leading[0].name)}"
        added = running_plot(shown, at, axis, self.label, title, key=TRANSFORMED)
        if len(shown) == 1:  # the title names it, and its case would name the plain result
            own = [replace(mark, legend=False) if mark.role == shown[0].role else mark for mark in added.marks]
            added = replace(added, marks=tuple(own))
        if curves := [(running.at, running.curve) for running in shown if running.curve is not None]:
            # The exact value moves along the timeline, so the axis must hold all of its course.
            exact = [Line(x.astype(float), curve, 1.2, dashed=True, label="Exact") for x, curve in curves]
            span = padded(*(curve for _, curve in curves), *(running.value for running in shown))
            marks = (*exact, *(mark for mark in added.marks if not isinstance(mark, Rule)))
            added = replace(added, y=Axis(self.label, span), marks=marks)
        if any(plot.key == "running" for plot in plots):
            return [replace(added, x=plot.x, cell=plot.cell) if plot.key == "running" else plot for plot in plots]
        kept = 1 - _ADDED_HEIGHT
        first, *others = [
            replace(plot, cell=(left, top * kept, width, height * kept))
            for plot in plots
            for left, top, width, height in [plot.cell]
        ]
        return [first, replace(added, cell=(0, kept, 1, _ADDED_HEIGHT)), *others]


def _rows(title: str, running: RunningEstimate, at: int, headings: Sequence[str]) -> list[TableRow]:
    """Returns the estimate under the first heading, with its exact value in the column for it or on a row below."""
    exact = Cell(exact_text([running], at) or "", explanation=meaning("exact"))
    others = [exact if heading == EXACT_HEADING else Cell("") for heading in headings[1:]]
    row = TableRow(title, (estimate_cell(running, at, strong=True), *others), running.role)
    return (
        [row, TableRow("exact", (exact, *others), "muted")] if exact.text and EXACT_HEADING not in headings else [row]
    )


def _is_monotone(along: Array) -> Mask:
    """Returns the columns that are finite, and that only rise or only fall, rounding aside."""
    steps, slack = np.diff(along, axis=0), 4 * _ROUNDING * np.abs(along).max(axis=0)
    is_ordered = (steps >= -slack).all(axis=0) | (steps <= slack).all(axis=0)
    return np.asarray(is_ordered & np.isfinite(along).all(axis=0))
