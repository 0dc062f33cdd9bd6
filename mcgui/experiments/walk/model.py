"""One walk and its estimates. Errors are taken across walkers, because the points of one curve are correlated."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.caching import cached_property
from mcgui.base.columns import DrawSeries
from mcgui.base.numbers import short
from mcgui.base.streams import Stream
from mcgui.experiments.walk.highlight import FOLLOW_PAGE, WALK_PAGE, moves_between, until
from mcgui.experiments.walk.rules import AVOGADRO, Brownian, Rule
from mcgui.experiments.walk.simulation import History, Simulation, frames
from mcgui.experiments.walk.step import step_in_words
from mcgui.experiments.walk.views import Views
from mcgui.plots.cards import estimate_card
from mcgui.plots.marks import Card, Entry, Plot
from mcgui.reference.exact import Exact
from mcgui.reference.variance import ReferenceVariance
from mcgui.statistics.checks import LeastVarianceEss, check_variance
from mcgui.statistics.diagnostics import Advice, Reason
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.intervals import ROUNDING, running_mean
from mcgui.statistics.moments import Moments
from mcgui.study.model import Case, Model, Page

_DIFFUSION_PAGE = Page(key="Diffusion", label="Diffusion")

_LEAST_WALKERS = 30
_ADVICE = Advice("Take more walkers.")
_DIFFUSING = 1.5  # times the steps in which a heading is forgotten, so that the slope has some length
_DEMONSTRATION = "This is a demonstration, not a measurement: the simulation was given Avogadro's number."

WalkCase = Case[History, None]
_THEORY_ROUNDING = 1e-15  # the relative error of a formula, which grows with the steps that a heading lasts


class WalkModel(Model[History, None]):
    unit = "steps"
    pages = (WALK_PAGE, _DIFFUSION_PAGE, FOLLOW_PAGE)

    def __init__(self, rule: Rule, steps: int, walkers: int, highlighted: int = 0) -> None:
        self.rule, self.walkers, self.highlighted = rule, walkers, highlighted
        self.checkpoints, self.reading = frames(steps), rule.reading

    def simulate(self, stream: Stream, detail: bool) -> Iterator[History]:
        return Simulation(self.rule, self.checkpoints, self.walkers, stream, detail, self.highlighted).run()

    def draws(self, stream: Stream, at: int, detail: bool) -> list[DrawSeries]:
        places = Simulation(self.rule, self.checkpoints, self.walkers, stream, detail).places(at) * self.rule.metres
        columns = dict(zip("xy", places, strict=False)) | {"squared displacement": np.square(places).sum(axis=0)}
        return [DrawSeries("", self.walkers, [columns])]

    def examine(self) -> None:
        return

    def _mean(self, name: str, state: History, theory: Array, sums: Array) -> RunningEstimate:
        count = np.full(len(state.at), float(self.walkers))
        moments = Moments(count, theory, np.ones(len(count)), sums.T)
        running = running_mean(name, "", state.at, moments, size=theory * self.rule.rounding / ROUNDING)
        certain = self.rule.is_certain(state.at) & (self.walkers > 1)
        running = replace(running, units=None).withholding(count < _LEAST_WALKERS, Reason.FEW_WALKERS.given())
        running = check_variance(running, moments, ReferenceVariance(), _ADVICE, LeastVarianceEss.LIGHT_TAILS)
        return running.stating(certain)

    def running_estimates(self, state: History, reference: None) -> list[RunningEstimate]:
        rule, n = self.rule, state.at.astype(float)
        theory, area = rule.msd(n), rule.metres**2
        msd = self._mean("mean squared displacement", state, theory, state.sums[:, :4])
        last = float(rule.msd(self.checkpoints[-1:].astype(float))[0]) * area
        error = last * _THEORY_ROUNDING * (10 + min(rule.forgetting, int(self.checkpoints[-1])))
        diffusion = self._diffusion(state, theory, msd)
        running_estimates = [
            replace(msd.scaled(area), exact=Exact(last, error, "from theory"), curve=theory * area),
            diffusion,
        ]
        if isinstance(rule, Brownian):
            value, low, high = (rule.einstein / column for column in (diffusion.value, diffusion.high, diffusion.low))
            number = replace(diffusion, name="Avogadro's number", value=value, low=low, high=high, role=3)
            exact = Exact(AVOGADRO, source="by definition")
            running_estimates.append(
                replace(number, se=value * diffusion.se / diffusion.value, exact=exact, notes=(_DEMONSTRATION,))
            )
        return running_estimates

    def _diffusion(self, state: History, theory: Array, msd: RunningEstimate) -> RunningEstimate:
        rule, name = self.rule, "diffusion coefficient"
        running = replace(msd, name=name)
        note = f"D is defined by MSD = {2 * rule.dimensions}Dt" + (
            ", in m²/s." if isinstance(rule, Brownian) else ", in steps."
        )
        if rule.forgetting:
            running = self._mean(name, state, theory - rule.msd(np.array(float(rule.forgetting))), state.sums[:, 4:])
            note += f" It is the slope from step {rule.forgetting:,} on, when the first heading is forgotten."
        elapsed = np.where(state.at >= _DIFFUSING * rule.forgetting, state.at - rule.forgetting, np.nan)
        unit = rule.metres**2 / rule.seconds
        running = running.scaled(unit / (2 * rule.dimensions * elapsed) if rule.diffusion else np.nan)
        if not rule.diffusion:
            return replace(running, role=2, minor=True).withholding(True, Reason.DRIFT.given())
        early = Reason.NOT_DIFFUSING.given(steps=f"{_DIFFUSING * rule.forgetting:,.0f}")
        running = running.withholding(np.isnan(elapsed), early)
        exact = Exact(
            rule.diffusion * unit, _THEORY_ROUNDING * (1 + rule.forgetting) * rule.diffusion * unit, "from theory"
        )
        return replace(running, role=2, exact=exact, notes=(note,))

    @cached_property
    def _views(self) -> Views:
        return Views(self.rule, self.checkpoints, self.walkers, self.highlighted)

    def plots(self, case: WalkCase, at: int, page: Page) -> list[Plot]:
        if page == _DIFFUSION_PAGE:
            return self._views.diffusion(case.state, case.running_estimates[0], case.running_estimates[1], at)
        return self._views.walk(case.state, case.running_estimates[0], at, is_following=page == FOLLOW_PAGE)

    def narration(self, case: WalkCase, at: int) -> str:
        path = until(case.state.path, at)
        path, walker = path[-3:], f"walker {self.highlighted + 1:,}"
        places, since = path[:, 1:] * self.rule.drawn_length, path[-2, 0]
        if since < at - 1:
            return f"Steps {since + 1:,.0f} to {at:,}: {walker} {moves_between(*places[-2:].tolist())}."
        return f"Step {at:,}: {walker} {step_in_words(self.rule, places[path[:, 0] >= at - 2].tolist())}."

    def cards(self, case: WalkCase, at: int, page: Page) -> list[Card]:
        msd, diffusion, *number = case.running_estimates
        units = (" (m²)", " (m²/s)") if number else ("", "")
        measured = int(msd.at[msd.rows(at) - 1])  # a large crowd is measured at only some frames
        cards = [estimate_card(msd, at, f"Mean r²{units[0]}", f", at step {measured:,}" * (measured != at))]
        if exact := msd.exact_at(at):
            cards.append(Card("Exact r²", (Entry("", short(exact.value, 6)),), "from theory", "ink"))
        if self.rule.diffusion and (page == _DIFFUSION_PAGE or not number):
            remark = f", exact {short(diffusion.exact.value, 4)}" if diffusion.exact else ""
            cards.append(estimate_card(diffusion, at, f"D = r²/{2 * self.rule.dimensions}t{units[1]}", remark))
        return cards[-1 if page == _DIFFUSION_PAGE and number else 0 :] + [
            estimate_card(each, at, each.name, ", a demonstration") for each in number
        ]
