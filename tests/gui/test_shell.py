import pytest
from PySide6.QtCore import QPoint
from PySide6.QtGui import QColor

from mcgui import example
from mcgui.files.examples import examples_of
from mcgui.gui.controls import button
from mcgui.gui.drawing.theme import THEMES
from mcgui.gui.shell.autosave import Autosave
from tests.gui.gestures import Key, is_whole


def colours(widget, area):
    image = widget.grab(area).toImage()
    return [image.pixelColor(x, y).name() for x in range(image.width()) for y in range(image.height())]


@pytest.mark.parametrize("theme", THEMES)
def test_a_highlighted_row_can_be_read(window, theme):
    window.set_theme(theme)
    picker, menu = window.tab.form.examples, window.menus.plot
    picker.showPopup()
    view = picker.view()
    rows = [colours(view.viewport(), view.visualRect(view.currentIndex()))]
    picker.hidePopup()
    menu.popup(QPoint())
    menu.setActiveAction(menu.actions()[0])
    rows.append(colours(menu, menu.actionGeometry(menu.actions()[0])))
    menu.close()
    for row in rows:
        ground = max(set(row), key=row.count)
        assert ground == THEMES[theme].series[0]
        assert sum(abs(QColor(each).lightness() - QColor(ground).lightness()) > 80 for each in row) > 100


def test_repeat_keeps_the_name_of_the_example(window, qtbot):
    window.tab.transport.repeat.click()
    qtbot.waitUntil(lambda: window.tab.editor.settings.repeats == 200, timeout=30_000)
    assert window.tab.form.examples.currentData() == "first-integral"
    assert window.tab.form.note.isVisible()


def test_every_tab_fits_a_small_screen_with_each_title_and_note(window, qtbot, monkeypatch):
    monkeypatch.setattr(Autosave, "resume", lambda *_: None)  # nothing needs to run
    window.resize(1024, 768)
    for index in range(window.bar.count()):
        window.bar.setCurrentIndex(index)
        form = window.tab.form
        for name, saved in examples_of(window.tab.kind.experiment).items():
            form.show_settings(saved.settings, None)
            form.show_note(name, saved.note)
            qtbot.waitUntil(lambda note=form.note: is_whole(note))
            assert form.examples.width() >= form.examples.fontMetrics().horizontalAdvance(saved.title) + 36
        assert (window.width(), window.height()) == (1024, 768)
    assert window.bar.tabRect(window.bar.count() - 1).right() < 1024


def test_the_transport_has_room_for_a_long_count_and_another_button(window, qtbot):
    transport = window.tab.transport
    transport.layout().addWidget(button("Pin", print))
    window.resize(1024, 768)
    qtbot.waitUntil(lambda: transport.width() == 1024)
    transport.show_run("100,000,000 of 100,000,000 proposals", repeating=True)
    assert transport.layout().minimumSize().width() <= 1024


def test_presentation_mode_keeps_the_sliders(open_window, settle):
    window = open_window(example("expectation"))
    tab = window.tab
    assert not tab.slider_bar.isVisible()
    window.toggle_presentation()
    (stand_in,) = tab.slider_bar.stand_ins
    stand_in.slider.setValue(stand_in.slider.maximum())
    assert settle(tab).snapshot.study.settings.parameters == "a = 4 in [0, 4]"
    assert stand_in.isVisible()
    assert stand_in.reading.text() == "4"
    window.open(example("first-integral"))
    settle(tab)
    assert not tab.slider_bar.isVisible()


def test_the_gallery_is_searched_across_tabs(window, qtbot):
    gallery = window.show_gallery()
    assert gallery.found()[:3] == ["inverse-transform", "box-muller", "bivariate-normal"]
    gallery.contents.setCurrentRow(list(gallery.list.headings).index("Random walks"))
    assert 0 <= gallery.list.visualItemRect(gallery.list.headings["Random walks"]).top() < 20
    qtbot.keyClicks(gallery.search, "LEVY walk")
    assert gallery.found() == ["levy-flight"]
    assert [name for name, each in gallery.list.headings.items() if not each.isHidden()] == ["Random walks"]
    qtbot.keyClick(gallery.search, Key.Key_Return)
    assert window.tab.editor.wanted == example("levy-flight")


def test_the_help_is_searched_by_any_spelling(window):
    guide = window.show_guide()
    for typed, shown in (("gaussian", "Normal(mean=0, sd=1)"), ("ln", "log(x, base=e)"), ("qqq", "No function")):
        guide.search.setText(typed)
        assert shown in guide.names.toPlainText()[:60]
    assert "A domain" in guide.keys.toPlainText()
