import pytest

from mcgui.gui.drawing.theme import THEMES
from mcgui.plots import roles
from tests.gui.colour_vision import VISIONS, contrasts, distances

METHODS = 7  # the most series that a tab compares by name


def colours(theme):
    meanings = [roles.HIGHLIGHT, roles.TAIL, roles.FAULT, roles.EXACT, *map(roles.series_role, range(METHODS))]
    return [theme.colour(role).name() for role in meanings]


@pytest.mark.parametrize("vision", VISIONS)
@pytest.mark.parametrize("theme", THEMES)
def test_no_two_meanings_look_alike(theme, vision):
    assert distances(colours(THEMES[theme]), vision).min() > (0.12 if vision == "usual" else 0.06)


@pytest.mark.parametrize("theme", THEMES.values(), ids=THEMES)
def test_colours_stand_out_from_the_paper(theme):
    assert contrasts(colours(theme), theme.paper).min() > 2
    assert contrasts([theme.bad, theme.muted], theme.paper).min() > 4.5  # they are also text


def test_no_series_takes_a_reserved_colour():
    for theme in THEMES.values():
        reserved = {theme.colour(role).name() for role in (roles.HIGHLIGHT, roles.TAIL, roles.FAULT)}
        assert not reserved & {theme.colour(roles.series_role(index)).name() for index in range(40)}
