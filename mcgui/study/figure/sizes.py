"""The size of a figure: a name, or a width and a height in cm or pixels."""

import math
import re
from dataclasses import dataclass

from mcgui.base.errors import SettingsError

SIZES = {"slide": (1280, 720), "page": (960, 720), "column": (520, 780)}
USUAL_SIZE = "slide"
PIXELS_PER_INCH, CM_PER_INCH = 96, 2.54
_PIXELS = {"px": 1.0, "in": PIXELS_PER_INCH, "cm": PIXELS_PER_INCH / CM_PER_INCH, "mm": PIXELS_PER_INCH / 25.4}
_SIDE = r"([0-9]{1,6}(?:\.[0-9]{1,6})?) ?(cm|mm|in|px)?"
_LEAST_SIDE = 150  # pixels, or 4 cm; less has no room for an axis and its labels
_MOST_SIDE = 8000  # pixels; a square of these takes 256 MB to draw
_MOST_MOVING = 3840, 2160  # an animation holds about ten pictures at once, so its area is at most that of 4K
_PRINT_DOTS = 150  # to the inch, for each unit of a PNG's scale, so the default gives the 300 that journals ask for
_SMALL_PAGE, _LEAST_ZOOM = (520, 340), 0.85  # a smaller figure shrinks its text, but not below 7 pt


@dataclass(frozen=True)
class Size:
    width: float  # in pixels, at 96 to the inch
    height: float
    unit: str = ""  # none, if it has a name

    @property
    def zoom(self) -> float:
        """Returns how much text and lines are enlarged. A figure larger than a slide is a slide, magnified."""
        if not self.unit:
            return 1.0
        large, small = (
            min(self.width / width, self.height / height) for width, height in (SIZES["slide"], _SMALL_PAGE)
        )
        return large if large > 1 else min(1.0, max(small, _LEAST_ZOOM))

    def png_scale(self, scale: float) -> float:
        """Returns a PNG's pixels for each of the figure's. A size in pixels is kept exactly."""
        if self.unit in ("", "px"):
            return 1 if self.unit else scale
        return min(scale * _PRINT_DOTS / PIXELS_PER_INCH, _MOST_SIDE / max(self.width, self.height))

    def film_scale(self, scale: float) -> float:
        """Returns the most pixels that an animation may have for each of the figure's, or refuses its size."""
        width, height = _MOST_MOVING
        if (most := math.sqrt(width * height / (self.width * self.height))) < 1:
            raise SettingsError(
                f"An animation may have as many pixels as {width}x{height}. Choose a smaller size.", "size"
            )
        return max(1, min(scale, self.png_scale(scale), most))


def read_size(text: object) -> Size:
    words = " ".join(str(text).lower().split())
    if words in SIZES:
        return Size(*SIZES[words])
    match = re.fullmatch(f"{_SIDE} ?[x×*] ?{_SIDE}", words)
    if not match or (match[2] and match[4] and match[2] != match[4]):
        raise SettingsError(f"Choose one of: {', '.join(SIZES)}, or give a size such as 12x8cm or 1600x900.", "size")
    unit = match[4] or match[2] or "px"
    width, height = (float(side) * _PIXELS[unit] for side in (match[1], match[3]))
    if not all(_LEAST_SIDE <= side <= _MOST_SIDE for side in (width, height)):
        limits = f"{_LEAST_SIDE} to {_MOST_SIDE} pixels, or from 4 to {int(_MOST_SIDE / _PIXELS['cm'])} cm"
        raise SettingsError(f"Each side must be from {limits}, as in 1600x900 or 12x8cm.", "size")
    return Size(width, height, unit)
