"""Draws as blocks of named columns, which is how they leave a run."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import TypeAlias

from mcgui.base.arrays import Array
from mcgui.base.threads import raise_if_cancelled

Columns: TypeAlias = Mapping[str, Array]
WEIGHT = "weight"


@dataclass(frozen=True)
class DrawSeries:
    """The draws of one method, proposal or sampler. Nothing is drawn until `columns` is read, which it can be once."""

    case: str
    rows: int
    blocks: Iterable[Columns]  # at least one; they may go on beyond `rows`
    chains: int = 0  # if there are any, the rows go through them all at each iteration
    weighing: tuple[str, ...] = ()  # the columns that resampling uses up; without these, `weight` is a user's own name

    def columns(self) -> Iterator[Columns]:
        """Yields the blocks, up to the last row."""
        left = self.rows
        for block in self.blocks:
            raise_if_cancelled()
            yield {name: column[:left] for name, column in block.items()}
            if (left := left - length(block)) <= 0:
                return


def length(columns: Columns) -> int:
    return len(next(iter(columns.values())))


def free_name(name: str, taken: Iterable[str]) -> str:
    """Returns the name, with underscores after it if it is taken."""
    taken = set(taken)
    while name in taken:
        name += "_"
    return name


def beside(typed: Columns, added: Columns) -> Columns:
    """Returns both sets of columns. A typed name that is also an added one gives way."""
    own = {free_name(name, [*typed, *added]) if name in added else name: each for name, each in typed.items()}
    return {**own, **added}
