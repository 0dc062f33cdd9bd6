"""What is known of the variance of a single draw, before any is made."""

from dataclasses import dataclass
from enum import Enum, auto


class DefectKind(Enum):
    DIVERGENT_INTEGRAL = auto()
    UNDEFINED_MEAN = auto()
    BARELY_INTEGRABLE = auto()  # too near the border of divergence to tell
    INFINITE_VARIANCE = auto()
    ROUNDING = auto()
    UNDECIDED = auto()  # the variance may be finite, but much of it lies beyond what floats can follow


@dataclass(frozen=True)
class Defect:
    """A fault of the problem itself, which no number of draws removes."""

    kind: DefectKind
    where: str  # as in “near x = 0”
    is_certain: bool = True


@dataclass(frozen=True)
class ReferenceVariance:
    sd: float | None = None  # None where it is not known
    defect: Defect | None = None

    @staticmethod
    def of_defect(kind: DefectKind, where: str, is_certain: bool = True) -> "ReferenceVariance":
        return ReferenceVariance(defect=Defect(kind, where, is_certain))
