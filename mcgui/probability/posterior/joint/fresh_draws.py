"""Which distributions outside a “~” are surely meant as unknowns. A mistaken one would change the model unseen."""

from mcgui.base.errors import SettingsError
from mcgui.language.tree import Apply, names_in

# A spelling of each of these is also a function's, or looks like one.
_LOOKALIKES = {
    "Logistic": "For the curve, write expit(…).",
    "Exponential": "For a power of e, write exp(…).",
    "Beta": "For the beta function, write exp(betaln(a, b)).",
    "Gamma": "The gamma function takes one argument.",
    "Cauchy": "For C(n, k), write choose(n, k).",
    "StudentT": "For a product, write t*(…).",
    "F": "For a product, write F*(…).",
}
_OTHERWISE = {"Normal": "For its density or its chance, write dnorm(…) or pnorm(…)."}


def is_plain_prior(draw: Apply) -> bool:
    """Returns whether `x = draw` can only mean `x ~ draw`, as it cannot in p = Logistic(a + b x)."""
    return draw.op not in _LOOKALIKES or not names_in(draw)


def refuse_unless_noise(draw: Apply, is_in_definition: bool) -> None:
    """Refuses a draw within a formula, unless it is as in theta = mu + Normal(0, tau)."""
    if is_in_definition and draw.op not in _LOOKALIKES and not any(map(names_in, draw.args[:1])):
        return
    raise SettingsError(
        f"This reads as a draw from {draw.op}, which would be one more unknown. If that is meant, give it a line, as "
        f"in u ~ {draw.op}(…). {(_LOOKALIKES | _OTHERWISE).get(draw.op, '')}".strip()
    )
