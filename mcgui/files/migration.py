"""Release 0.1.0 took one reading of a few spellings that are now refused as ambiguous. Its files keep that reading."""

import re

from mcgui.settings.kinds import Quantity, Text
from mcgui.settings.variants import Comparable

_NUMBER = r"[0-9]*\.?[0-9]+"
_SPELLED_OUT = (
    ("[・･]", "*"),
    ("(?<=[0-9.])%(?=[-−+])", "% "),
    (r"(?<![\w.])expon(?=\s*\()", "Exponential"),
    (r"(?<![\w.])lognorm(?=\s*\()", "LogNormal"),
    (rf"(?i)(bessel[ij]\s*\(\s*{_NUMBER}\s*,\s*)(?!\s|nu\s*=|-?{_NUMBER}\s*[,)])", r"\1nu="),
)
_DASHED = re.compile(rf"(?:^|(?<==))\s*({_NUMBER})[-−–ー]({_NUMBER})(?=\s*(?:$|;|,\s*\w+\s*=))")


def migrated(name: str, kind: Text, value: object) -> object:
    """Returns a stored setting with those spellings written out."""
    if not isinstance(value, str) or type(kind) not in (Text, Comparable, Quantity):
        return value
    for pattern, replacement in _SPELLED_OUT:
        value = re.sub(pattern, replacement, value)
    if name == "parameters" or isinstance(kind, Quantity):
        value = _DASHED.sub(lambda pair: f"({pair[0].strip()})" if float(pair[1]) < float(pair[2]) else pair[0], value)
    return value
