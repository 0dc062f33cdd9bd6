"""The noncentral families, which R's `ncp` argument selects."""

import math

import numpy as np

from mcgui.base.special_functions import scipy_distribution
from mcgui.language.distributions.family import Family, Rule, half_line

# SciPy's densities overflow internally this far out, where they are zero for every purpose.
_FARTHEST = 1e60


def _noncentral(name: str, scipy_name: str, degrees: tuple[str, ...], sample: Rule, signed: bool = False) -> Family:
    log_density = scipy_distribution(scipy_name, "logpdf")
    return Family(
        name,
        dict.fromkeys((*degrees, "ncp")),
        lambda x, *parameters: np.where(
            np.abs(x) > _FARTHEST, -math.inf, log_density(np.clip(x, -_FARTHEST, _FARTHEST), *parameters)
        ),
        scipy_distribution(scipy_name, "ppf"),
        lambda *parameters: (scipy_name, *parameters),
        sample,
        support=(lambda *_: (-math.inf, math.inf)) if signed else half_line,
        centre=lambda *parameters: parameters[-1] + (not signed),
        positive=degrees,
        condition=None if signed else (lambda *parameters: parameters[-1] >= 0, "ncp ≥ 0"),
        r_name=scipy_name,
    )


# By the name of the central family.
NONCENTRAL = {
    "StudentT": _noncentral(
        "NoncentralT",
        "nct",
        ("df",),
        lambda rng, n, df, ncp: (rng.standard_normal(n) + ncp) / np.sqrt(rng.chisquare(df, n) / df),
        signed=True,
    ),
    "ChiSquared": _noncentral(
        "NoncentralChiSquared", "ncx2", ("df",), lambda rng, n, df, ncp: rng.noncentral_chisquare(df, ncp, n)
    ),
    "F": _noncentral(
        "NoncentralF", "ncf", ("df1", "df2"), lambda rng, count, m, n, ncp: rng.noncentral_f(m, n, ncp, count)
    ),
}
