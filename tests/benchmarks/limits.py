"""Each limit, just below and far above, under a cap on memory and time: python -m tests.benchmarks.limits [WORD...]

Times are of the processor. "Deaf" is the longest stretch in which the work could not be stopped. It needs Linux.
"""

import os
import resource
import signal
import sys
import time
import traceback

from mcgui import Chains, SettingsError, Simulation, Walk, run
from mcgui.base.threads import Cancelled, stopped_by
from mcgui.study.planning import plan
from tests.limits import ABOVE, BELOW

MEMORY, SECONDS = 2 << 30, float(os.environ.get("MCGUI_LIMIT_SECONDS", "4"))


class Watch:
    """Stops the work after its time, and notes the longest gap between two chances to do so."""

    def __init__(self):
        self.start = self.last = time.process_time()
        self.deaf, self.place = 0.0, ""

    def __call__(self):
        now = time.process_time()
        if now - self.last > self.deaf:
            caller = sys._getframe(1).f_back
            self.deaf, self.place = (
                now - self.last,
                f"{caller.f_code.co_filename.split('mcgui/')[-1]}:{caller.f_lineno}",
            )
        self.last = now
        return now - self.start > SECONDS


def follow(make, watch):
    outcome = "no frame yet"
    try:
        with stopped_by(watch):
            for snapshot in plan(make()).snapshots():
                outcome = f"{snapshot.done:,} of {snapshot.checkpoints[-1]:,}" + ", unexamined" * (
                    not snapshot.examined
                )
                if watch():
                    break
    except Cancelled:
        pass
    except SettingsError as error:
        return f"refused: {error}"[:170]
    if outcome != "no frame yet" and snapshot.frames:
        watch()
        start = time.process_time()
        for page in snapshot.study.pages:
            snapshot.view(-1, page.key)
        outcome += f"; views {time.process_time() - start:.1f} s"
        watch.last = time.process_time()
    return outcome


def measure(name, make):
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))

    def overdue(*_):
        raise TimeoutError

    signal.signal(signal.SIGPROF, overdue)
    signal.setitimer(signal.ITIMER_PROF, SECONDS + 8)
    watch = Watch()
    try:
        outcome = follow(make, watch)
    except Exception:
        outcome = "FAILED\n" + traceback.format_exc(-7)
    watch()
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    deaf = f"deaf {watch.deaf:.1f} s" + f" before {watch.place}" * (watch.deaf > 1)
    print(f"{name}: {watch.last - watch.start:.1f} s, {megabytes} MB, {deaf}; {outcome}", flush=True)


def main(words):
    os.environ["MCGUI_THREADS"] = "1"
    for settings in (Simulation(draws=10), Walk(show="x", steps=2), Chains(iterations=5)):
        run(settings)  # so that no case pays for the imports
    cases = {f"above, {name}": make for name, (make, _) in ABOVE.items()}
    for name, make in (cases | {f"below, {name}": make for name, make in BELOW.items()}).items():
        if words and not any(word in name for word in words):
            continue
        if not os.fork():
            measure(name, make)
            os._exit(0)
        if status := os.wait()[1]:
            print(f"{name}: FAILED with status {status}", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
