from mcgui import Walk
from mcgui.files.experiment import Saved
from mcgui.gui.tab.form.text.numbers import SliderField


def test_a_slider_stands_beside_its_number(open_window, settle):
    window = open_window()
    window.open(Saved(Walk(model="simple", steps=5)))
    settle(window.tab)
    (field,) = (each for each in window.tab.findChildren(SliderField) if each.isVisible())
    assert field.box.geometry().right() < field.slider.geometry().left()
