"""The families of distributions, by each of their names."""

from mcgui.language.distributions.continuous import CONTINUOUS
from mcgui.language.distributions.discrete import DISCRETE
from mcgui.language.distributions.noncentral import NONCENTRAL

FAMILIES = {family.name: family for family in (*CONTINUOUS, *DISCRETE, *NONCENTRAL.values())}
FAMILY_SPELLINGS = {
    spelling: family for family in FAMILIES.values() for spelling in (family.name.lower(), *family.aliases)
}
DENSITIES = {f"d{family.r_name}": family for family in FAMILIES.values()}

# R's p and q functions. With lower.tail=FALSE, the operation's name ends in UPPER.
UPPER = "_upper"
PROBABILITIES = {f"p{family.r_name}{tail}": family for family in FAMILIES.values() for tail in ("", UPPER)}
QUANTILES = {f"q{family.r_name}{tail}": family for family in FAMILIES.values() for tail in ("", UPPER)}
R_FUNCTIONS = {**DENSITIES, **PROBABILITIES, **QUANTILES}
