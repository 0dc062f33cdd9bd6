"""The lines of `conditionals` and of `proposal`: laws that a sampler draws unknowns from."""

from __future__ import annotations

from collections.abc import Sequence
from copy import copy
from functools import partial

import numpy as np

from mcgui.base.arrays import Array, Indices
from mcgui.base.errors import SettingsError
from mcgui.language.model_writing import write_statement
from mcgui.language.reading.model import Statement, in_order
from mcgui.language.tree import Apply, Name, apply, is_op
from mcgui.probability.posterior.joint.compiler import JointCompiler
from mcgui.probability.posterior.joint.graph import Outputs
from mcgui.probability.posterior.joint.joint import Variable
from mcgui.probability.posterior.joint.laws import Law, log
from mcgui.probability.posterior.joint.shares import stick_name
from mcgui.probability.posterior.layout import Layout
from mcgui.probability.posterior.spaces import OwnSpace
from mcgui.probability.posterior.target import TypedLaw
from mcgui.probability.program.draws import truncated_draw
from mcgui.probability.program.tape import Value, common_shape

_LISTED = 6  # names in a message


def conditionals_of(compiler: JointCompiler, layout: Layout, statements: Sequence[Statement]) -> tuple[TypedLaw, ...]:
    return _typed_laws(compiler, layout, statements, is_proposal=False)


def proposal_of(compiler: JointCompiler, layout: Layout, statements: Sequence[Statement]) -> tuple[TypedLaw, ...]:
    """Returns a law for every unknown. One bare distribution serves for each of them."""
    if len(statements) == 1 and not (bare := statements[0]).sign:
        statements = [Statement(bare.place, "~", tuple(layout.named), bare.tree)]
    laws = _typed_laws(compiler, layout, statements, is_proposal=True)
    counts = np.bincount(np.concatenate([law.rows for law in laws]), minlength=layout.size)
    for unknown, count in zip(layout.unknowns, counts, strict=True):
        if count != 1:
            advice = "Remove one." if count else f"Add one, as in {unknown.name} ~ Normal(0, 1)."
            raise SettingsError(f"{unknown.label} has {count or 'no'} lines here. {advice}")
    return laws


def unknown_named(layout: Layout, name: str) -> Variable:
    if name not in layout.named:
        listed = list(layout.named)
        raise SettingsError(
            f"{name} is not an unknown. Use {', '.join(listed[:_LISTED])}{', …' * (len(listed) > _LISTED)}."
        )
    return layout.named[name]


def rows_set_by(compiler: JointCompiler, layout: Layout, statement: Statement, name: str) -> Indices:
    """Returns the rows of the unknown on the left of a line, or of the elements that its index picks."""
    rows = layout.rows(unknown_named(layout, name))
    if statement.index is None:
        return rows
    compiler.left_side(statement, name)  # this refuses an element that is not there
    if (places := compiler.value(statement.index)).is_condition or not compiler.tape.is_constant(places):
        raise SettingsError(f"The index on the left must be made of numbers, as in {name}[2].")
    return rows[compiler.tape.numbers(places).astype(np.intp) - 1]


def _typed_laws(
    model: JointCompiler, layout: Layout, statements: Sequence[Statement], is_proposal: bool
) -> tuple[TypedLaw, ...]:
    compiler = copy(model)  # so that its own definitions stay its own
    compiler.values, compiler.definitions = dict(model.values), list(model.definitions)
    for statement in statements:
        if not statement.sign or (statement.sign == "=" and not layout.named.keys().isdisjoint(statement.names)):
            name = next(iter(statement.names or layout.named))
            raise statement.place.error(f"Give an unknown its distribution, as in {name} ~ Normal(0, 1).")
    for definition in in_order([each for each in statements if each.sign == "="], model.values):
        compiler.add(definition)
    if not (lines := [each for each in statements if each.sign == "~"]):
        raise SettingsError(f"This draws nothing. Write a line such as {next(iter(layout.named))} ~ Normal(0, 1).")
    return tuple(_typed_law(compiler, layout, line, is_proposal) for line in lines)


def _typed_law(compiler: JointCompiler, layout: Layout, line: Statement, is_proposal: bool) -> TypedLaw:
    joint, terms, stages = compiler.joint, list[Value](), []
    compiler.tape.place = line.place
    with line.place.blamed():
        is_dirichlet = is_op(line.tree, "Dirichlet") and not line.truncation
        sticks = layout.named.get(stick_name(line.names)) if is_dirichlet else None
        variables = [sticks] if sticks else [unknown_named(layout, name) for name in line.names]
        compiler.bind_letters(line)
        used = [compiler.values[name].tree for name in sorted(line.uses) if name in compiler.values]
        is_relative = is_proposal and bool(joint.unknowns_in(*used))
        if not is_proposal and (
            own_use := next((each for each in joint.unknowns_in(*used) if each in variables), None)
        ):
            raise SettingsError(
                f"The conditional of {own_use.name} cannot depend on {own_use.name}, only on the others."
            )
        inputs = layout.inputs
        if is_relative:
            lefts, inputs = _beside_present(compiler, layout, line, variables)
        else:
            lefts = [sticks.value] if sticks else [compiler.left_side(line, name) for name in line.names]
        if sticks and isinstance(line.tree, Apply):
            laws = [compiler.stick_law(compiler.value(line.tree.args[0]))]
        else:
            laws = compiler.laws_for(line, lefts)
        for variable, left, law in zip(variables, lefts, laws, strict=True):
            bounds = compiler.bounds(line, variable.name)
            _refuse_mismatch(variable, left, law)
            assert law.draw
            terms.append(joint.summed(law.log_density(left), left.shape))
            if bounds:
                terms.append(joint.summed(apply("neg", log(compiler.chance(law, bounds))), left.shape))
                terms += [Value(log(apply(op, left.tree, limit)), left.shape) for op, limit in bounds]
            draw = truncated_draw(joint.tape, law.terms, bounds, left.shape) if bounds else law.draw(left.shape)
            own = layout.rows(sticks) if sticks else rows_set_by(compiler, layout, line, variable.name)
            stages.append((own, Outputs(joint.tape, inputs, [draw])))
    rows = np.concatenate([rows for rows, _ in stages])
    terms = [term for term in terms if not joint.tape.is_constant(term)]
    density = (
        partial(_total, Outputs(joint.tape, inputs, terms)) if is_relative else OwnSpace(layout, terms).log_density
    )
    return TypedLaw(rows, write_statement(line).text, partial(_drawn, stages, rows), density, is_relative)


def _beside_present(
    compiler: JointCompiler, layout: Layout, line: Statement, variables: Sequence[Variable]
) -> tuple[list[Value], dict[str, int | slice]]:
    """Returns a register for each proposed unknown, and the inputs that read the unknowns themselves from below."""
    if any(
        compiler.left_side(line, name).tree != each.value.tree
        for name, each in zip(line.names, variables, strict=False)
        if line.index
    ):
        raise SettingsError(f"A proposal that uses the unknowns moves all of {line.names[0]}. Leave out the index.")
    size, inputs = layout.size, dict[str, int | slice]()
    for register, rows in layout.inputs.items():
        inputs[register] = slice(rows.start + size, rows.stop + size) if isinstance(rows, slice) else rows + size
    registers = [compiler.tape.register(each.shape) for each in variables]
    inputs |= {register: layout.inputs[each.register] for register, each in zip(registers, variables, strict=True)}
    return [Value(Name(register), compiler.tape.shapes[register]) for register in registers], inputs


def _total(terms: Outputs, values: Array) -> Array:
    return np.asarray(terms(values).sum(axis=0))


def _refuse_mismatch(variable: Variable, left: Value, law: Law) -> None:
    if not law.draw:
        raise SettingsError("Nothing can be drawn from this. Use a distribution such as Normal(0, 1).")
    if law.is_discrete != variable.law.is_discrete:
        kinds = ("a count", "continuous") if variable.law.is_discrete else ("continuous", "for counts")
        raise SettingsError(f"{variable.name} is {kinds[0]}, and this distribution is {kinds[1]}.")
    if common_shape([left.shape, law.shape]) != left.shape:
        raise SettingsError(
            f"{variable.name} is one number here, and this gives {law.shape.length:,}. Is a sum(…) missing?"
        )


def _drawn(stages: Sequence[tuple[Indices, Outputs]], rows: Indices, rng: np.random.Generator, values: Array) -> Array:
    if len(stages) == 1:
        return stages[0][1](values, rng)
    values = values.copy()
    for own, draw in stages:  # the elements of a MultiNormal each depend on those before
        values[own] = draw(values, rng)
    return values[rows]
