"""Accept–reject sampling."""

from dataclasses import dataclass
from typing import Any

from mcgui.settings.fields import setting, with_own_domain
from mcgui.settings.kinds import Count, Quantity, Text
from mcgui.settings.scope import Scope
from mcgui.settings.variants import Comparable
from mcgui.study.model import AnyModel
from mcgui.study.settings import MonteCarloSettings


@dataclass(frozen=True, kw_only=True, repr=False)
class AcceptReject(MonteCarloSettings):
    """Draws from `target` by keeping those draws of `candidate` that fall under it."""

    experiment = "accept-reject"
    title = "Accept–reject"

    target: str = setting(
        Comparable(takes_range=True),
        "Target",
        "A formula, normalised or not, or a distribution.",
        "exp(-(a - x)^2/2)/(1 + x^2)",
    )
    over: str = setting(Text(), "Over", "The target's variable and its range.", "x in (-inf, inf)")
    candidate: str = setting(
        Comparable(), "Candidate", "The distribution that proposes. A; B compares two.", "Cauchy(0, 1)"
    )
    bound: float | str = setting(
        Quantity("auto", least=1e-300), "Bound M", "auto finds the least M with target ≤ M × candidate.", "auto"
    )
    draws: int = setting(Count(), "Accepted draws", "The run ends when this many are accepted.", 10_000)

    def complete(self, given: dict[str, Any]) -> dict[str, Any]:
        given = with_own_domain(super().complete(given), "target")
        if str(given.get("bound")).lower() in ("auto", ""):
            given["bound"] = "auto"
        return ({} if "target" in given else {"parameters": "a = 0, 2, 4"}) | given

    def build(self, scope: Scope) -> AnyModel:
        from mcgui.experiments.accept_reject.model import AcceptRejectModel

        typed = None if self.bound == "auto" else scope.number("bound")
        return AcceptRejectModel(scope, typed, self.draws, self.has_path_band)
