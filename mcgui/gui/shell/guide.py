"""Help: a short guide to typing and keys."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QTextBrowser, QVBoxLayout, QWidget

from mcgui.gui.controls import named

_GUIDE = """
| To type | Write |
|---|---|
| A formula | `(cos 50x + sin 20x)^2`, `2πx`, `√x`, `e^(-x)`, `abs(x)`, `4(x² + y² ≤ 1)`, `dnorm(x, mean=4)` |
| A whole problem | `∫_0^∞ x² e^(-x) dx`, `\\int_0^1 e^x dx`, `P(Z > 3), Z ~ N(0, 1)`, `20x(1 - x)³, 0 < x < 1` |
| A domain | `x in [0, 1]`, `x from 0 to inf`, `x in [0, 1]; y in [0, x]`, `x ~ Normal(0, 1)`, `x1..x10 in [0, 1]` |
| A distribution | `N(4, 1)`, `4.5 + Exponential(rate=1)`, `0.9 Normal(0, 1) + 0.1 Cauchy(0, 1)` |
| Parameters | `a = 2` for a slider, `a = 0, 2, 4` for panels, `a = 0.5..10` for a curve |
| A sample | `[8, 3, 4]`, or paste a column |
| A count | `10,000`, `1e4`, `10k` |

| To do | Press |
|---|---|
| Play or pause, step, restart, finish | Space, ← and →, Home, End |
| Leave a text field | Esc |
| Zoom, pan, maximise a plot | Wheel, drag, double-click; or Ctrl++ and Ctrl+-, Alt+arrows, Ctrl+M |
| Present; turn to the next example, or the next file in the folder | F5; PgDown |
| Log axes, reset, copy one plot | Right-click, or the View menu |
"""


class Guide(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Typing and keys")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        QVBoxLayout(self).addWidget(text := named(QTextBrowser(), "Guide"))
        text.setMarkdown(_GUIDE.replace("`, `", "`\xa0\xa0\xa0•\xa0\xa0\xa0`"))  # the examples have commas of their own
        self.resize(980, 480)
