"""The sliders of the form, and the bar that stands in for them while the form is hidden."""

from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from mcgui.gui.controls import Scrubber, label, row
from mcgui.gui.drawing.theme import text_width
from mcgui.settings.slider import STEPS, Slider

_ABREAST = 3  # more would leave each too short to drag at 1024 pixels
_PIXELS = 13
_WIDEST_VALUE = "-0.00000"  # room is kept for it, so that a slider does not move under the mouse
_LONGEST_SLIDER = 420  # pixels; a longer one would be taken for the timeline


class ValueSlider(Scrubber):
    def __init__(self, name: str, span: Slider, moved: Callable[[float], None]) -> None:
        super().__init__(f"{name} slider", STEPS)
        self.span, self.caption, self.reading = span, name, ""
        self.valueChanged.connect(lambda step: moved(self.span.value_at(step)))

    def show_number(self, value: float) -> None:
        self.show_value(self.span.step_of(value))


class _StandIn(QWidget):
    def __init__(self, source: ValueSlider) -> None:
        super().__init__()
        self.source, self.slider, self.reading = (
            source,
            Scrubber(source.accessibleName(), STEPS),
            label(style="heading"),
        )
        self.slider.setMaximumWidth(_LONGEST_SLIDER)
        self.slider.valueChanged.connect(source.setValue)
        self.setLayout(layout := row(label(source.caption), self.slider, self.reading, stretch=1))
        layout.addStretch()


class SliderBar(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("bar")
        self.stand_ins: list[_StandIn] = []
        self._pixels = 0
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(14, 6, 14, 6)
        self.hide()

    def show_sliders(self, sliders: Sequence[ValueSlider], zoom: float) -> None:
        """Follows these sliders. The same ones keep their widgets, since one may be in mid-drag."""
        if list(sliders) != [each.source for each in self.stand_ins]:
            for each in self.stand_ins:
                self._grid.removeWidget(each)
                each.hide()
                each.deleteLater()
            self.stand_ins = [_StandIn(slider) for slider in sliders]
            for index, each in enumerate(self.stand_ins):
                self._grid.addWidget(each, *divmod(index, _ABREAST))
        if (pixels := round(_PIXELS * zoom)) != self._pixels:
            self._pixels = pixels
            self.setStyleSheet(f"QLabel {{ font-size: {pixels}px; }}")
        for each in self.stand_ins:
            each.slider.show_value(each.source.value())
            each.reading.setText(each.source.reading)
            each.reading.setMinimumWidth(round(text_width(_WIDEST_VALUE, pixels, bold=True)))
        self.setVisible(bool(sliders))
