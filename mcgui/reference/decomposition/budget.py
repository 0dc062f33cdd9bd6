"""A limit on the work spent on one integral. It counts steps and not time, so every run finds the same."""

from mcgui.base.threads import raise_if_cancelled

# Work is in units of roughly a millisecond.
_MOST_WORK = 3000  # enough for several hundred different integrals in one variable, or a dozen in three
_QUADRATURE = {1: 3.0, 2: 100.0, 3: 220.0}  # by the number of variables
_USUAL_SIZE = 30  # nodes of a formula; a longer one costs more in proportion
_PER_NODE = 0.005  # to take a formula apart
_PER_OPERATION = 2e-6  # on an element of an array


class NoValueError(Exception):
    """The search is over: a part of the integral diverges, or the work allowed has been spent."""


class Budget:
    def __init__(self) -> None:
        self._left = float(_MOST_WORK)

    def spend_on_quadrature(self, variables: int, size: int) -> None:
        self._spend(_QUADRATURE[variables] * max(1, size / _USUAL_SIZE / variables))

    def spend_on_tree(self, size: int) -> None:
        self._spend(_PER_NODE * size)

    def spend_on_arrays(self, operations: float) -> None:
        self._spend(_PER_OPERATION * operations)

    def _spend(self, work: float) -> None:
        raise_if_cancelled()
        self._left -= work
        if self._left < 0:
            raise NoValueError
