"""Which editor each setting gets, and where it stands in the form."""

from collections.abc import Collection, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QVBoxLayout, QWidget

from mcgui.gui.controls import row
from mcgui.gui.tab.form.data.field import DataField
from mcgui.gui.tab.form.fields import ChoiceField, ChoicesField, ColumnsField, Field, TableField
from mcgui.gui.tab.form.text.box import FORMULA, MODEL, NUMBER
from mcgui.gui.tab.form.text.field import TextField
from mcgui.gui.tab.form.text.numbers import ParametersField, SliderField
from mcgui.settings.fields import Spec
from mcgui.settings.kinds import Choice, Choices, ColumnNames, Count, Data, DataTable, ModelText, Quantity
from mcgui.settings.slider import Slider

MARGIN = 14  # pixels at each side of the form


def field_for(name: str, specs: Mapping[str, Spec]) -> Field:
    spec, has_parameters = specs[name], "parameters" in specs
    has_models = any(isinstance(each.kind, ModelText) for each in specs.values())
    match spec.kind:
        case ModelText():
            return TextField(spec, MODEL, has_parameters, has_models)
        case Quantity(slider=Slider() as span):
            return SliderField(spec, span, has_parameters)
        case Quantity() | Count():
            return TextField(spec, NUMBER, has_parameters and isinstance(spec.kind, Quantity), has_models)
        case DataTable():
            return DataField(spec)
        case Data():
            return TableField(spec, spec.kind)
        case ColumnNames():
            return ColumnsField(spec, spec.kind)
        case Choices():
            return ChoicesField(spec, spec.kind)
        case Choice():
            return ChoiceField(spec, spec.kind)
    return ParametersField(spec) if name == "parameters" else TextField(spec, FORMULA, has_parameters, has_models)


def _rows(fields: Sequence[Field]) -> list[list[Field]]:
    """Returns the fields in rows. Two counts in turn share one, since each is short."""
    rows: list[list[Field]] = []
    has_room = False
    for field in fields:
        is_count = isinstance(field.spec.kind, Count) and field.spec.kind.grouped
        if is_count and has_room:
            rows[-1].append(field)
        else:
            rows.append([field])
        has_room = is_count and not has_room
    return rows


def scrolling(fields: Collection[Field], more: QWidget) -> QScrollArea:
    """Returns the fields in a column that scrolls, with `more` above the folded ones."""
    body = QWidget()
    body.setObjectName("side")
    lines = QVBoxLayout(body)
    lines.setContentsMargins(MARGIN, 0, MARGIN, 4)
    lines.setSpacing(5)
    for folded in (False, True):
        for abreast in _rows([field for field in fields if field.spec.folded == folded]):
            lines.addLayout(line := row())
            for field in abreast:
                line.addWidget(field, 1, Qt.AlignmentFlag.AlignTop if len(abreast) > 1 else Qt.AlignmentFlag(0))
        if not folded:
            lines.addWidget(more)
    lines.addStretch()
    scroller = QScrollArea(widgetResizable=True)
    scroller.setObjectName("side")
    scroller.setFrameShape(QFrame.Shape.NoFrame)
    scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    scroller.setMinimumWidth(300)
    scroller.setWidget(body)
    return scroller
