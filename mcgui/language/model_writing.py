"""A model back to writing, a line for each statement."""

from collections.abc import Sequence
from dataclasses import replace

from mcgui.language.distributions.families import FAMILIES
from mcgui.language.reading.distribution import as_draws
from mcgui.language.reading.model import Statement
from mcgui.language.syntax.vectors import DRAWS, MODEL_FAMILIES, RANGE
from mcgui.language.tree import Apply, Name, Node, Number, apply, descend, is_op
from mcgui.language.writing import ProblemStatement, latex_condition, latex_text, to_latex, to_text

_MOST_LISTED = 3  # names; more that count up are shortened with dots
_BETWEEN_CLAUSES = r",\quad "


def _as_drawn(statement: Statement) -> Statement:
    """Returns x = rnorm(10) as x[1..10] ~ Normal(0, 1), and u = runif(1) as u ~ Uniform(0, 1)."""
    tree, index = statement.tree, statement.index
    if isinstance(tree, Apply) and tree.op == DRAWS and index is None:
        index, tree = apply(RANGE, Number(1.0), tree.args[0]), tree.args[1]
    is_draw = statement.sign == "=" and is_op(tree, *FAMILIES, *MODEL_FAMILIES)
    return replace(statement, sign="~", tree=tree, index=index) if is_draw else statement


def write_statement(statement: Statement) -> ProblemStatement:
    if not statement.sign:
        return ProblemStatement(
            f"given {to_text(statement.tree)}", rf"\mathrm{{given}}\;{latex_condition(statement.tree)}"
        )
    names: list[Node] = [
        apply("index", Name(name), statement.index) if statement.index else Name(name) for name in statement.names
    ]
    if len(names) > _MOST_LISTED and len({name.rstrip("0123456789") for name in statement.names}) == 1:
        names = [Apply("run", (names[0], names[-1]))]
    sign = r"\sim" if statement.sign == "~" else "="
    text = f"{', '.join(map(to_text, names))} {statement.sign} {to_text(statement.tree)}"
    latex = f"{','.join(map(to_latex, names))} {sign} {to_latex(statement.tree)}"
    if statement.truncation:
        text += f", {to_text(statement.truncation)}"
        latex += rf",\quad {latex_condition(statement.truncation)}"
    if loop := statement.loop:
        span = apply("range", loop.first, loop.last)
        text += f", {loop.letter} = {to_text(span)}"
        latex += rf",\quad {to_latex(Name(loop.letter))} = {to_latex(span)}"
    return ProblemStatement(text, latex)


def write_model(statements: Sequence[Statement], remarks: Sequence[ProblemStatement] = ()) -> ProblemStatement:
    """Returns the lines as they were read: Exp(1) is written as the family or the function that it is taken for."""
    statements = [replace(each, tree=as_draws(each.tree, is_law=each.sign == "~")) for each in statements]
    used = {part.op for each in statements for part in descend(each.tree) if isinstance(part, Apply)}
    # Half the books count trials instead.
    counted = [f"{family} counts failures, from 0" for family in ("Geometric", "NegativeBinomial") if family in used]
    lines = [
        *map(write_statement, map(_as_drawn, statements)),
        *(ProblemStatement(each, latex_text(each)) for each in counted),
        *remarks,
    ]
    return one_below_another(lines)


def clauses_of(latex: str) -> list[str]:
    """Returns the parts between the wide commas that no bracket encloses."""
    clauses: list[str] = []
    for part in latex.split(_BETWEEN_CLAUSES):
        last = clauses[-1] if clauses else ""
        if last.count("{") != last.count("}") or last.count(r"\left") != last.count(r"\right"):
            clauses[-1] += _BETWEEN_CLAUSES + part
        else:
            clauses.append(part)
    return clauses


def compared(problems: Sequence[ProblemStatement]) -> ProblemStatement:
    """Returns a line for each problem. The clauses that all of them have are typeset once, on a line above."""
    rows = [clauses_of(each.latex.replace("\n", _BETWEEN_CLAUSES)) for each in problems]
    shared = [clause for clause in rows[0] if all(clause in row for row in rows)]
    own = [[clause for clause in row if clause not in shared] for row in rows]
    lines = filter(None, [shared, *own] if all(own) else rows)
    return ProblemStatement(
        "\n".join(each.text.replace("\n", ", ") for each in problems), "\n".join(map(_BETWEEN_CLAUSES.join, lines))
    )


def one_below_another(lines: Sequence[ProblemStatement]) -> ProblemStatement:
    return ProblemStatement("\n".join(line.text for line in lines), "\n".join(line.latex for line in lines))
