"""Lines about part of a vector, such as z[1] ~ … and z[t] ~ Normal(z[t − 1], q), as lines about whole names."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from mcgui.language.distributions.families import FAMILIES
from mcgui.language.reading.distribution import as_draws
from mcgui.language.reading.model import Loop, Statement, offset_from, with_elements
from mcgui.language.syntax.vectors import INDEX, LIST, MODEL_FAMILIES, RANGE
from mcgui.language.tree import Apply, Name, Node, Number, apply, bind, descend, is_op, operands, substitute

MOST_ELEMENTS = 200  # that are set one by one; each is worked out in a pass of its own, which is slow


class Elements:
    """`typed` has the lines with the range of each letter that needs one, and `whole` has them ready to compile."""

    def __init__(
        self, statements: Sequence[Statement], parameters: Mapping[str, float], columns: Mapping[str, int]
    ) -> None:
        self._numbers, self._lengths, given = dict(parameters), dict(columns), {*parameters, *columns}
        for each in statements:
            if each.sign == "=" and not each.index:
                given.update(each.names)
                self._learn(each)
        self._firsts: dict[str, int] = {}  # of each vector that is set piecemeal: the last element with its own line
        for each in statements:
            if each.index and (index := offset_from("", each.index)) is not None:
                for name in set(each.names) - given:
                    self._firsts[name] = max(index, self._firsts.get(name, index))
        self._statements = statements
        typed = [self._with_loop(each) for each in statements]
        # A range that follows such a line, as in “, t = 2..10”, is that line's alone.
        taken = [(each.place.line, each.loop.letter) for each in typed if each.loop]
        self.typed = [each for each in typed if each.loop or (each.place.line, *each.names) not in taken]
        self.whole = self._expanded(self._inlined(self.typed))

    def _learn(self, definition: Statement) -> None:
        elements = operands(definition.tree, LIST)
        if (number := self._whole(definition.tree)) is not None:
            self._numbers |= dict.fromkeys(definition.names, number)
        elif len(elements) > 1 and all(isinstance(each, Number) or is_op(each, "neg") for each in elements):
            self._lengths |= dict.fromkeys(definition.names, len(elements))

    def _whole(self, node: Node) -> int | None:
        """Returns the whole number that this is, if it is a sum of numbers, parameters and lengths of data."""
        if isinstance(node, Apply) and node.op == "length" and isinstance(node.args[0], Name):
            return self._lengths.get(node.args[0].name)
        if isinstance(node, Apply) and node.op == "add":
            terms = [term for arg in node.args if (term := self._whole(arg)) is not None]
            return sum(terms) if len(terms) == len(node.args) else None
        return offset_from("", bind(node, self._numbers))

    def _with_loop(self, statement: Statement) -> Statement:
        """Returns a line that looks back, or that goes on from a first element, with the range of its letter."""
        if (loop := statement.loop) and (last := self._whole(loop.last)) is not None:
            return replace(statement, loop=replace(loop, last=Number(float(last))))
        if loop or not statement.index or not isinstance(letter := operands(statement.index, "add")[0], Name):
            return statement
        name, lead = statement.names[0], offset_from(letter.name, statement.index)
        ranges = [each for each in self._statements if each.names == (letter.name,)]
        if lead is None or letter.name in {*self._numbers, *self._lengths}:
            return statement
        if name in self._firsts:
            ranges.sort(key=lambda each: each.place.line != statement.place.line)
            if ranges and isinstance(typed := ranges[0].tree, Apply) and typed.op == RANGE:
                return replace(statement, loop=Loop(letter.name, *typed.args))
            indexed = (vector for each in self._statements for vector, _ in indexed_by(each, letter.name))
            if not (length := next(filter(None, map(self._lengths.get, indexed)), None)):
                raise statement.place.error(
                    f"Nothing says how far {letter.name} runs. Add its range, as in “, {letter.name} = 2..30”."
                )
            first, last = self._firsts[name] + 1 - lead, length - lead
        else:
            offsets = [offset for _, offset in indexed_by(statement, letter.name)]
            if ranges or name not in self._lengths or not any(offsets):
                return statement
            first, last = 1 - min(offsets), self._lengths[name] - max(offsets)
        return replace(statement, loop=Loop(letter.name, Number(float(first)), Number(float(last))))

    def _inlined(self, statements: Sequence[Statement]) -> list[Statement]:
        """Returns the lines with each m[t] = … that has no first element written into those that share its loop."""
        lines = list(statements)
        for at in range(len(lines)):
            line = lines[at]
            is_partial = line.loop and line.index == Name(line.loop.letter) and self._whole(line.loop.first) != 1
            is_drawn = any(is_op(part, *FAMILIES, *MODEL_FAMILIES) for part in descend(as_draws(line.tree)))
            if is_partial and line.sign == "=" and not is_drawn and line.names[0] not in {*self._firsts, *line.uses}:
                lines = [_written_in(line, each) for each in lines]
                if not any(line.names[0] in each.uses for each in lines):
                    lines[at] = replace(line, names=())
        return [each for each in lines if each.names or not each.sign]

    def _expanded(self, statements: Sequence[Statement]) -> list[Statement]:
        lines: list[Statement] = []
        vectors: dict[str, dict[int, Statement]] = {name: {} for name in self._firsts}
        for statement in statements:
            if not (statement.index and statement.names[0] in vectors):
                loop = statement.loop
                lines.append(_at(statement, apply(RANGE, loop.first, loop.last)) if loop else statement)
                continue
            for line in self._turns(statement):
                assert line.index
                if (index := self._whole(line.index)) is None:
                    raise line.place.error("Set the other elements by a letter, as in z[t] ~ …, t = 2..10.")
                lines.append(self._of_elements(line, index))
                vectors[line.names[0]].setdefault(index, line)
                if sum(map(len, vectors.values())) > MOST_ELEMENTS:
                    raise line.place.error(
                        f"At most {MOST_ELEMENTS} elements can be set one by one. For a longer series, add up its "
                        "steps, as in z = cumsum(step), or use the Random walk tab."
                    )
        set_names = {name for each in lines for name in each.names}
        for line in lines:
            if missing := sorted(name for name in line.uses - set_names if name.endswith("]")):
                raise line.place.error(f"This needs {missing[0]}, which no line sets. Add one, or change the range.")
        return [*lines, *(_vector(name, elements) for name, elements in vectors.items())]

    def _turns(self, statement: Statement) -> Iterator[Statement]:
        if not (loop := statement.loop):
            yield statement
            return
        first, last = self._whole(loop.first), self._whole(loop.last)
        if first is None or last is None or not last - first >= 0:
            raise statement.place.error(f"The range of {loop.letter} must rise between whole numbers, as 2..10 does.")
        yield from (_at(statement, Number(float(turn))) for turn in range(first, min(last, first + MOST_ELEMENTS) + 1))

    def _of_elements(self, line: Statement, index: int) -> Statement:
        def element(name: str, place: Node) -> Node:
            whole = self._whole(place)
            return apply(INDEX, Name(name), place) if whole is None else Name(f"{name}[{whole}]")

        own: dict[str, Node] = {name: Name(f"{name}[{index}]") for name in line.names}
        limits = line.truncation and substitute(with_elements(line.truncation, self._firsts, element), own)
        tree = with_elements(line.tree, self._firsts, element)
        return Statement(line.place, line.sign, tuple(f"{name}[{index}]" for name in own), tree, None, limits)


def indexed_names(statement: Statement) -> list[tuple[str, Node]]:
    """Returns each name that a line indexes, on either side, with its index."""
    pairs = [part.args for part in descend(statement.tree) if isinstance(part, Apply) and part.op == INDEX]
    pairs += [(Name(name), statement.index) for name in statement.names if statement.index]
    return [(vector.name, index) for vector, index in pairs if isinstance(vector, Name)]


def indexed_by(statement: Statement, letter: str) -> list[tuple[str, int]]:
    """Returns each vector that a line indexes by this letter, with what is added to the letter."""
    offsets = [(name, offset_from(letter, index)) for name, index in indexed_names(statement)]
    return [(name, offset) for name, offset in offsets if offset is not None]


def _at(statement: Statement, value: Node) -> Statement:
    """Returns a line of a loop with this in place of its letter."""
    assert statement.loop
    letter = {statement.loop.letter: value}
    index, limits = (each and substitute(each, letter) for each in (statement.index, statement.truncation))
    return replace(statement, tree=substitute(statement.tree, letter), index=index, truncation=limits, loop=None)


def _written_in(definition: Statement, line: Statement) -> Statement:
    def element(name: str, index: Node) -> Node:
        return definition.tree if index == definition.index else apply(INDEX, Name(name), index)

    names: Collection[str] = definition.names if line.loop == definition.loop else ()
    return replace(line, tree=with_elements(line.tree, names, element))


def _vector(name: str, elements: Mapping[int, Statement]) -> Statement:
    place, last = next(iter(elements.values())).place, max(elements)
    if missing := next((at for at in range(1, max(min(last, MOST_ELEMENTS + 1), 2) + 1) if at not in elements), None):
        raise place.error(f"No line sets {name}[{missing}]. Add one, or set them all, as in {name}[1..10] ~ ….")
    return Statement(place, "=", (name,), Apply(LIST, tuple(Name(f"{name}[{at}]") for at in range(1, last + 1))))
