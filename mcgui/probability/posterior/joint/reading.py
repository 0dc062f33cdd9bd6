"""A model written out as a book prints it, with an index on each line that is about a vector."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from mcgui.language.model_writing import one_below_another, write_model
from mcgui.language.reading.model import Statement
from mcgui.language.syntax.vectors import INDEX, MODEL_FAMILIES, VECTOR_FAMILIES
from mcgui.language.tree import Apply, Name, Node, apply, descend, is_op
from mcgui.language.writing import ProblemStatement, latex_text
from mcgui.probability.posterior.joint.compiler import JointCompiler
from mcgui.probability.program.vector_calls import is_vector_call

_NO_DATA = "No line is about the data, so this is the prior"


def _takes_vectors(tree: Node) -> bool:
    return any(isinstance(part, Apply) and part.op != INDEX and is_vector_call(part) for part in descend(tree))


def write_joint(
    compiler: JointCompiler, statements: Sequence[Statement], remarks: Sequence[ProblemStatement], has_data: bool
) -> ProblemStatement:
    lengths = {name: value.shape.length for name, value in compiler.values.items()}
    letter = next((each for each in "ijk" if each not in lengths), None)

    def indexed(node: Node) -> Node:
        if isinstance(node, Name):
            return apply(INDEX, node, Name(letter)) if letter and lengths.get(node.name) else node
        if isinstance(node, Apply) and node.op == INDEX and isinstance(node.args[1], Name):
            return apply(INDEX, node.args[0], indexed(node.args[1]))
        if not isinstance(node, Apply) or is_vector_call(node) or node.op in MODEL_FAMILIES:
            return node
        return Apply(node.op, tuple(map(indexed, node.args)))

    lines, ranges = [], []
    for each in statements:
        is_elementwise = each.sign == "~" or (each.sign == "=" and indexed(each.tree) != each.tree)
        is_elementwise &= not (each.loop or is_op(each.tree, *VECTOR_FAMILIES))
        length = lengths.get(each.names[0]) if is_elementwise else None
        if length and letter and each.index is None and (each.sign == "~" or not _takes_vectors(each.tree)):
            each = replace(each, index=Name(letter), tree=indexed(each.tree))
        is_ranged = length and each.sign == "~"
        index = (
            each.index.name if is_ranged and isinstance(each.index, Name) and each.index.name not in lengths else None
        )
        lines.append(each)
        ranges.append((f", {index} = 1..{length}", rf",\quad {index} = 1,\ldots,{length}") if index else ("", ""))
    if has_data and not compiler.likelihoods:
        remarks = [*remarks, ProblemStatement(_NO_DATA, latex_text(_NO_DATA))]
    written = write_model(lines, remarks)
    pairs = zip(written.text.split("\n"), written.latex.split("\n"), strict=True)
    ranges += [("", "")] * written.text.count("\n")
    return one_below_another(
        [ProblemStatement(text + more[0], latex + more[1]) for (text, latex), more in zip(pairs, ranges, strict=False)]
    )
