"""An integral pasted as a call: R's integrate, SciPy's quad, MATLAB's integral, or SymPy's and Mathematica's."""

import re

from mcgui.base.errors import QUOTED_VALUE, SettingsError
from mcgui.language.syntax.notation import outside_brackets, split_outside_brackets

# Matched with the insides of brackets blanked. R's `$value` has lost its dollar by now.
_CALL = re.compile(r"(?:[a-z.]+\.)?\b(?:N?[Ii]ntegrate|integral|quad)\s*[(\[](\0+)[)\]]")
_BEFORE = re.compile(r"(?:[\w, ]+(?:<-|=)\s*)?(?:([^-+<>=]+?)\s*\*)?")
_FUNCTION = re.compile(r"(?:(?:function|@)\s*\(\s*(\w+)\s*\)|lambda\s+(\w+)\s*:)\s*(.+)", re.DOTALL)
_DEFINITION = re.compile(r"(\w+)\s*(?:<-|=)\s*(.+)", re.DOTALL)
_KEYWORD = re.compile(r"([\w.]+)\s*=(?!=)\s*(.+)", re.DOTALL)
_ALIASES = {"func": "f", "a": "lower", "b": "upper"}
_ORDER = ("f", "lower", "upper")
# They tune the other program's quadrature, and do not change the integral.
_TOLERANCES = ("rel.tol", "abs.tol", "subdivisions", "stop.on.error", "epsabs", "epsrel", "limit", "points")
_HELP = "Write it like integrate(function(x) x^2, 0, 1), or integrate(x^2, (x, 0, 1))."


def integral_call(text: str) -> tuple[str, str] | None:
    """Returns the formula and the domain, if normalised `text` is such a call, after any definition that it uses."""
    *earlier, last = split_outside_brackets(text, ";\n") or [""]
    if not (call := _CALL.search(outside_brackets(last))):
        return None
    before, after = last[: call.start()].strip(), last[call.end() :].strip()
    if after not in ("", "value", "[0]") or not (factor := _BEFORE.fullmatch(before)):
        raise SettingsError("Type one integral, which may have a factor before it, as in 2 * integrate(dnorm, 0, 1).")
    formula, domain = _from_arguments(split_outside_brackets(last[slice(*call.span(1))], ","), earlier)
    return f"({factor[1]}) ({formula})" if factor[1] else formula, domain


def _from_arguments(args: list[str], earlier: list[str]) -> tuple[str, str]:
    if len(args) > 1 and not earlier and (ranges := _ranges(args[1:])):
        return args[0], ranges
    if args and re.fullmatch(r"lambda\s+\w+", args[0]):
        raise SettingsError(f"The integrand can have only one argument. Write the others' values into it. {_HELP}")
    given, others = _by_name(args)
    definitions = [_DEFINITION.fullmatch(line) for line in earlier]
    if any(not found or found[1] != given["f"] for found in definitions):
        raise SettingsError(
            f"Only the definition of {given['f'][:QUOTED_VALUE]} can stand before the integral. {_HELP}"
        )
    integrand = next((found[2] for found in reversed(definitions) if found), given["f"])
    variable, formula = "x", integrand
    if function := _FUNCTION.fullmatch(integrand):
        variable, formula = function[1] or function[2], function[3]
    elif re.fullmatch(r"[A-Za-z][\w.]+", integrand):
        formula, others = f"{integrand}({', '.join(['x', *others])})", []
    elif re.fullmatch("[fgh]", integrand):
        raise SettingsError(f"{integrand} is not defined here. {_HELP}")
    if others:
        raise SettingsError(f"“{others[0][:QUOTED_VALUE]}” cannot be passed on. Write its value into the formula.")
    return formula, f"{variable} from {given['lower']} to {given['upper']}"


def _ranges(args: list[str]) -> str | None:
    """Returns the domain of `(x, 0, 1), (y, 0, 2)`, whose first range is the innermost, or of `{x, 0, 1}, …`."""
    triples = [split_outside_brackets(arg[1:-1], ",") for arg in args if re.fullmatch(r"[({].*[)}]", arg, re.DOTALL)]
    if len(triples) < len(args) or any(len(triple) != len(_ORDER) for triple in triples):
        return None
    clauses = [f"{name} from {low} to {high}" for name, low, high in triples]
    return "; ".join(clauses if args[0].startswith("{") else reversed(clauses))


def _by_name(args: list[str]) -> tuple[dict[str, str], list[str]]:
    """Returns the integrand and its limits, and the arguments that are meant for the integrand."""
    given, positional, others = dict[str, str](), list[str](), list[str]()
    for arg in args:
        if not (keyword := _KEYWORD.fullmatch(arg)):
            positional.append(arg)
        elif (name := _ALIASES.get(keyword[1], keyword[1])) in _ORDER:
            given[name] = keyword[2]
        elif name not in _TOLERANCES:
            others.append(arg)
    free = [name for name in _ORDER if name not in given]
    if len(positional) < len(free):
        raise SettingsError(f"This needs an integrand and two limits. {_HELP}")
    return given | dict(zip(free, positional, strict=False)), positional[len(free) :] + others
