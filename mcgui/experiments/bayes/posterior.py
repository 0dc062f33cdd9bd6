"""Prior × likelihood, checked, with what quadrature knows of it."""

import math
import re
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.caching import cached_property
from mcgui.base.errors import SettingsError, naming
from mcgui.base.numbers import short
from mcgui.experiments.bayes.likelihood import Likelihood, over_sample, unknown_of
from mcgui.experiments.bayes.rounding import posterior_rounding
from mcgui.language.evaluation.formula import Formula
from mcgui.language.evaluation.log_scaled import LogScaled
from mcgui.language.tree import Name, substitute
from mcgui.language.writing import ProblemStatement, latex_name, write, write_range
from mcgui.probability.distribution import Distribution
from mcgui.probability.region import single_span
from mcgui.reference.breakpoints import distinct, find_breakpoints
from mcgui.reference.density import Density, towards
from mcgui.reference.quadrature.line import SURE_ENOUGH
from mcgui.reference.variance import Defect
from mcgui.settings.scope import Scope
from mcgui.settings.tables.sample import read_sample
from mcgui.statistics.diagnostics import Advice, diagnosis

# A condensed likelihood must match the whole one at probes around the breakpoints and the ends, and between them.
_PROBED_BREAKPOINTS = 6
_PROBE_STEPS = (0.01, 0.13, 0.7, 3.1, 40)  # in standard deviations of the sample, from very near to far out
_EVEN_PROBES = 24
_SAMPLE_COST = 4  # the work for each observation of a sample, where a lone observation counts as 1


@dataclass(frozen=True)
class TypedProblem:
    """The settings whose text the posterior must look at, besides having the scope read them."""

    x: float | str | None
    likelihood: str
    over: str | None
    quantity: str


def _unknown(scope: Scope, typed: TypedProblem) -> str:
    """Returns the likelihood's unknown. One that does not name its own takes that of an alternative."""
    others = [each.text for variant in scope.whole.variants() for each in variant if each.setting == "likelihood"]
    own = unknown_of(typed.likelihood, scope.values)
    if own != "theta" or re.search("theta|θ", typed.likelihood):
        return own
    return next((name for text in others if (name := unknown_of(text, scope.values)) != own), own)


class Posterior:
    def __init__(self, scope: Scope, typed: TypedProblem) -> None:
        name, low, high = _unknown(scope, typed), -math.inf, math.inf
        if typed.over:
            with naming("over"):
                name, low, high = single_span(scope.domain("over", name), scope.values)
        if name == "x" or name in scope.values:
            other = "the observation" if name == "x" else "a parameter"
            raise SettingsError(
                f"{name} is both the unknown and {other}. Rename one.", "over" if name == "x" else "parameters"
            )
        self.name = name
        self.prior_source, prior_reading = scope.density("prior", [name])
        if isinstance(self.prior_source, Distribution) and self.prior_source.names:
            raise SettingsError(f"A prior distribution cannot use {name}, which it describes.", "prior")
        with naming("prior"):
            self.prior = Density.of(self.prior_source, name, low, high).with_breakpoints()
        self.prior.refuse_unless_density("prior", "prior")
        self.whole_law = self.prior_source if isinstance(self.prior_source, Distribution) and not typed.over else None
        sample = _observations(typed.x, scope)
        source, likelihood_reading = scope.density("likelihood", [name, "x"], lambda tree: over_sample(tree, sample))
        is_compared = any(each.setting == "likelihood" for each in scope.variant)
        if name not in source.names and not (is_compared and (isinstance(source, Distribution) or "x" in source.names)):
            raise SettingsError(
                f"This does not depend on {name}. Use it, as in Normal({name}, 1). For a Bayes factor against one "
                f"value, give both, as in Normal({name}, 1); Normal(0, 1).",
                "likelihood",
            )
        self.likelihood = Likelihood(source, name, sample)
        wanted = re.sub(r"\|\s*(?:x|X|data)\s*(?=[)\]]$)", "", typed.quantity)  # as in P(θ > 0 | x)
        tree = substitute(scope.averaged("quantity", [name, "theta"], wanted)[0], {"theta": Name(name)})
        self.quantity, self.quantity_reading = Formula(tree, scope.values), write(tree)
        self.reading = self._reading(prior_reading, likelihood_reading)
        self.density = self._checked_density()
        self.rounding = self._rounding(self.density)

    @cached_property
    def log_prior_mass(self) -> float | None:
        """Returns the log of the prior's integral, or None for an improper prior."""
        if self.whole_law:
            return 0.0
        return self.prior.area.log if self.prior.area.is_within(SURE_ENOUGH) and self.prior.area.mass else None

    def log_prior(self, theta: Array) -> Array:
        source = self.prior_source
        log = source.log_pdf(theta) if isinstance(source, Distribution) else source.log({self.name: theta})
        if self.whole_law:
            return log
        return np.where(
            (theta >= self.prior.low) & (theta <= self.prior.high), log - (self.log_prior_mass or 0), -np.inf
        )

    def log_joint(self, theta: Array, drawn: bool = False) -> Array:
        prior = self.log_prior(theta)
        joint = prior + (self.likelihood.at_draws(theta) if drawn else self.likelihood.remembered(theta))
        # Where the prior rules a value out, the likelihood need not be defined.
        return np.where(prior == -np.inf, prior, joint) if math.isnan(joint.sum()) else joint

    def _rounding(self, joint: Density) -> Defect | None:
        return posterior_rounding(self.prior, self.prior_source, self.likelihood, joint, self.quantity)

    def _refuse_if_rounding(self, joint: Density) -> None:
        """Gives the true reason where rounding alone may have made the posterior negative or zero."""
        if rounding := self._rounding(joint):
            raise SettingsError(diagnosis(rounding, Advice()).sentence, "likelihood")

    def _checked_density(self) -> Density:
        prior, likelihood = self.prior, self.likelihood
        breakpoints = np.concatenate([prior.breakpoints, likelihood.breakpoints(prior.low, prior.high)])
        breakpoints = distinct(
            find_breakpoints([self.quantity.tree], self.name, prior.low, prior.high, breakpoints), prior.low, prior.high
        )
        around = np.append(
            breakpoints[:_PROBED_BREAKPOINTS], [end for end in (prior.low, prior.high, 0.0) if math.isfinite(end)]
        )
        steps = (np.std(likelihood.sample) or 1.0) * np.array(_PROBE_STEPS)
        nearby = np.add.outer(around, np.append(-steps, steps))
        probes = np.append(nearby, np.linspace(around.min(), around.max(), _EVEN_PROBES))
        if not prior.discrete:
            likelihood.condense(np.unique(probes[(probes > prior.low) & (probes < prior.high)]))
        cost = len(likelihood.points) * (1 if len(likelihood.sample) == 1 else _SAMPLE_COST)
        density = replace(
            prior, curve=lambda theta: LogScaled.from_log(self.log_joint(theta)), breakpoints=breakpoints, cost=cost
        )
        if stretch := density.stretch_where(lambda theta: np.isnan(self.log_joint(theta))):
            self._refuse_if_rounding(density)
            raise SettingsError(
                f"This is undefined or negative {stretch.where}, which the prior allows. Choose a prior that stays "
                "where the likelihood is defined.",
                "likelihood",
            )
        density = density.with_breakpoints()
        if density.area.diverges_at is not None:
            where = towards(self.name, density.area.diverges_at)
            raise SettingsError(f"Prior × likelihood has no finite integral {where}. Use a proper prior.", "prior")
        if not density.area.value > 0:
            self._refuse_if_rounding(density)
            seen = short(likelihood.sample[0]) if len(likelihood.sample) == 1 else "this sample"
            raise SettingsError(f"The model gives {seen} no probability, whatever {self.name} is. Check both.", "x")
        if stretch := density.stretch_where(
            lambda t: np.isnan(self.quantity({self.name: t})) & (self.log_joint(t) > -np.inf)
        ):
            raise SettingsError(f"This is undefined {stretch.where}, where the posterior is not zero.", "quantity")
        return density

    def quantiles(self, shares: list[float]) -> Array:
        """Returns quantiles of the quantity under the posterior."""
        area = self.density.area
        alive = area.weights > 0
        values, weights = self.quantity({self.name: area.x[alive]}), area.weights[alive]
        order = np.argsort(values, kind="stable")
        values, weights = values[order], weights[order] / weights.sum()
        if self.density.discrete:
            return np.asarray(values[np.searchsorted(weights.cumsum(), shares)])
        return np.asarray(np.interp(shares, weights.cumsum() - weights / 2, values))

    def _reading(self, prior: ProblemStatement, likelihood: ProblemStatement) -> ProblemStatement:
        name, symbol, many = self.name, latex_name(self.name), len(self.likelihood.sample) > 1
        if isinstance(self.prior_source, Distribution):
            first = ProblemStatement(f"{name} ~ {prior.text}", rf"{symbol} \sim {prior.latex}")
        else:
            first = ProblemStatement(f"prior proportional to {prior.text}", rf"\pi({symbol}) \propto {prior.latex}")
        if not self.whole_law and (math.isfinite(self.prior.low) or math.isfinite(self.prior.high)):
            ends = write_range(self.prior.low, self.prior.high)
            first = ProblemStatement(f"{first.text} on {ends.text}", rf"{first.latex}\;\mathrm{{on}}\;{ends.latex}")
        data = f"x_1,\\ldots,x_{{{len(self.likelihood.sample)}}}" if many else "x"
        if isinstance(self.likelihood.source, Distribution):
            second = ProblemStatement(f"x ~ {likelihood.text}", rf"{data} \sim {likelihood.latex}")
        else:
            second = ProblemStatement(f"likelihood {likelihood.text}", rf"f(x \mid {symbol}) = {likelihood.latex}")
        return ProblemStatement(
            f"posterior mean of {self.quantity_reading.text}, with {first.text} and {second.text}",
            rf"\delta(x) = \mathrm{{E}}\left[{self.quantity_reading.latex} \mid x\right],\quad "
            rf"{first.latex},\quad {second.latex}",
        )


def _observations(typed: float | str | None, scope: Scope) -> Array:
    if typed is None:
        return np.zeros(1)
    with naming("x"):
        sample = read_sample(typed) if isinstance(typed, str) else None
    return np.array(sample or [scope.number("x")])
