"""Where the draws come from, and the log weight of each."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mcgui.base.arrays import Array
from mcgui.base.errors import IdleSettingError, SettingsError, naming
from mcgui.base.streams import uniforms
from mcgui.experiments.bayes.posterior import Posterior
from mcgui.language.evaluation.log_scaled import LogScaled
from mcgui.language.reading.distribution import Term
from mcgui.language.syntax.notation import normalise, split_outside_brackets
from mcgui.language.tree import Number, apply
from mcgui.probability.distribution import Distribution, Law
from mcgui.reference.quadrature.line import QuadratureResult
from mcgui.settings.scope import Scope

_MOST = 6
_LEAST_SHARE = 1e-3  # an effective sample size of 100, at the default number of draws
_ROUGH_AREA = 0.01  # a relative error that will do for a proposal, whose weights make up for it
_CAUCHY_SHARE = 0.1  # of a fitted proposal, to keep its weights bounded in the tails
_BULK_POINTS = 64  # quantiles of the posterior, enough for a rough mean weight


@dataclass(frozen=True)
class Proposal:
    label: str
    sample: Callable[[np.random.Generator, int], Array]
    log_pdf: Callable[[Array], Array]
    log_weight: Callable[[Array], Array]
    breakpoints: tuple[float, ...] = ()


class Staircase:
    """A density that is flat between the nodes of a quadrature rule. The weights make up for the steps exactly."""

    def __init__(self, area: QuadratureResult) -> None:
        self.knots, first = np.unique(area.x, return_index=True)
        weights = np.add.reduceat(area.weights, first)
        mass = weights[:-1] + weights[1:]
        mass[[0, -1]] += weights[[0, -1]]
        self.cumulative = np.append(0, mass.cumsum()) / mass.sum()
        self.log_heights = np.log(np.diff(self.cumulative)) - np.log(np.diff(self.knots))

    def sample(self, rng: np.random.Generator, n: int) -> Array:
        return np.asarray(np.interp(uniforms(rng, n), self.cumulative, self.knots))

    def log_pdf(self, x: Array) -> Array:
        return np.asarray(self.log_heights.take(np.searchsorted(self.knots, x, side="right") - 1, mode="clip"))


def _weighted(label: str, law: Law, posterior: Posterior) -> Proposal:
    breakpoints = tuple(map(float, law.breakpoints())) if isinstance(law, Distribution) else ()
    return Proposal(
        label, law.sample, law.log_pdf, lambda t: posterior.log_joint(t, drawn=True) - law.log_pdf(t), breakpoints
    )


def _prior(posterior: Posterior) -> Proposal:
    if law := posterior.whole_law:
        return Proposal("prior", law.sample, law.log_pdf, posterior.likelihood.at_draws)
    if isinstance(posterior.prior_source, Distribution) and posterior.prior.discrete:
        return _weighted("prior", posterior.prior_source, posterior)
    if posterior.log_prior_mass is None:
        raise IdleSettingError("The prior has no finite integral, so it cannot be drawn from. Use fitted instead.")
    return replace(_weighted("prior", Staircase(posterior.prior.area), posterior), log_pdf=posterior.log_prior)


def _likelihood(posterior: Posterior) -> Proposal:
    likelihood, name = posterior.likelihood, posterior.name
    law = likelihood.source
    if not isinstance(law, Distribution) or law.discrete or posterior.prior.discrete or not law.is_located_by(name):
        raise IdleSettingError(
            f"The likelihood can be drawn from only when {name} is its location, as in Normal({name}, 1). "
            "Use prior, fitted or a distribution."
        )
    if len(likelihood.sample) == 1:
        x, origin = float(likelihood.sample[0]), {name: np.float64(0), "x": likelihood.sample[0]}
        return Proposal("likelihood", lambda rng, n: x - law.sample(rng, n, origin), likelihood, posterior.log_prior)
    alone = replace(
        posterior.density, curve=lambda theta: LogScaled.from_log(likelihood.remembered(theta))
    ).with_breakpoints()
    if not (alone.area.is_within(_ROUGH_AREA) and alone.area.mass):
        raise IdleSettingError("The likelihood has no finite integral, so it cannot be drawn from. Use fitted instead.")
    proposal = _weighted("likelihood", Staircase(alone.area), posterior)
    return replace(proposal, log_pdf=lambda theta: likelihood.remembered(theta) - alone.area.log)


def _fitted(posterior: Posterior) -> Proposal:
    """Returns Student's t on the posterior's bulk, with a little Cauchy to keep the weights bounded in the tails."""
    if posterior.prior.discrete:
        raise IdleSettingError("A fitted proposal is continuous, and this prior is of counts. Use prior instead.")
    low, middle, high = map(float, posterior.density.area.quantile([0.16, 0.5, 0.84]))
    centre, width = Number(middle), Number((high - low) / 2 or 1.0)
    terms = (
        Term(apply("StudentT", Number(5.0), centre, width), Number(1 - _CAUCHY_SHARE)),
        Term(apply("Cauchy", centre, width), Number(_CAUCHY_SHARE)),
    )
    return _weighted("fitted", Distribution(terms), posterior)


_NAMED = {"prior": _prior, "likelihood": _likelihood, "fitted": _fitted}


def _typed(text: str, scope: Scope, posterior: Posterior) -> Proposal:
    law, _ = scope.distribution("proposal", text)
    if law.discrete != posterior.prior.discrete:
        raise SettingsError(
            f"The prior is {'of counts' if posterior.prior.discrete else 'continuous'}, so {text} must be too."
        )
    proposal = _weighted(text, law, posterior)
    if stretch := posterior.density.unreached_by(law.log_pdf, proposal.breakpoints):
        raise SettingsError(f"{text} never draws {stretch.values}, where the posterior is not zero. Widen it.")
    return proposal


def _useful_share(proposal: Proposal, posterior: Posterior) -> float:
    """Returns roughly the effective sample size for each draw: one over the mean weight in the posterior's bulk."""
    area = posterior.density.area
    theta = area.quantile((np.arange(_BULK_POINTS) + 0.5) / _BULK_POINTS)
    return float(1 / np.exp(posterior.log_joint(theta) - area.log - proposal.log_pdf(theta)).mean())


def read_proposals(typed: str | None, scope: Scope, posterior: Posterior) -> list[Proposal]:
    """Returns the typed proposals, or else `prior` and `likelihood` where they apply, after `fitted` if need be."""
    with naming("proposal"):
        if typed:
            parts = list(dict.fromkeys(split_outside_brackets(normalise(typed), ";,\n")))
            if not 0 < len(parts) <= _MOST:
                raise SettingsError(f"Give from 1 to {_MOST} proposals, split by ;.")
            return [_NAMED[p.lower()](posterior) if p.lower() in _NAMED else _typed(p, scope, posterior) for p in parts]
        proposals = []
        for make in (_prior, _likelihood):
            try:
                proposals.append(make(posterior))
            except IdleSettingError:
                continue
        if posterior.prior.discrete or any(_useful_share(each, posterior) > _LEAST_SHARE for each in proposals):
            return proposals or [_fitted(posterior)]
        return [_fitted(posterior), *proposals]
