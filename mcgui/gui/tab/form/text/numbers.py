"""The typed fields that have sliders: one number, and the parameters."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QSizePolicy, QWidget

from mcgui.base.errors import SettingsError
from mcgui.base.numbers import short, spell
from mcgui.gui.controls import button, label, row
from mcgui.gui.tab.form.sliders import ValueSlider
from mcgui.gui.tab.form.text.box import FORMULA, NUMBER
from mcgui.gui.tab.form.text.field import TextField
from mcgui.language.reading.parameters import Parameter, read_parameters, write_parameters
from mcgui.language.writing import pretty
from mcgui.settings.fields import Spec
from mcgui.settings.slider import STEPS, Slider

_MOST_SLIDERS = 12  # more would crowd the form


class SliderField(TextField):
    def __init__(self, spec: Spec, span: Slider, has_parameters: bool) -> None:
        super().__init__(spec, NUMBER, has_parameters, has_models=False)
        self.slider = ValueSlider(spec.label, span, lambda value: self.slide_to(spell(value)))
        self.box.setFixedWidth(96)
        self.box.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.row.setStretch(0, 0)
        self.row.addWidget(self.slider, 1)
        self.unset = button("Reset", lambda: self.slide_to(""), f"Back to “{spec.kind.placeholder}”", "link")
        self.row.addWidget(self.unset)
        # A placeholder that is a word, such as “tuned”, is a choice that no place on the slider stands for.
        self.unset.setVisible(spec.default is None and spec.kind.placeholder.isalpha())

    def sliders(self) -> list[ValueSlider]:
        return [self.slider]

    def show_value(self, value: Any) -> None:
        super().show_value(value)
        self.slider.reading = self.value() or self.spec.kind.placeholder
        self.unset.setEnabled(bool(self.value()))
        if isinstance(value, float):
            self.slider.show_number(value)
        elif not self.value():
            self.slider.show_value(STEPS // 2)


class ParametersField(TextField):
    """Gives each parameter that has one value a slider."""

    def __init__(self, spec: Spec) -> None:
        super().__init__(spec, FORMULA, has_parameters=False, has_models=False)
        self._parameters: tuple[Parameter, ...] = ()
        self._sliders: dict[str, tuple[QWidget, ValueSlider]] = {}

    def names(self) -> frozenset[str]:
        return frozenset(parameter.name for parameter in self._parameters)

    def sliders(self) -> list[ValueSlider]:
        return [slider for _, slider in self._sliders.values()]

    def _moved(self, name: str, value: float) -> None:
        self._parameters = tuple(replace(p, values=(value,)) if p.name == name else p for p in self._parameters)
        self.slide_to(write_parameters(self._parameters))

    def show_value(self, value: Any) -> None:
        super().show_value(value)
        with suppress(SettingsError):  # a draft may be half typed
            self._parameters = read_parameters(value or "")
        single = {p.name: p for p in self._parameters[:_MOST_SLIDERS] if len(p.values) == 1}
        for name in set(self._sliders) - set(single):
            gone = self._sliders.pop(name)[0]
            gone.hide()
            gone.deleteLater()
        for name, parameter in single.items():
            if name not in self._sliders:
                slider = ValueSlider(name, Slider.around(parameter), partial(self._moved, name))
                holder = QWidget()
                (caption := label(pretty(name))).setMinimumWidth(18)
                holder.setLayout(row(caption, slider, stretch=1))
                self.body.addWidget(holder)
                self._sliders[name] = holder, slider
            slider = self._sliders[name][1]
            number, span = parameter.values[0], slider.span
            if parameter.slider or not span.low <= number <= span.high or (span.whole and number % 1):
                slider.span = Slider.around(parameter)
            slider.setToolTip(f"{short(slider.span.low)} to {short(slider.span.high)}")
            slider.caption, slider.reading = pretty(name), spell(number)
            slider.show_number(number)
