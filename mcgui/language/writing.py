"""Trees back to writing: LaTeX for the window, and plain text that reads back as the same tree."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass

from mcgui.base.numbers import spell
from mcgui.language.distributions.families import FAMILIES, R_FUNCTIONS, UPPER
from mcgui.language.reading.distribution import Term
from mcgui.language.reading.domain import Clause
from mcgui.language.syntax.notation import GREEK
from mcgui.language.tree import COMPARISONS, CONDITIONS, Apply, Name, Node, Number, descend, is_op

_MOST_LISTED = 3  # variables; more are shortened with dots
_MOST_ELEMENTS = 10  # of a list
_SHORTEST_WORD = 3  # letters; it is set upright, lest it read as a product. Two are mostly like dt
_LOGIC, _COMPARE, _SUM, _PRODUCT, _POWER, _ATOM = range(6)
_LEVELS = {"and": _LOGIC, "or": _LOGIC, "not": _LOGIC, "add": _SUM, "neg": _SUM, "mul": _PRODUCT, "div": _PRODUCT}
_LEVELS |= dict.fromkeys(COMPARISONS, _COMPARE) | {"pow": _POWER, "run": _POWER, "range": _COMPARE}
_LATEX_SIGNS = {
    "<=": r"\le",
    ">=": r"\ge",
    "==": "=",
    "!=": r"\ne",
    "and": r"\;\mathrm{and}\;",
    "or": r"\;\mathrm{or}\;",
}
_LATEX_FENCES = {"abs": ("|", "|"), "floor": (r"\lfloor ", r"\rfloor "), "ceil": (r"\lceil ", r"\rceil ")}
_STANDARD_NORMAL = {"pnorm": r"\Phi ", "qnorm": r"\Phi^{-1}"}
_LATEX_NAMES = {"gamma": r"\Gamma", "lgamma": r"\log\Gamma", "log10": r"\log_{10}", "log2": r"\log_{2}"}
_LATEX_NAMES |= {name: "\\" + name for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "log")}


@dataclass(frozen=True)
class ProblemStatement:
    """A problem as it was understood."""

    text: str
    latex: str


def pretty(name: str) -> str:
    """Returns a name for a label: theta1 is θ₁."""
    match = re.fullmatch(r"(.*?)([0-9]*)", name)
    assert match
    return GREEK.get(match[1], match[1]) + match[2].translate(str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉"))


def pretty_formula(text: str) -> str:
    """Returns a typed formula for a label, with its names as `pretty` writes them."""
    return re.sub(r"(?<![\w.])[A-Za-z]+[0-9]*(?![\w.]|\s*\()", lambda name: pretty(name[0]), text)


def _level(node: Node) -> int:
    if isinstance(node, Number):
        return _SUM if node.value < 0 else _ATOM
    return _LEVELS.get(node.op, _ATOM) if isinstance(node, Apply) else _ATOM


def _arguments(node: Apply, written: list[str], template: str) -> str:
    """Returns the arguments, with a distribution's parameters named."""
    family = FAMILIES.get(node.op) or R_FUNCTIONS.get(node.op)
    names = list(family.parameters) if family else []
    unnamed = len(written) - len(names)
    pairs = [*zip(names, written[unnamed:], strict=True), *[("lower.tail", "FALSE")] * node.op.endswith(UPPER)]
    named = [
        value if re.fullmatch(rf"{name}(?:_\{{\w\}})", value) else template % (name, value) for name, value in pairs
    ]
    return ", ".join(written[:unnamed] + named)


def to_text(node: Node, least: int = _LOGIC) -> str:
    if _level(node) < least:
        return f"({to_text(node)})"
    if isinstance(node, Number):
        return node.symbol or spell(node.value)
    if isinstance(node, Name):
        return node.name
    op, args = node.op, node.args
    if op == "add":
        first = to_text(args[0], _SUM if is_op(args[0], "neg") else _PRODUCT)
        rest = [f"- {to_text(arg)[1:]}" if is_op(arg, "neg") else f"+ {to_text(arg, _PRODUCT)}" for arg in args[1:]]
        return " ".join([first, *rest])
    if op == "neg":
        return "-" + to_text(args[0], _PRODUCT)
    if op == "not":
        return "not " + to_text(args[0], _COMPARE)
    if op == "mul":
        return "*".join([to_text(arg, _POWER) for arg in args])
    if op == "div":
        return f"{to_text(args[0], _PRODUCT)}/{to_text(args[1], _POWER)}"
    if op == "pow":
        return f"{to_text(args[0], _ATOM)}^{'(1)' if args[1] == Number(1.0) else to_text(args[1], _ATOM)}"
    if op == "run":
        return f"{to_text(args[0])}..{to_text(args[-1])}"
    if op == "range":
        return f"{to_text(args[0], _SUM)}..{to_text(args[1], _SUM)}"
    if op == "index":
        return f"{to_text(args[0], _ATOM)}[{to_text(args[1])}]"
    if op == "list":
        return f"[{_listed(args, to_text, '…')}]"
    if op in CONDITIONS:
        return f" {op} ".join([to_text(arg, _level(node) + 1) for arg in args])
    return f"{op.removesuffix(UPPER)}({_arguments(node, [to_text(arg) for arg in args], '%s=%s')})"


def latex_name(name: str) -> str:
    match = re.fullmatch(r"(.*?)([0-9]*)", name)
    assert match
    stem = match[1]
    word = (r"\mathrm{" if len(stem) >= _SHORTEST_WORD else r"\mathit{") + stem.replace("_", r"\_") + "}"
    stem = "\\" + stem + " " if stem in GREEK else stem if len(stem) == 1 else word
    return f"{stem}_{{{match[2]}}}" if match[2] else stem


def _bracketed(inside: str) -> str:
    return rf"\left({inside}\right)" if re.search(r"\\frac|\\sqrt|\\left|\^", inside) else f"({inside})"


def _latex_number(node: Number) -> str:
    if node.symbol:
        return {"pi": r"\pi ", "inf": r"\infty ", "nan": r"\mathrm{undefined}"}.get(node.symbol, node.symbol)
    digits, _, exponent = spell(node.value).partition("e")
    digits = digits.replace("-", "{-}")  # a sign, without the spaces of a subtraction
    if not exponent:
        return digits
    return ("" if digits == "1" else rf"{digits}\times ") + f"10^{{{int(exponent)}}}"


def latex_condition(node: Node) -> str:
    if not isinstance(node, Apply) or node.op not in CONDITIONS:
        return to_latex(node) + r" \ne 0"
    if node.op in COMPARISONS:
        return f" {_LATEX_SIGNS.get(node.op, node.op)} ".join(map(_on_one_line, node.args))
    parts = [_bracketed(latex_condition(a)) if is_op(a, "and", "or") else latex_condition(a) for a in node.args]
    return rf"\neg {_bracketed(parts[0])}" if node.op == "not" else f" {_LATEX_SIGNS[node.op]} ".join(parts)


def to_latex(node: Node, least: int = _LOGIC) -> str:
    if is_op(node, *CONDITIONS):
        return rf"\mathbb{{1}}\left[{latex_condition(node)}\right]"
    scientific = isinstance(node, Number) and not node.symbol and "e" in spell(node.value)
    if (_PRODUCT if scientific and _level(node) == _ATOM else _level(node)) < least:
        return _bracketed(to_latex(node))
    if isinstance(node, Number):
        return _latex_number(node)
    if isinstance(node, Name):
        return latex_name(node.name)
    op, args = node.op, node.args
    if op == "add":
        first = to_latex(args[0], _SUM if is_op(args[0], "neg") else _PRODUCT)
        rest = ["- " + to_latex(a)[3:] if is_op(a, "neg") else "+ " + to_latex(a, _PRODUCT) for a in args[1:]]
        return " ".join([first, *rest])
    if op == "neg":
        return "{-}" + to_latex(args[0], _PRODUCT)
    if op == "mul":
        return _latex_product(args)
    if op == "div":
        return rf"\frac{{{_on_one_line(args[0])}}}{{{_on_one_line(args[1])}}}"
    if op == "pow":
        base = _bracketed(to_latex(args[0])) if is_op(args[0], "factorial") else to_latex(args[0], _ATOM)
        return f"{base}^{{{_on_one_line(args[1])}}}"
    if op == "run":
        return rf"{to_latex(args[0])},\ldots,{to_latex(args[-1])}"
    if op == "range":
        return rf"{to_latex(args[0], _SUM)},\ldots,{to_latex(args[1], _SUM)}"
    if op == "index":
        return _latex_element(*args)
    if op == "list":
        return "[" + _listed(args, to_latex, r"\ldots") + "]"
    if op == "draws":
        return rf"{to_latex(args[1])}_{{1,\ldots,{to_latex(args[0])}}}"
    if op in _STANDARD_NORMAL and args[1:] == (Number(0.0), Number(1.0)):
        return _STANDARD_NORMAL[op] + _bracketed(to_latex(args[0]))
    if op == "Flat":
        return r"\mathrm{Flat}"
    if op in ("sqrt", "cbrt"):
        return rf"\sqrt{'[3]' * (op == 'cbrt')}{{{to_latex(args[0])}}}"
    if op == "factorial":
        return to_latex(args[0], _ATOM) + "!"
    if op in _LATEX_FENCES:
        return rf"\left{_LATEX_FENCES[op][0]}{to_latex(args[0])}\right{_LATEX_FENCES[op][1]}"
    written = _on_one_line if op in FAMILIES else _latex_argument
    inside = _arguments(node, [written(arg) for arg in args], r"\mathrm{%s}{=}%s")
    name = op.removesuffix(UPPER).replace("_", r"\_")
    return _LATEX_NAMES.get(op, rf"\mathrm{{{name}}}") + _bracketed(inside.replace("FALSE", r"\mathrm{FALSE}"))


def _on_one_line(node: Node) -> str:
    """Returns a plain quotient with a slash, for where a stacked one would be tiny or would make its line tall."""
    if not isinstance(node, Apply) or node.op != "div":
        return to_latex(node)
    if any(is_op(part, "div", "add", *CONDITIONS) for arg in node.args for part in descend(arg)):
        return to_latex(node)
    return f"{to_latex(node.args[0], _SUM)}/{to_latex(node.args[1], _POWER)}"


def _latex_argument(node: Node) -> str:
    """Returns an argument. A range is bracketed, or its commas would read as those between arguments."""
    return f"[{to_latex(node)}]" if is_op(node, "range") else to_latex(node)


def _latex_element(vector: Node, index: Node) -> str:
    if (
        isinstance(index, Apply) and index.op == "Categorical" and len(index.args) == 1
    ):  # as sample(x, 1, prob=) is read
        return r"\mathrm{sample}" + _bracketed(rf"{to_latex(vector)}, \mathrm{{prob}}{{=}}{to_latex(index.args[0])}")
    if is_op(index, *CONDITIONS):
        return f"{to_latex(vector, _ATOM)}[{latex_condition(index)}]"
    if isinstance(vector, Name) and not vector.name[-1].isdigit() and not is_op(index, "index"):
        return f"{to_latex(vector)}_{{{to_latex(index)}}}"
    return f"{to_latex(vector, _ATOM)}[{to_latex(index)}]"


def _listed(elements: tuple[Node, ...], written: Callable[[Node], str], dots: str) -> str:
    if len(elements) <= _MOST_ELEMENTS:
        return ", ".join(map(written, elements))
    return ", ".join([*map(written, elements[: _MOST_ELEMENTS - 2]), dots, written(elements[-1])])


def latex_text(text: str) -> str:
    """Returns a user's words, with whatever LaTeX would act on blanked."""
    return r"\text{" + re.sub(r"[\\{}$&#^_%~<>]", " ", text) + "}"


def _latex_product(factors: tuple[Node, ...]) -> str:
    written = ""
    for index, factor in enumerate(factors):
        part = to_latex(factor, _POWER if is_op(factor, "mul") else _PRODUCT)
        if index and re.match(r"[0-9]|\\frac|\\mathb", part):
            written += r" \cdot "  # 2·3 is not 23, and 2·½ is not two and a half
        elif index and not (isinstance(factors[index - 1], Number) and isinstance(factor, Name | Number)):
            written += r"\,"
        written += part
    return written


def write(node: Node) -> ProblemStatement:
    return ProblemStatement(to_text(node), to_latex(node))


def write_range(low: float, high: float) -> ProblemStatement:
    text = f"{'(' if low == -math.inf else '['}{low:.10g}, {high:.10g}{')' if high == math.inf else ']'}"
    return ProblemStatement(text, text.replace("inf", r"\infty ").replace("-", "{-}"))


def _term_tree(term: Term) -> Node:
    node: Node = term.call if term.scale is None else Apply("mul", (term.scale, term.call))
    return node if term.shift is None else Apply("add", (term.shift, node))


def write_distribution(terms: tuple[Term, ...]) -> ProblemStatement:
    if len(terms) == 1:
        return write(_term_tree(terms[0]))
    total = write(Apply("add", tuple(Apply("mul", (term.weight, _term_tree(term))) for term in terms)))
    return ProblemStatement(f"mixture {total.text}", rf"\mathrm{{mixture}}\;{total.latex}")


def _variables(clause: Clause) -> ProblemStatement:
    names = clause.variables
    if len(names) > _MOST_LISTED and len({name.rstrip("0123456789") for name in names}) == 1:
        return write(Apply("run", (Name(names[0]), Name(names[-1]))))
    return ProblemStatement(", ".join(names), ",".join(map(latex_name, names)))


def write_domain(clauses: tuple[Clause, ...]) -> ProblemStatement:
    parts = []
    for clause in clauses:
        names = _variables(clause)
        if clause.bounds:
            low, high = map(write, clause.bounds)
            left, right = "(" if low.text == "-inf" else "[", ")" if high.text == "inf" else "]"
            text, latex = f"in {left}{low.text}, {high.text}{right}", rf"\in {left}{low.latex}, {high.latex}{right}"
        else:
            law = write_distribution(clause.terms)
            text, latex = f"~ {law.text}", rf"\sim {law.latex}"
        parts.append(ProblemStatement(f"{names.text} {text}", f"{names.latex} {latex}"))
    return ProblemStatement("; ".join(part.text for part in parts), r";\;".join(part.latex for part in parts))


def write_integral(integrand: Node, clauses: tuple[Clause, ...]) -> ProblemStatement:
    """Writes an expectation over the variables with distributions, of an integral over those with ranges."""
    signs, differentials = "", ""
    for clause in clauses:
        if clause.bounds:
            low, high = map(to_latex, clause.bounds)
            names = [rf"\,d{latex_name(name)}" for name in clause.variables]
            if len(names) > _MOST_LISTED:
                signs += rf"\int_{{[{low},{high}]^{{{len(names)}}}}}"
                names = [names[-1], r"\cdots ", names[0]]
            else:
                signs += rf"\int_{{{low}}}^{{{high}}}" * len(names)
            differentials = "".join(reversed(names)) + differentials
    latex = f"{signs} {to_latex(integrand, _PRODUCT)}{differentials}" if signs else to_latex(integrand)
    if random := tuple(clause for clause in clauses if clause.terms):
        mean = rf"\mathrm{{E}}\left[{latex}\right]"
        if not signs and is_op(integrand, *CONDITIONS):
            mean = r"\mathrm{P}" + _bracketed(latex_condition(integrand))
        latex = rf"{mean},\quad {write_domain(random).latex}"
    kind = "integral" if signs else "expectation"
    return ProblemStatement(f"{kind} of {to_text(integrand)} over {write_domain(clauses).text}", latex)
