"""Decides what a tab runs: an edit of the form, something opened, or a step through the undo history."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from PySide6.QtCore import QObject, Signal

from mcgui.base.errors import SettingsError
from mcgui.files.examples import example, examples_of, first_example
from mcgui.files.experiment import Saved
from mcgui.gui.drawing.words.rich import typeset_ahead
from mcgui.gui.playback.player import Cue, Player
from mcgui.gui.playback.worker import Request
from mcgui.gui.tab.form.form import Form
from mcgui.gui.tab.history import History
from mcgui.language.writing import ProblemStatement
from mcgui.study.frame import Framing
from mcgui.study.planning import plan, revise
from mcgui.study.settings import ExperimentSettings
from mcgui.study.study import AnyStudy

REPEATS = 200
_SAME_PROBLEM = {"seed", "draws", "band", "method"}  # settings that leave a zoom meaningful


@dataclass(frozen=True)
class _Typing:
    """The runs made at pauses in one spell of typing. They undo as one.

    Each starts from the settings before the first, so that a parameter or a table is not lost for good just because a
    half-typed model had no use for it.
    """

    before: ExperimentSettings
    sent: Mapping[str, str]


@dataclass(frozen=True)
class _Intent:
    """Why a run was asked for."""

    request: Request
    sent: Mapping[str, str] | None = None  # the edited fields
    live: bool = False  # by a slider or a drag
    saved: Saved | None = None
    place: int | None = None  # in the undo history
    typing: _Typing | None = None  # at a pause, so that a refusal is not worth a word
    amending: bool = False  # it continues the spell of typing that made the last run


def _prepared(saved: Saved) -> AnyStudy:
    """Returns the study, once its annotations are typeset. A hundred intricate formulas take many seconds."""
    study = plan(saved.settings)
    typeset_ahead(text for own in saved.framing.annotations.values() for text in own.texts)
    return study


class Editor(QObject):
    began = Signal(object, bool)  # what was opened, or None after an edit; and whether the edit made another problem
    refused = Signal(str)  # with a message, unless one now stands under a field
    reframed = Signal(object)  # by undo or redo, with the run left as it is
    crashed = Signal(object)

    def __init__(
        self, kind: type[ExperimentSettings], form: Form, player: Player, framing: Callable[[], Framing]
    ) -> None:
        super().__init__(form)
        self._form, self._player, self._framing = form, player, framing
        self._examples = examples_of(kind.experiment)
        self.first_example = first_example(kind.experiment) or Saved(kind())
        self.source = self.first_example  # what was opened last, for its title and note
        self._source_statement: ProblemStatement | None = None
        self._history = History()
        self._intent: _Intent | None = None
        self._slid_again = False
        self._typing: _Typing | None = None
        self._draft: Mapping[str, str] = {}  # what was typed but not yet run, when the app was last left
        player.began.connect(self._began)
        player.failed.connect(self._failed)
        form.edited.connect(self._edited)
        form.paused.connect(lambda: self._edited(live=False, at_pause=True))
        form.typing_ended.connect(self._end_typing)
        form.example_chosen.connect(lambda name: self.open(example(name)))

    @property
    def settings(self) -> ExperimentSettings:
        return self._player.snapshot.study.settings if self._player.snapshot else self.source.settings

    @property
    def heading(self) -> tuple[str, str]:
        """Returns the title and the note of what was opened, while they still describe the problem on show."""
        edited = self.settings.differences(self.source.settings) - {"seed", "repeats"}
        return ("", "") if edited else (self.source.title, self.source.note)

    @property
    def wanted(self) -> Saved:
        """Returns what was opened last, even if its run has not begun yet."""
        return (self._intent and self._intent.saved) or self.source

    def open(self, saved: Saved, place: int | None = None) -> None:
        """Runs a saved experiment. One with results goes to its saved frame; any other plays from the start."""
        if self._intent and self._intent.saved and not self._history.entries:
            self.keep_for_undo(self._intent.saved)  # it has not begun, and may be all that is left of earlier work
        self._draft, self._typing = {}, None
        cue = Cue(playing=False, share=1.0, at=saved.at) if saved.estimates or saved.at else Cue()
        request = self._player.start(lambda: _prepared(saved), cue if place is None else self._player.in_place())
        self._intent, self._slid_again = _Intent(request, saved=saved, place=place), False

    def resume(self, saved: Saved, draft: Mapping[str, str]) -> None:
        self.open(saved)
        self._draft = draft

    def keep_for_undo(self, saved: Saved) -> None:
        self._history.record(saved, sliding=False)

    @property
    def is_waiting(self) -> bool:
        """Returns whether an edit or a file has yet to be run or refused."""
        return self._intent is not None

    @property
    def draft(self) -> Mapping[str, str]:
        """Returns what the form holds beyond the settings that are running."""
        return self._draft or self._form.changes()

    def commit_in_place(self) -> None:
        """Runs what is still being typed, and keeps the playhead where it is."""
        if not self._intent and self._form.changes():
            self._edited(live=True)

    def undo(self, steps: int = -1) -> None:
        """Steps through the history. An edit that was refused is undone first."""
        place = self._intent.place if self._intent and self._intent.place is not None else self._history.place
        if self._form.changes() and self._player.snapshot and not self._intent:
            self._form.show_settings(self.settings, None)
        elif 0 <= place + steps < len(self._history.entries):
            entry, current = self._history.entries[place + steps], self._history.current
            if (
                not self._intent
                and entry.settings == self.settings
                and current
                and replace(entry, framing=current.framing) == current
            ):
                self._history.go_to(place + steps)
                self.reframed.emit(entry.framing)
            else:
                self.open(entry, place + steps)

    def note_framing(self, continuing: bool = False) -> None:
        """Makes the framing a step of the history. A turn to another page or plot is kept, but is no step."""
        history, framing = self._history, self._framing()
        if not (current := history.current):
            return
        entry, before = (
            replace(current, framing=framing),
            replace(current.framing, page=framing.page, plot=framing.plot),
        )
        if before == framing:
            history.entries[history.place] = entry
        else:
            self._typing = None
            history.record(entry, sliding=replace(before, zooms=framing.zooms) == framing, amending=continuing)

    def toggle_repeat(self) -> None:
        if repeats := self.settings.values().get("repeats"):
            self._form.enter({"repeats": 1 if repeats > 1 else REPEATS}, live=False)

    def _end_typing(self) -> None:
        self._typing = None

    def _edited(self, live: bool, at_pause: bool = False) -> None:
        if live and self._intent:
            self._slid_again = True  # one run at a time, or a quick drag would never show any
            return
        settings, sent = self.settings, self._form.changes()
        if not sent and not self._intent:
            self._form.show_error(None)
            return
        typing, amending = _Typing(settings, sent), False
        if self._typing and sent.keys() <= self._typing.sent.keys():
            typing, amending = _Typing(self._typing.before, {**self._typing.sent, **sent}), True
        changes = {name: text or None for name, text in typing.sent.items()}  # an emptied field asks for its default
        request = self._player.start(
            lambda: revise(typing.before, changes, drops_drafts=True), self._player.in_place() if live else Cue()
        )
        self._intent = _Intent(request, sent, live, typing=typing if at_pause else None, amending=amending)

    def _answered(self, request: Request) -> _Intent:
        """Returns why a request was made. An earlier one can still answer once a later one has failed."""
        intent = self._intent
        if intent is None or intent.request is not request:
            return _Intent(request, {})
        self._intent = None
        return intent

    def _began(self, request: Request) -> None:
        assert self._player.snapshot
        intent, settings, statement = self._answered(request), self.settings, self._player.snapshot.study.reading
        previous = self._history.entries[self._history.place].settings if self._history.entries else settings
        self._typing = intent.typing
        if intent.saved:
            self.source, self._source_statement = intent.saved, statement
        self.began.emit(intent.saved, not intent.live and bool(settings.differences(previous) - _SAME_PROBLEM))
        title, note = self.heading
        if intent.place is None:
            entry = Saved(settings, None, self._framing(), (), title, note, self.source.origin)
            self._history.record(entry, intent.live, intent.amending)
        else:
            self._history.go_to(intent.place)
        self._form.show_settings(settings, intent.sent)
        name = next((name for name, each in self._examples.items() if each.title == title), None)
        self._form.show_note(name, self.source.note if statement == self._source_statement else "")
        if intent.sent == {} and not self._intent:
            self._form.commit()  # the later edit is still in the form, and needs its message again
        if draft := self._draft:
            self._draft = {}
            self._form.restore(draft)
        self._resume_slide()

    def _failed(self, request: Request, error: Exception) -> None:
        intent, message = self._answered(request), ""
        opened = intent.saved
        if not isinstance(error, SettingsError):
            self.crashed.emit(error)
        elif intent.typing:
            pass  # the text is not finished, and the last good run plays on
        elif opened or error.setting not in self._form.fields:
            message = f"That cannot be run. {error}"
        else:
            self._form.show_error(error)
            message = str(error) if self._form.isHidden() else ""
        self.refused.emit(message)
        if not self._player.snapshot and not self._intent and opened is not self.first_example:
            self.open(self.first_example)
        if opened and opened.origin and isinstance(error, SettingsError):
            self._offer_for_mending(opened.settings)
        self._resume_slide()

    def _offer_for_mending(self, settings: ExperimentSettings) -> None:
        """Puts the settings of a file that cannot be run into the form, where its fault can be seen and corrected."""
        shown = {name: getattr(settings, name) for name in settings.specs()}
        draft = {
            name: "" if value is None else settings.specs()[name].kind.show(value) for name, value in shown.items()
        }
        if self._intent:
            self._draft = draft
        else:
            self._form.restore(draft)

    def _resume_slide(self) -> None:
        if self._slid_again:
            self._slid_again = False
            self._edited(live=True)
