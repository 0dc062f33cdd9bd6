"""Checks the arguments of a call, and puts keywords in their places."""

from collections.abc import Mapping, Sequence

from mcgui.formula.errors import SettingsError
from mcgui.formula.families import DENSITIES, FAMILIES
from mcgui.formula.family import Family
from mcgui.formula.functions import FUNCTIONS, MANY, REDUCTIONS
from mcgui.formula.tree import CONDITIONS, Apply, Node, Number, apply, is_op

WITH_PARAMETERS = {**DENSITIES, "pnorm": FAMILIES["Normal"], "qnorm": FAMILIES["Normal"]}
_REWRITTEN = {"pow": "pow", "frac": "div"}


def family_call(family: Family, args: Sequence[Node], keywords: Mapping[str, Node]) -> Apply:
    signature = f"{family.name}({', '.join(family.parameters)})"
    given: dict[str, Node] = {}
    for keyword, value in keywords.items():
        name = family.keywords.get(keyword, keyword)
        if keyword in family.conversions:
            name, convert = family.conversions[keyword]
            value = convert(value)
        if name not in family.parameters:
            raise SettingsError(f"{family.name} has no “{keyword}”. Write {signature}.")
        if name in given:
            raise SettingsError(f"“{name}” is given twice. Write {signature}.")
        given[name] = value
    free = [name for name in family.parameters if name not in given]
    if len(args) > len(free):
        raise SettingsError(f"There are too many arguments. Write {signature}.")
    given.update(zip(free, args, strict=False))
    for name, default in family.parameters.items():
        if name not in given:
            if default is None:
                raise SettingsError(f"{family.name} needs its {name}. Write {signature}.")
            given[name] = Number(float(default))
    return Apply(family.name, tuple(given[name] for name in family.parameters))


def function_call(name: str, args: Sequence[Node], keywords: Mapping[str, Node]) -> Node:
    if name == "beta" or (name == "gamma" and (keywords or len(args) > 1)):
        # Read as the distribution; `as_formula` turns Beta back into the function.
        return family_call(FAMILIES[name.title()], args, keywords)
    if name in ("exp", "Exp") and keywords:
        return family_call(FAMILIES["Exponential"], args, keywords)
    if name in WITH_PARAMETERS and args:
        return Apply(name, (args[0], *family_call(WITH_PARAMETERS[name], args[1:], keywords).args))
    if name == "log" and set(keywords) == {"base"}:
        args = [*args, keywords["base"]]
    elif keywords:
        raise SettingsError(f"{name} takes no “{next(iter(keywords))}=”. Give its arguments in order.")
    if name in ("indicator", "P"):
        if not args or not all(is_op(arg, *CONDITIONS) for arg in args):
            raise SettingsError(f"This takes a condition, as in {name[0].upper()}(x < 2).")
        event = args[0] if len(args) == 1 else apply("and", *args)
        return apply("E", event) if name == "P" else event
    least, most = (1, MANY) if name in REDUCTIONS else (2, 2) if name in _REWRITTEN else _arity(name)
    if not least <= len(args) <= most:
        wanted = f"{least} argument{'s' * (least > 1)}" if least == most or most == MANY else f"{least} or {most}"
        raise SettingsError(f"{name} takes {wanted}, not {len(args)}.")
    return apply(_REWRITTEN.get(name, name), *args)


def _arity(name: str) -> tuple[int, int]:
    return (FUNCTIONS[name].least, FUNCTIONS[name].most) if name in FUNCTIONS else (1, 1)
