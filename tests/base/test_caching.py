"""One object's cached property must not hold up another's, or runs that share the pool deadlock."""

import threading

from mcgui.base.caching import cached_property


class Waiting:
    def __init__(self, other=None):
        self.other = other

    @cached_property
    def finished(self):
        if self.other is None:
            return True
        thread = threading.Thread(target=lambda: self.other.finished, daemon=True)
        thread.start()
        thread.join(5)
        return not thread.is_alive()


def test_a_property_may_wait_for_a_thread_that_wants_it_of_another_object():
    waiting = Waiting(Waiting())
    assert waiting.finished
    assert "finished" in vars(waiting)
