"""The families of distributions, by each of their names."""

from mcgui.formula.continuous import CONTINUOUS
from mcgui.formula.discrete import DISCRETE

FAMILIES = {family.name: family for family in (*CONTINUOUS, *DISCRETE)}
FAMILY_SPELLINGS = {
    spelling: family for family in FAMILIES.values() for spelling in (family.name.lower(), *family.aliases)
}
DENSITIES = {f"d{family.r_name}": family for family in FAMILIES.values()}
