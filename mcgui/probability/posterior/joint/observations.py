"""Refuses data that their likelihood could never give, and parameters that it could never have."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mcgui.base.arrays import Mask
from mcgui.base.errors import SettingsError
from mcgui.base.numbers import short
from mcgui.language.distributions.families import FAMILIES
from mcgui.language.evaluation.functions import OPERATORS
from mcgui.language.tree import Apply, Name
from mcgui.probability.posterior.joint.joint import Joint
from mcgui.probability.posterior.joint.laws import Law
from mcgui.probability.program.draws import Bound
from mcgui.probability.program.tape import Value

# At an end of their support, the density of these is zero or infinite.
_OPEN = ("LogNormal", "InverseGamma", "Gamma", "Beta", "Weibull", "ChiSquared", "F", "Rayleigh")
_WHOLE_PARAMETERS = {"Binomial": 1, "DiscreteUniform": 2, "Hypergeometric": 3}  # so many, from the first
_WORDS = {">": "above", ">=": "of at least", "<": "below", "<=": "of at most"}


def refuse_impossible_data(joint: Joint, name: str, data: Value, law: Law, limits: Sequence[Bound]) -> None:
    """Refuses the first row that breaks a limit whatever the unknowns are. The first two limits are the law's ends."""
    values = joint.tape.numbers(data)
    family = law.terms[0].call.op if len(law.terms) == 1 else "its distribution"

    def refuse(is_wrong: Mask, reason: str) -> None:
        if is_wrong.any():
            row = int(is_wrong.argmax())
            where = f" in row {row + 1:,}" * data.shape.is_vector
            raise SettingsError(f"{name} is {short(values[row])}{where}, but {reason}. Change the data or this line.")

    refuse(~np.isfinite(values), "an observation must be a finite number")
    if law.is_discrete:
        refuse(values != np.floor(values), f"{family} gives only whole numbers")
    for at, (op, limit) in enumerate(limits):
        op = op[0] if at < 2 and family in _OPEN else op
        loosest = np.broadcast_to(np.ravel(joint.interval(limit)["<" in op]), values.shape)
        is_wrong = OPERATORS[op].call(values, loosest) == 0
        source = family if at < 2 else "its truncation"
        refuse(is_wrong, f"{source} gives only values {_WORDS[op]} {short(loosest[is_wrong.argmax()])}")


def refuse_impossible_parameters(joint: Joint, call: Apply) -> None:
    family = FAMILIES[call.op]
    for at, (name, arg) in enumerate(zip(family.parameters, call.args, strict=True)):
        if not isinstance(arg, Name):
            continue
        is_whole = at < _WHOLE_PARAMETERS.get(call.op, 0)
        if is_whole and (unknown := joint.variables.get(arg.name)) and not unknown.law.is_discrete:
            raise SettingsError(
                f"{call.op}'s {name} is a whole number, so {unknown.name} needs a prior for counts, such as Poisson."
            )
        if (values := joint.tape.constants.get(arg.name)) is not None:
            is_wrong = ~np.isfinite(values) | (is_whole & (values != np.floor(values)))
            if (is_wrong := is_wrong | ((name in family.positive) & (values <= 0))).any():
                row = int(is_wrong.argmax())
                raise SettingsError(
                    f"{call.op}'s {name} is {short(values[row, 0])} in row {row + 1:,}, and it needs "
                    f"{family.requirement or 'finite values'}. Change the data or this line."
                )
