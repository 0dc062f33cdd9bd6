"""The window: a tab for each experiment, built when it is first shown."""

import traceback
from pathlib import Path

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QFileDialog,
    QFrame,
    QLabel,
    QMainWindow,
    QStackedWidget,
    QTabBar,
    QWidget,
)

from mcgui.base.errors import OtherExperimentError, SettingsError
from mcgui.base.version import VERSION
from mcgui.experiments import EXPERIMENTS
from mcgui.files.examples import example
from mcgui.files.experiment import REOPENING, Saved, load
from mcgui.files.slides import neighbour
from mcgui.gui.controls import column, dropped_path, named, row
from mcgui.gui.keys import shown
from mcgui.gui.shell.autosave import Autosave
from mcgui.gui.shell.banner import Banner
from mcgui.gui.shell.gallery import Gallery
from mcgui.gui.shell.guide import Guide
from mcgui.gui.shell.menus import Menus
from mcgui.gui.shell.preferences import Preferences
from mcgui.gui.shell.sharing import Sharing
from mcgui.gui.shell.style import apply_style, theme_for
from mcgui.gui.tab.form.fields import TABLE_SUFFIXES
from mcgui.gui.tab.tab import Tab

_SIZE = QSize(1366, 768)
_LONGEST_ERROR = 200  # characters that the banner quotes; the traceback has the rest


class Window(QMainWindow):
    def __init__(self, preferences: Preferences, saved: Saved | None = None) -> None:
        super().__init__()
        self.setWindowTitle("mcgui")
        self.setAcceptDrops(True)
        self.preferences = preferences
        self.tabs: dict[str, Tab] = {}
        self._autosave = Autosave(self, preferences, self.tabs)
        self.presenting = False
        self.set_theme(preferences.theme)
        self.bar = named(QTabBar(drawBase=False, expanding=False), "Experiments")
        for kind in EXPERIMENTS.values():
            self.bar.addTab(kind.title)
        self._stack, top = QStackedWidget(), QFrame()
        top.setObjectName("top")
        top.setLayout(row(self.bar))
        self.setCentralWidget(centre := QWidget())
        centre.setLayout(column(top, self._stack, stretch=1))

        self.banner = Banner(self)
        self.banner.crashed.connect(self._crashed)
        self.sharing = Sharing(self, lambda: self.tab, self.banner, preferences)
        self.menus = Menus(self, self.menuBar())
        self.bar.currentChanged.connect(lambda index: self.show_tab(list(EXPERIMENTS)[index]))
        QApplication.styleHints().colorSchemeChanged.connect(self._restyle)
        room = self.screen().availableSize()
        self.resize(room.boundedTo(_SIZE))
        restored = self.restoreGeometry(QByteArray.fromBase64(preferences.geometry.encode("ascii", "ignore")))
        if not restored and room.height() < _SIZE.height() + 30:
            self.setWindowState(Qt.WindowState.WindowMaximized)  # or the title bar pushes the transport off the screen
        if saved:
            self.open(saved)
        else:
            self.show_tab(preferences.tab if preferences.tab in EXPERIMENTS else next(iter(EXPERIMENTS)))

    @property
    def tab(self) -> Tab:
        tab = self._stack.currentWidget()
        assert isinstance(tab, Tab)
        return tab

    def show_tab(self, name: str) -> None:
        if name not in self.tabs:
            tab = self.tabs[name] = Tab(EXPERIMENTS[name])
            tab.restyle(theme_for(self.preferences.theme), self.presenting)
            tab.set_form_width(self.preferences.form_width)
            tab.form_resized.connect(self._widen_forms)
            tab.told.connect(self.banner.tell)
            tab.form.carry_wanted.connect(self._carry)
            tab.editor.crashed.connect(self._crashed)
            tab.transport.copy_wanted.connect(self.sharing.copy_picture)
            tab.transport.export_wanted.connect(self.sharing.export)
            tab.canvas.menu_wanted.connect(self.menus.plot.popup)
            self._stack.addWidget(tab)
            self._autosave.resume(name)
        self.preferences.tab = name
        self._stack.setCurrentWidget(self.tabs[name])
        self.bar.setCurrentIndex(list(EXPERIMENTS).index(name))
        if not self.bar.hasFocus():
            self.tab.canvas.setFocus()

    def open(self, saved: Saved) -> None:
        self.show_tab(saved.settings.experiment)
        self.tab.editor.open(saved)

    def _carry(self, offer: OtherExperimentError) -> None:
        try:
            self.open(Saved(EXPERIMENTS[offer.experiment].from_values(offer.values)))
        except SettingsError as error:
            self.banner.tell(f"That cannot be run. {error}")

    def open_path(self, path: Path) -> None:
        try:
            saved = load(path)
        except SettingsError as error:
            self.banner.tell(str(error))
        else:
            self.preferences.remember(path)
            self.open(saved)

    def browse(self) -> None:
        kinds = f"Experiments and their pictures (*{' *'.join(REOPENING)});;All files (*)"
        if path := QFileDialog.getOpenFileName(self, "Open", str(self.preferences.export_folder()), kinds)[0]:
            self.open_path(Path(path))

    def turn_page(self, step: int) -> None:
        if saved := neighbour(self.tab.editor.wanted, step):
            self.open(saved)
        else:
            self.banner.tell(f"This is the {'last' if step > 0 else 'first'} experiment in its folder.", briefly=True)

    def copy(self) -> None:
        """Copies the selected result, if there is one, and otherwise the figure."""
        if isinstance(focused := self.focusWidget(), QLabel) and focused.hasSelectedText():
            QApplication.clipboard().setText(focused.selectedText())
        else:
            self.sharing.copy_picture()

    def show_gallery(self) -> Gallery:
        gallery = Gallery(self)
        gallery.chosen.connect(lambda name: self.open(example(name)))
        gallery.open()
        return gallery

    def show_guide(self) -> Guide:
        guide = Guide(self)
        guide.show()
        return guide

    def show_about(self) -> None:
        self.banner.tell(f"mcgui {VERSION}, a workbench for Monte Carlo methods. It is free, under the MIT licence.")

    def set_theme(self, choice: str) -> None:
        self.preferences.theme = choice
        self._restyle()

    def toggle_presentation(self) -> None:
        self.presenting = not self.presenting
        self.menuBar().setVisible(not self.presenting)
        self._restyle()
        self.tab.canvas.setFocus()
        if self.presenting:
            self.banner.tell(
                shown(
                    "Space plays, PgDown and PgUp turn to the next example or file, and Esc leaves presentation mode."
                ),
                briefly=True,
            )

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _widen_forms(self, width: int) -> None:
        self.preferences.form_width = width
        for tab in self.tabs.values():
            tab.set_form_width(width)

    def _restyle(self) -> None:
        theme = theme_for(self.preferences.theme)
        self.setStyleSheet(apply_style(theme))
        for tab in self.tabs.values():
            tab.restyle(theme, self.presenting)

    def _crashed(self, error: BaseException) -> None:
        traceback.print_exception(error)
        self.report_failure(error)

    def report_failure(self, error: BaseException) -> None:
        detail = str(error)[:_LONGEST_ERROR]
        self.banner.tell(f"Something went wrong inside mcgui ({type(error).__name__}: {detail}). You can carry on.")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if action := self.menus.plain_keys.get(event.key()):
            action.trigger()
        elif event.key() == Qt.Key.Key_Escape and self.presenting:
            self.toggle_presentation()
        elif event.key() == Qt.Key.Key_Escape:
            self.tab.canvas.setFocus()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if dropped_path(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        if path := dropped_path(event):
            self.receive(path)

    def receive(self, path: Path) -> None:
        """Takes a file from the desktop: an experiment, or a table for this tab."""
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        if path.suffix.lower() not in TABLE_SUFFIXES:
            self.open_path(path)
        elif not self.tab.form.load_table(path):
            self.banner.tell(f"{path.name} looks like a table, and this tab takes none. Drop it on a tab with Data.")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.banner.place()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.preferences.geometry = bytes(self.saveGeometry().toBase64().data()).decode()
        self._autosave.close()
        self.banner.finish()
        for tab in self.tabs.values():
            tab.player.close()
            tab.pins.stop()
