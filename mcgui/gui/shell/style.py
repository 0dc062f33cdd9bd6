"""The look of the widgets. Qt's own colour scheme switch does nothing on some desktops, so the palette is set here."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from mcgui.base.assets import RESOURCES
from mcgui.gui.drawing.theme import THEMES, font

_SHEET = """
#side {{ background: {side}; }}
QSplitter::handle {{ background: {side}; }}
QSplitter::handle:hover {{ background: {accent}; }}
#bar {{ background: {side}; border-top: 1px solid {border}; }}
#note {{ border-top: 1px solid {border}; }}
#top {{ border-bottom: 1px solid {border}; }}
#banner {{ background: {side}; border: 1px solid {accent}; border-radius: 6px; }}
#caption {{ color: {muted}; font-size: 12px; }}
#heading {{ font-weight: bold; }}
#error {{ color: {bad}; font-size: 12px; }}
QMenuBar {{ background: {side}; }}
QMenuBar::item {{ padding: 2px 9px; background: transparent; }}
QMenuBar::item:selected {{ background: {grid}; }}
QLineEdit, QComboBox, QPushButton {{
    background: {paper}; border: 1px solid {border}; border-radius: 5px; padding: 4px 7px; min-height: 18px;
}}
QLineEdit:focus, QComboBox:focus, QPushButton:focus, QPushButton:hover {{ border-color: {accent}; }}
QPlainTextEdit, QTreeWidget, QListWidget, QTextBrowser, #summary {{
    background: {paper}; border: 1px solid {border}; border-radius: 5px;
}}
QPlainTextEdit, QTreeWidget {{ padding: 2px 3px; }}
QPlainTextEdit#line {{ padding: 1px 3px 0; }}
QPlainTextEdit:focus {{ border-color: {accent}; }}
#summary {{ padding: 4px; }}
QTreeWidget::item {{ padding: 2px 10px 2px 2px; }}
QHeaderView::section {{
    background: {paper}; color: {muted}; border: none; border-bottom: 1px solid {border}; padding: 3px 10px 3px 5px;
}}
QPushButton {{ padding: 5px 12px; }}
#bar QPushButton {{ padding: 5px 9px; }}
QPushButton:pressed {{ background: {grid}; }}
QPushButton#primary {{ background: {accent}; border-color: {accent}; color: {paper}; font-weight: bold; }}
QPushButton#primary:disabled {{ background: {border}; border-color: {border}; }}
QPushButton#primary:focus {{ border-color: {ink}; }}
QPushButton#link {{ background: none; border: none; color: {accent}; padding: 0; text-align: left; font-size: 12px; }}
QPushButton#link:disabled {{ color: {border}; }}
QPushButton#link:focus {{ text-decoration: underline; }}
QComboBox {{ combobox-popup: 0; }}
QComboBox QListView, QMenu {{ background: {paper}; border: 1px solid {border}; outline: none; }}
QComboBox QListView::item, #contents::item {{ padding: 4px 5px; }}
#contents {{ border: none; outline: none; }}
#contents::item:selected {{ background: {accent}; color: {paper}; border-radius: 4px; }}
QMenu {{ padding: 3px; }}
QMenu::item {{ padding: 4px 20px 4px 12px; }}
QMenu::separator {{ height: 1px; margin: 3px 8px; background: {border}; }}
QComboBox QListView::item:selected, QMenu::item:selected {{ background: {accent}; color: {paper}; }}
QComboBox::drop-down {{ border: none; width: 22px; }}
QComboBox::down-arrow {{ image: url("{chevron}"); width: 10px; height: 10px; }}
QCheckBox::indicator {{
    width: 13px; height: 13px; border: 1px solid {muted}; border-radius: 3px; background: {paper};
}}
QCheckBox::indicator:checked {{ background: {accent}; border-color: {accent}; image: url("{tick}"); }}
QCheckBox:focus {{ color: {accent}; }}
QSlider {{ min-height: 18px; }}
QSlider::groove:horizontal {{ height: 4px; border-radius: 2px; background: {border}; }}
QSlider::sub-page:horizontal {{ border-radius: 2px; background: {accent}; }}
QSlider::sub-page:horizontal:disabled {{ background: {border}; }}
QSlider::handle:horizontal {{
    width: 12px; margin: -6px 0; border-radius: 8px; background: {paper}; border: 2px solid {accent};
}}
QSlider::handle:horizontal:focus {{ background: {accent}; }}
QSlider::handle:horizontal:disabled {{ border-color: {border}; }}
QTabBar::tab {{
    padding: 6px 16px 5px; color: {muted}; border: none; border-bottom: 3px solid transparent; font-size: 14px;
}}
QTabBar::tab:hover {{ color: {ink}; }}
QTabBar::tab:selected {{ color: {ink}; border-bottom-color: {accent}; }}
QTabBar::tab:selected:focus {{ color: {accent}; }}
#pages::tab {{
    padding: 3px 11px; margin-right: 4px; border: 1px solid transparent; border-radius: 11px; font-size: 12px;
}}
#pages::tab:selected {{ background: {side}; border-color: {border}; }}
QScrollBar:vertical {{ width: 8px; background: transparent; }}
QScrollBar::handle:vertical {{ background: {border}; border-radius: 4px; min-height: 30px; }}
QScrollBar:horizontal {{ height: 8px; background: transparent; }}
QScrollBar::handle:horizontal {{ background: {border}; border-radius: 4px; min-width: 30px; }}
QScrollBar::add-line, QScrollBar::sub-line, QScrollBar::add-page, QScrollBar::sub-page {{
    height: 0; background: none;
}}
"""


def resource(name: str) -> str:
    return (RESOURCES / name).as_posix()


def theme_for(choice: str) -> str:
    if choice in THEMES:
        return choice
    return "dark" if QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"


def apply_style(name: str) -> str:
    """Sets the application's palette and font, and returns the style sheet for a window."""
    theme, role = THEMES[name], QPalette.ColorRole
    palette = QPalette(QColor(theme.side), QColor(theme.paper))
    for colour, roles in (
        (theme.paper, (role.Window, role.Base, role.HighlightedText, role.ToolTipBase)),
        (theme.ink, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (theme.series[0], (role.Highlight, role.Accent, role.Link)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(theme.border))
    palette.setColor(role.PlaceholderText, theme.colour("muted", 0.6))
    if QApplication.style().name() != "fusion":
        QApplication.setStyle("fusion")
    QApplication.setFont(font(13))
    QApplication.setPalette(palette)
    return _SHEET.format(
        **vars(theme), accent=theme.series[0], chevron=resource("chevron.svg"), tick=resource("tick.svg")
    )
