"""Distributions side by side: their draws, tails, running means and sample means."""

from dataclasses import dataclass

from mcgui.settings.fields import setting
from mcgui.settings.kinds import Count, Text
from mcgui.settings.scope import Scope
from mcgui.study.model import AnyModel
from mcgui.study.settings import MonteCarloSettings


@dataclass(frozen=True, kw_only=True, repr=False)
class Distributions(MonteCarloSettings):
    """Draws from each distribution, and estimates its mean, its sd and its quantiles."""

    experiment = "distributions"
    title = "Distributions"

    distributions: str = setting(
        Text(),
        "Distributions",
        "One or more, split by ;. A model works too: -log(U), U ~ U(0, 1).",
        "Normal(0, 1); Cauchy(0, 1)",
    )
    draws: int = setting(Count(), "Draws", "Draws from each.", 10_000)
    sample_size: int = setting(Count(most=10**6), "Sample size", "Draws in each sample mean.", 20, captioned=True)

    def build(self, scope: Scope) -> AnyModel:
        from mcgui.experiments.distributions.model import DistributionsModel

        return DistributionsModel(scope, self.distributions, self.draws, self.sample_size, self.has_path_band)
