"""Checks the arguments of a call, and puts keywords in their places."""

from collections.abc import Mapping, Sequence

from mcgui.base.errors import SettingsError
from mcgui.base.numbers import spell
from mcgui.language.distributions.families import DENSITIES, FAMILIES, PROBABILITIES, R_FUNCTIONS, UPPER
from mcgui.language.distributions.family import Family
from mcgui.language.distributions.noncentral import NONCENTRAL
from mcgui.language.evaluation.functions import FUNCTIONS, MANY, REDUCTIONS, SPELLINGS
from mcgui.language.tree import CONDITIONS, Apply, Node, Number, apply, is_op, joined, names_in

Keywords = Mapping[str, Node]

_REWRITTEN = {"pow": "pow", "frac": "div", "floordiv": "floordiv"}
_BESSELS = {"besselj": "jv", "bessely": "yv", "besseli": "iv", "besselk": "kv"}
# R accepts the start of a keyword.
_FLAGS = {"lower.tail": "lower.tail", "lower": "lower.tail", "log": "log", "log.p": "log"}

# Words that are functions only when brackets follow.
CALLED_ONLY = frozenset(
    name for name in (*FUNCTIONS, *_REWRITTEN) if name not in SPELLINGS and not name.endswith(UPPER)
)


def family_call(family: Family, args: Sequence[Node], keywords: Keywords) -> Apply:
    if "ncp" in keywords and family.name in NONCENTRAL:
        family = NONCENTRAL[family.name]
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


def family_function(letter: str, x: Node, law: Apply, upper: bool = False) -> Apply:
    """Returns the density (d), probability (p) or quantile (q) at `x` of a call of a family."""
    return Apply(f"{letter}{FAMILIES[law.op].r_name}{UPPER * upper}", (x, *law.args))


def _is_boolean(node: Node) -> bool:
    return isinstance(node, Number) and node.symbol in ("TRUE", "FALSE")


def _r_call(name: str, args: Sequence[Node], keywords: Keywords) -> Node:
    """Returns one of R's d, p and q functions, with its arguments matched as R matches them."""
    family, letter = R_FUNCTIONS[name], name[0]
    first = "x" if name in DENSITIES else "q" if name in PROBABILITIES else "p"
    flag_order = ["log"] if name in DENSITIES else ["lower.tail", "log"]
    flags = {_FLAGS[key]: value for key, value in keywords.items() if key in _FLAGS and _is_boolean(value)}
    named = {key: value for key, value in keywords.items() if not (key in _FLAGS and _is_boolean(value))}
    if first in named and not (args and first in family.parameters):
        args = [named.pop(first), *args]
    if not args:
        raise SettingsError(f"{name} needs its first argument, {first}.")
    order = [*(family.r_order or family.parameters), *flag_order]
    signature = f"{name}({', '.join([first, *order])})"
    taken = {
        family.conversions[key][0] if key in family.conversions else family.keywords.get(key, key) for key in named
    }
    free = [slot for slot in order if slot not in (*taken, *named, *flags)]
    if len(args) - 1 > len(free):
        raise SettingsError(f"There are too many arguments. Write {signature}.")
    for slot, value in zip(free, args[1:], strict=False):
        if (slot in flag_order) != _is_boolean(value):
            raise SettingsError(
                f"R reads this as {signature}, where {slot} cannot take this value. Name the arguments."
            )
        (flags if slot in flag_order else named)[slot] = value
    if wrong := [key for key in (*named, *flags) if key in _FLAGS and key not in family.keywords and key not in flags]:
        raise SettingsError(f"{wrong[0]} must be TRUE or FALSE.")
    if not flags.keys() <= set(flag_order):
        raise SettingsError(f"A density has no tail to choose. Write {signature}.")
    logged = flags.get("log") == Number(1.0, "TRUE")
    x = apply("exp", args[0]) if logged and letter == "q" else args[0]
    result = family_function(letter, x, family_call(family, (), named), flags.get("lower.tail") == Number(0.0, "FALSE"))
    return apply("log", result) if logged and letter != "q" else result


def _bessel_call(name: str, args: Sequence[Node], keywords: Keywords) -> Node:
    scipy_name, options = _BESSELS[name], dict(keywords)
    if len(args) == 2 and isinstance(args[0], Number) and names_in(args[1]):
        first = spell(args[0].value)
        raise SettingsError(
            f"R puts the order second, and MATLAB first, so this is ambiguous. Write {scipy_name}({first}, …) "
            f"if {first} is the order, or {name}({first}, nu=…) if it is not."
        )
    args = [*args, *(options.pop(key) for key in ("x", "nu") if key in options)]
    scaled = args.pop() if len(args) == 3 and _is_boolean(args[2]) else options.pop("expon.scaled", None)
    if len(args) != 2 or options or (scaled and not (_is_boolean(scaled) and f"{scipy_name}e" in FUNCTIONS)):
        raise SettingsError(f"Write {name}(x, order).")
    return apply(f"{scipy_name}e", args[1], args[0]) if scaled == Number(1.0, "TRUE") else apply(name, *args)


def _event(name: str, args: Sequence[Node]) -> Node:
    if not args or not all(is_op(arg, *CONDITIONS, "ifelse") for arg in args):
        raise SettingsError(f"This takes a condition, as in {name[0].upper()}(x < 2).")
    event = joined("and", [arg if is_op(arg, *CONDITIONS) else apply("!=", arg, Number(0.0)) for arg in args])
    return apply("E", event) if name == "P" else event


def rounded(x: Node, digits: Node) -> Node:
    unit = apply("pow", Number(10.0), digits)
    return apply("div", apply("round", apply("mul", x, unit)), unit)


def function_call(name: str, args: Sequence[Node], keywords: Keywords) -> Node:
    if name == "beta" or (name == "gamma" and (keywords or len(args) > 1)):
        # Read as the distribution; `as_formula` turns Beta back into the function.
        return family_call(FAMILIES[name.title()], args, keywords)
    if name in ("exp", "Exp", "norm") and keywords:
        return family_call(FAMILIES["Normal" if name == "norm" else "Exponential"], args, keywords)
    if name in R_FUNCTIONS:
        return _r_call(name, args, keywords)
    if name in _BESSELS:
        return _bessel_call(name, args, keywords)
    if (name, *keywords) in (("log", "base"), ("round", "digits")):
        args = [*args, *keywords.values()]
    elif keywords:
        raise SettingsError(f"{name} takes no “{next(iter(keywords))}=”. Give its arguments in order.")
    if name in ("indicator", "P"):
        return _event(name, args)
    if name == "round" and len(args) == 2:
        return rounded(*args)
    least, most = arity(name)
    if not least <= len(args) <= most:
        wanted = f"{least} argument{'s' * (least > 1)}" if least == most or most == MANY else f"{least} or {most}"
        raise SettingsError(f"{name} takes {wanted}, not {len(args)}.")
    return apply(_REWRITTEN.get(name, name), *args)


def arity(name: str) -> tuple[int, int]:
    """Returns the least and the most arguments that a function takes."""
    if name in R_FUNCTIONS:
        return 1 + list(R_FUNCTIONS[name].parameters.values()).count(None), MANY
    if name in FUNCTIONS:
        return FUNCTIONS[name].least, FUNCTIONS[name].most
    return (1, MANY) if name in REDUCTIONS else (2, 2) if name in _REWRITTEN else (1, 1)
