from mcgui import Walk, example, load, run
from tests.gui.gestures import Key


def test_presentation_mode_and_the_gallery(window, qtbot, settle):
    window.toggle_presentation()
    assert not window.tab.form.isVisible()
    qtbot.keyClick(window, Key.Key_PageDown)
    assert settle(window.tab).snapshot.study.settings == example("quarter-circle").settings
    qtbot.keyClick(window, Key.Key_Escape)
    gallery = window.show_gallery()
    assert not any(tile.icon().pixmap(40).isNull() for tile in gallery.tiles.values())
    gallery.list.itemClicked.emit(gallery.tiles["one-path"])
    assert window.tab.kind is Walk


def test_a_folder_of_saved_runs_is_a_lecture(open_window, qtbot, settle, tmp_path):
    for name, kappa in (("walk.png", 1), ("walk-2.json", 2), ("walk-10.svg", 3)):
        run(Walk(steps=20, kappa=kappa)).save(tmp_path / name)
    (tmp_path / "walk-3.png").write_text("a holiday photo")
    window = open_window(load(tmp_path / "walk.png"))
    window.toggle_presentation()
    for key, kappa in ((Key.Key_PageDown, 2), (Key.Key_PageDown, 3), (Key.Key_PageDown, 3), (Key.Key_PageUp, 2)):
        qtbot.keyClick(window, key)
        assert settle(window.tab).snapshot.study.settings.kappa == kappa
    assert window.tab.notes.text().startswith("walk-2 · Concentration κ: 2")
