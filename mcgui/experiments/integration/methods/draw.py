"""What is recorded of a draw, to show it as a step."""

from collections.abc import Sequence
from dataclasses import dataclass

from mcgui.base.arrays import Array
from mcgui.base.numbers import short
from mcgui.language.writing import pretty
from mcgui.plots.latest_draw import DIGITS
from mcgui.reference.integrand import Integrand


def _written(value: float) -> str:
    """Returns a few digits, but all four of a volume such as 1024, which would look wrong if rounded."""
    return short(value, DIGITS + (1e3 <= abs(value) < 1e4))


@dataclass(frozen=True)
class Evaluation:
    """One use of the formula."""

    place: tuple[float, ...]  # its first two coordinates
    height: float
    weight: float

    @property
    def term(self) -> float:
        return self.height * self.weight if self.weight else 0.0

    def words(self, names: Sequence[str]) -> str:
        """Returns where it is, and its value with any weight."""
        more = ["…"] * (len(names) > len(self.place))
        values = ", ".join([*(short(each, DIGITS) for each in self.place), *more])
        where = f"({values})" if len(names) > 1 else f"{pretty(names[0])} = {values}"
        if not self.weight:
            return f"{where} has no weight, so it counts as 0"
        weight, term = _written(self.weight), _written(self.term)
        weighted = f" × weight {weight} = {term}" if weight != "1" else ""
        return f"{where} gives {_written(self.height)}{weighted}"


@dataclass(frozen=True)
class Draw:
    number: int  # of its last evaluation, on the timeline
    evaluations: tuple[Evaluation, ...]
    words: str


def read_evaluation(integrand: Integrand, columns: Array) -> tuple[Evaluation, Array]:
    """Returns the evaluation in the first columns, as `Integrand.shown` gave them, and the columns that are left."""
    width = min(integrand.dimensions, 2) + 2
    *place, height, weight = columns[:width].tolist()
    return Evaluation(tuple(place), height, weight), columns[width:]
