"""What `compare` draws over a histogram: a distribution, or the formula of a density."""

import re

from mcgui.base.errors import SettingsError, naming
from mcgui.language.distributions.families import DENSITIES
from mcgui.language.evaluation.formula import Formula
from mcgui.language.reading.distribution import terms_of
from mcgui.language.syntax.notation import split_outside_brackets
from mcgui.language.tree import CONDITIONS, Apply, Name, Node, apply, is_op, names_in
from mcgui.plots.distribution import Overlay
from mcgui.probability.distribution import Distribution
from mcgui.reference.density import Density
from mcgui.settings.scope import Scope

_GIVE_RANGE = "Give its range after it, as in 2x, 0 < x < 1."


def density_formula(scope: Scope, text: str, quantity: str = "x") -> tuple[Node, str] | None:
    """Returns a formula in x or in the quantity's name, cut to any range after a comma, and that variable."""
    variables = {"x", quantity if re.fullmatch(r"\w+", quantity) else "x"} - scope.values.keys()
    try:
        tree, *tests = (scope.tree("compare", variables, part) for part in split_outside_brackets(text, ",") or [text])
    except SettingsError:
        return None
    if not all(is_op(test, *CONDITIONS) for test in tests):
        return None
    tree = apply("mul", *tests, tree) if tests else tree
    used = names_in(tree) & variables
    return (tree, min(used)) if len(used) == 1 else None


def read_overlay(scope: Scope, text: str, quantity: str) -> Overlay:
    """Returns the typed distribution, or the typed formula scaled to an area of 1."""
    try:
        return Overlay.of(scope.distribution("compare")[0], text, "compare")
    except SettingsError:
        if not (found := density_formula(scope, text, quantity)):
            raise
    tree, variable = found
    if isinstance(tree, Apply) and tree.op in DENSITIES and tree.args[0] == Name(variable):
        call = Apply(DENSITIES[tree.op].name, tree.args[1:])
        if variable not in call.names:  # R's dpois(x, 3) is a distribution, and may be one of counts
            with naming("compare"):
                return Overlay.of(Distribution(terms_of(call), scope.values), text, "compare")
    density = Density.of(Formula(tree, scope.values), variable).with_breakpoints()
    if stretch := density.stretch_below(0.0):
        raise SettingsError(f"This density is negative or undefined {stretch.where}. {_GIVE_RANGE}", "compare")
    if density.area.diverges_at is not None or not density.area.mass:
        raise SettingsError(f"The area under this is zero or infinite. {_GIVE_RANGE}", "compare")
    return Overlay(density, text)
