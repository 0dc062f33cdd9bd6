"""Plays a run. The worker computes history; all that moves here is a playhead, so speed cannot change a number."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from mcgui.gui.drawing.header.typeset import Typeset
from mcgui.gui.playback.worker import Request, Worker
from mcgui.study.model import frame_at
from mcgui.study.study import AnySnapshot, AnyStudy

_WATCH_SECONDS = 10.0  # that a whole run takes at normal speed
_FRAME_MS, _FLAT_OUT_MS, _EAGER_MS, _IDLE_MS = 16, 8, 4, 250
# Seconds between frames while the worker is behind, since drawing holds it up. With the ticks, that is 31 a second.
_FLAT_OUT_PAUSE = 0.028
_TYPESETTING, _PATIENCE = 0.7, 0.3  # seconds
_SETTLE = 0.07  # seconds that the old picture may stand while a new run catches up with the playhead
# After this share of the wait, a run at under this share of the pace it needs is shown without waiting longer.
_FAIR_TRIAL, _HOPELESS_PACE = 0.4, 0.25
_LONGEST_TICK = 0.1  # seconds; a stall in the window must not make the playhead leap
_FEWEST_FRAMES = 20  # a shorter run plays at the pace of this many, or it would crawl
_LOOK_AHEAD = 0.3  # seconds of playing that the worker keeps ready
_STEP_SECONDS = 0.9  # that the stages of one step take to play
_QUICKEST_STEP = 0.2  # seconds; the stages of steps that come faster cannot be followed, so they show at once
_STAGED_SHARE = 0.7  # of a frame's time in slow play, which leaves the rest to look at the finished step


@dataclass(frozen=True)
class Cue:
    """Where a new run starts: at a place on the timeline, or at a share of it."""

    playing: bool = True
    share: float = 0.0
    at: int | None = None


class Player(QObject):
    began = Signal(object)  # the request whose run is now on show
    failed = Signal(object, object)  # a request and its exception
    changed = Signal()
    phased = Signal()  # only the phase has changed
    delayed = Signal()  # a request is taking long enough to be worth a word

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.snapshot: AnySnapshot | None = None
        self.problem: Typeset | None = None
        self.frame = 0
        self.stalled = 0  # steps taken since the frame's checkpoint, such as rejected proposals
        self.phase = 1.0  # how much of the step to this frame has been played, from 0 to 1
        self.playing = False
        self.speed = 1.0
        self.awaited: Request | None = None
        self._position = 0.0  # in frames; ahead of `frame` while the worker catches up
        self._cue, self._asked, self._began = Cue(), 0.0, 0.0
        self._stepped = 0.0  # when Step was last pressed
        self._step_seconds = 0.0  # that a move to the next frame takes to play; 0 shows it at once
        self._shown: Request | None = None
        self._failure: object = None
        self._drawn: object = None
        self._next_drawing = 0.0  # the time before which a run that is catching up keeps its frame
        self._worker = Worker()
        self._clock = time.perf_counter()
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._worker.start()

    @property
    def last(self) -> int:
        return len(self.snapshot.checkpoints) - 1 if self.snapshot else 0

    @property
    def target(self) -> int:
        return min(int(self._position), self.last)

    @property
    def is_hurried(self) -> bool:
        """Returns whether frames are passing too fast for their steps to be played."""
        return (self.playing or self.frame < self.target) and not self._step_seconds

    @property
    def is_settled(self) -> bool:
        """Returns whether nothing more will change until the user acts."""
        return bool(
            self.snapshot
            and self.snapshot.examined
            and (latest := self._worker.latest)
            and latest[0] is self._shown
            and not (self.awaited or self.playing)
            and self.frame == self.target
            and self.phase == 1
        )

    def start(self, plan: Callable[[], AnyStudy], cue: Cue) -> Request:
        self.awaited, self._cue, self._asked = Request(plan), cue, time.perf_counter()
        self._worker.submit(self.awaited)
        self._wake()
        return self.awaited

    def in_place(self) -> Cue:
        """Returns a cue that continues from the playhead, so that only a changed setting shows."""
        return Cue(self.playing, self.target / max(self.last, 1))

    def set_active(self, active: bool) -> None:
        """Starts or stops the clock and the worker, so that a hidden tab does no work."""
        if active:
            self._clock = time.perf_counter()
            self._timer.start(_EAGER_MS)
        else:
            self._timer.stop()
            self._worker.want(-1)

    def close(self) -> None:
        self._timer.stop()
        self._worker.close()

    def seek(self, frame: int, playing: bool = False) -> None:
        self._position, self.playing = float(min(max(frame, 0), self.last)), playing
        self._step_seconds = 0.0
        self._cue = Cue(playing, self._position / max(self.last, 1) if self.last else float(frame > 0))
        self._wake()

    def toggle(self) -> None:
        if self.playing or self.frame < self.target:
            self.seek(self.frame)
        else:
            self.seek(0 if self.frame == self.last else self.frame, playing=True)

    def restart(self) -> None:
        """Goes back to the first frame, and plays on only if it was playing."""
        self.stalled = 0
        self.seek(0, playing=self.playing)

    def step(self, frames: int = 1) -> None:
        stalls = self._can_stall() if frames > 0 else self.stalled > 0
        self.seek(self.frame if stalls else self.frame + frames)
        self._step_seconds = _STEP_SECONDS if frames > 0 and self._clock > self._stepped + _QUICKEST_STEP else 0.0
        if stalls:
            self.stalled, self.phase = self.stalled + (1 if frames > 0 else -1), 0.0
        self._stepped = self._clock

    def finish(self) -> None:
        self.seek(self.last + 1)

    def _can_stall(self) -> bool:
        """Returns whether the next step leaves the timeline where it is."""
        if not (snapshot := self.snapshot) or self.frame >= min(self.last, snapshot.frames):
            return False
        return self.stalled < snapshot.study.stalls(snapshot, int(snapshot.checkpoints[self.frame]))

    def _wake(self) -> None:
        self._clock, self._next_drawing = time.perf_counter(), 0.0
        if self._timer.isActive():
            self._timer.start(_EAGER_MS)

    def _take_news(self, now: float) -> None:
        worker = self._worker
        if (failure := worker.failure) and failure is not self._failure:
            self._failure = failure
            if failure[0] is self.awaited:
                self.awaited = None
                self.failed.emit(*failure)
            elif failure[0] is self._shown:
                self.seek(self.frame)
                self.failed.emit(*failure)
        if not (latest := worker.latest):
            return
        request, snapshot = latest
        if request is self._shown:
            self.snapshot = snapshot
        elif request is self.awaited or not self.awaited:
            cue = self._cue
            position = (
                cue.share * (len(snapshot.checkpoints) - 1)
                if cue.at is None
                else frame_at(snapshot.checkpoints, cue.at)
            )
            worker.want((position + 1) / len(snapshot.checkpoints))
            ready = snapshot.frames > position and (snapshot.examined or not self.snapshot)
            waited = (now - self._asked) / _SETTLE
            hopeless = (
                snapshot.examined and waited > _FAIR_TRIAL and snapshot.frames < _HOPELESS_PACE * waited * position
            )
            if snapshot.frames and (ready or hopeless or waited > 1):
                self.snapshot, self._shown, self.awaited, self._began = snapshot, request, None, now
                self._position, self.playing = round(position), cue.playing
                self.frame, self.stalled, self.phase = min(self.target, snapshot.frames - 1), 0, 1.0
                self._next_drawing = 0.0
                self.began.emit(request)
                if failure and failure[0] is request:
                    self._failure = None  # it failed after its first frames, and must say so again now that they show

    def _move_playhead(self, frame: int, elapsed: float) -> None:
        """Moves to a frame. A move to the very next one starts its step, which later calls play on."""
        if not self._step_seconds or frame not in (self.frame, self.frame + 1):
            self.phase = 1.0
        else:
            self.phase = 0.0 if frame > self.frame else min(self.phase + elapsed / self._step_seconds, 1.0)
        if self.playing and self._step_seconds and frame > self.frame and self._can_stall():
            self._position, self.stalled = float(self.frame), self.stalled + 1
        elif frame != self.frame:
            self.frame, self.stalled = frame, 0

    def _tick(self) -> None:
        now = time.perf_counter()
        elapsed, self._clock = min(now - self._clock, _LONGEST_TICK), now
        self._take_news(now)
        if self.awaited and now > self._asked + _PATIENCE:
            self.delayed.emit()
        if not (snapshot := self.snapshot):
            return
        rate = max(self.last, _FEWEST_FRAMES) / _WATCH_SECONDS * self.speed
        if self.playing:
            self._position = max(self._position, min(self._position + rate * elapsed, snapshot.frames))
            self._step_seconds = min(_STAGED_SHARE / rate, _STEP_SECONDS) if rate < 1 / _QUICKEST_STEP else 0.0
        phase = self.phase
        if snapshot.frames > self.target or now >= self._next_drawing:
            self._move_playhead(max(0, min(self.target, snapshot.frames - 1)), elapsed)
        self.playing &= self.frame < self.last
        latest = self._worker.latest
        if latest and latest[0] is self._shown:
            self._worker.want((self._position + 1 + _LOOK_AHEAD * rate * self.playing) / len(snapshot.checkpoints))
        problem = self._worker.problem
        current = problem[1] if problem and problem[0] == snapshot.study.reading else None
        # Plain text stands in if typesetting is slow, so that new results never sit under an old problem for long.
        self.problem = current or (
            Typeset.plain(snapshot.study.reading.text) if now > self._began + _TYPESETTING else None
        )
        place = (self.frame, self.stalled, self.target, self.last, self.is_hurried)
        state = (self._shown, place, snapshot.examined, self.playing, self.problem)
        if state != self._drawn and snapshot.frames:
            self._drawn, self._next_drawing = state, now + _FLAT_OUT_PAUSE
            self.changed.emit()
        elif phase != self.phase:
            self.phased.emit()
        if self.awaited or (now < self._asked + 2 * _SETTLE and not self.playing):
            interval = _EAGER_MS
        elif self.frame < self.target:
            interval = _FLAT_OUT_MS
        elif self.is_settled and current:
            interval = _IDLE_MS
        else:
            interval = _FRAME_MS
        if self._timer.isActive() and interval != self._timer.interval():
            self._timer.start(interval)
