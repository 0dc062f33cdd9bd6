"""A problem typed whole, as a book prints it: an integral with its limits, a formula with its range, or E[…]."""

import re
from collections.abc import Collection

from mcgui.base.errors import SettingsError
from mcgui.language.reading.pasted_calls import integral_call
from mcgui.language.syntax.notation import differentials, normalise, outside_brackets
from mcgui.language.tree import Apply, Node, descend, is_op, names_in

# These are matched with the insides of brackets blanked.
_LIMIT = (
    r"[({\[]\0*[)}\]]|[-+]?(?:[0-9.]*(?:π|pi)(?:/[0-9]+)?|[0-9.]+|\s*(?:∞|infty|inf|pi|oo)|[A-Za-zα-ω](?:_[0-9]+)?)"
)
_SIGN = re.compile(rf"∫\s*(?:([_^])\s*({_LIMIT})\s*)?(?:([_^])\s*({_LIMIT})\s*)?")
_RANGE_FOLLOWS = re.compile(
    r"(?:(?:(?<![0-9]),|,(?![0-9])|;)\s*(?:(?:for|on|over|where)\s)?|\s(?:for|on|over|where)\s)\s*"
)
_ONE_INTEGRAL = "Type one integral, with its signs together at the front, as in 2 ∫_0^1 ∫_0^x xy dy dx."


def split_domain(typed: str) -> tuple[str, str | None]:
    """Returns the formula, and the domain if one is written into it."""
    text = normalise(typed)
    formula, domain = _integral(text) if "∫" in text else integral_call(text) or _with_range(text)
    return (typed, None) if formula == text else (_tidy(formula), domain and _tidy(domain))


def _tidy(text: str) -> str:
    return re.sub(r"\^\(([0-9]+)\)(?![\w(.])", r"^\1", " ".join(text.split()))


def _with_range(text: str) -> tuple[str, str | None]:
    outside = outside_brackets(text)
    if found := _RANGE_FOLLOWS.search(outside):
        before, after = outside[: found.start()], outside[found.end() :]
        # In `x > 0, y > 0` the second condition may well be part of the formula.
        inequality = re.search("[<>]", after) and not re.search("[<>]", before)
        if before and (inequality or re.search(r"~|\s(?:in|from)\s|^[(\[]\0+[)\]]$", after)):
            return text[: found.start()], text[found.end() :]
    return text, None


def _integral(text: str) -> tuple[str, str | None]:
    text = re.sub(r"^\w+\s*(?:\([\w\s,]*\))?\s*=\s*", "", text)
    outside = outside_brackets(text)
    start = position = outside.find("∫")
    if start < 0 or re.search(r"(?<=.)[-+<>=]|[/^√]\s*$", outside[:start]):
        raise SettingsError(_ONE_INTEGRAL)
    limits = []
    while sign := _SIGN.match(outside, position):
        limits.append({sign[i]: text[slice(*sign.span(i + 1))] for i in (1, 3) if sign[i]})
        position = sign.end()
    body, factor = text[position:], text[:start].strip(" *")
    found = differentials(body)
    if "∫" in body or (found and re.search(r"(?<!\^)[-+=]", outside_brackets(body)[found[0][0].end() :])):
        raise SettingsError(_ONE_INTEGRAL)
    names = [name for _, each in found for name in each] or ["x"]
    if any(limits) and found and found[-1][0].end() == len(body):
        body = body[: found[-1][0].start()].strip(" *") or "1"
    formula = f"({'-1' if factor == '-' else factor}) ({body})" if factor else body
    if not any(limits):
        if re.match(r"∫+(?:[0-9_]|\s*(?:from\b|[(\[][^)\]]*[,→]))", text[start:]):
            raise SettingsError("Write the limits with _ and ^, as in ∫_0^1 x dx.")
        return formula, None
    if list(limits[0]) == ["_"] and not any(limits[1:]) and not re.fullmatch(r"[({]?[-+0-9.]+[)}]?", limits[0]["_"]):
        return formula, f"{', '.join(names)} in {limits[0]['_'].removeprefix('{').removesuffix('}')}"
    if len(names) != len(limits):
        raise SettingsError("Give one differential for each integral sign, as in ∫_0^1 ∫_0^x xy dy dx.")
    return formula, "; ".join(map(_clause, reversed(names), limits))


def _clause(name: str, limits: dict[str, str]) -> str:
    ends = {side: (end[1:-1] if end[0] in "({" else end).strip() for side, end in limits.items()}
    if len(ends) != 2:
        raise SettingsError(f"The integral over {name} needs both its limits, as in ∫_0^1.")
    return f"{name} from {ends['_']} to {ends['^']}"


def has_mean(node: Node) -> bool:
    return any(is_op(part, "E") for part in descend(node))


def without_means(node: Node, variables: Collection[str]) -> Node:
    """Drops E[…] and P(…) wherever the mean of what is left is the same number, as it is in 4 P(X < 1) − E[X]."""

    def is_random(part: Node) -> bool:
        return not names_in(part).isdisjoint(variables)

    if not has_mean(node) and not is_random(node):
        return node
    if isinstance(node, Apply):
        random = [index for index, arg in enumerate(node.args) if is_random(arg)]
        if node.op == "E" and not has_mean(node.args[0]):
            return node.args[0]
        if (
            node.op in ("add", "neg")
            or (node.op == "mul" and len(random) <= 1)
            or (node.op == "div" and 1 not in random)
        ):
            return Apply(node.op, tuple(without_means(arg, variables) for arg in node.args))
    raise SettingsError(
        "A run estimates one mean, so E[…] and P(…) can only be scaled and added, with every variable inside them. "
        "Estimate each by itself."
    )
