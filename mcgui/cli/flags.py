"""The flags of `mcgui run`, and their help."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from mcgui.base.errors import SettingsError
from mcgui.experiments import EXPERIMENTS
from mcgui.files.saving import FORMATS
from mcgui.settings.fields import Spec
from mcgui.settings.kinds import Choice

Flags = list[tuple[str, str]]  # each setting's name, and its value

_SWITCHES = ("--json", "--help", "--bare")


def _default(spec: Spec) -> str:
    return spec.kind.one_line(spec.default) if isinstance(spec.default, str) else str(spec.default)


def _settings_help(named: Sequence[str]) -> str:
    lines = []
    for name in named:
        lines.append(f"\nsettings of {name}:")
        for setting, spec in EXPERIMENTS[name].specs().items():
            options = f" ({', '.join(spec.kind.options)})" if isinstance(spec.kind, Choice) else ""
            default = "" if spec.default is None else f" Default: {_default(spec)}"
            lines.append(f"  --{setting.replace('_', '-'):16}{spec.help}{options}{default}")
    return "\n".join(lines)


def _parser(arguments: Sequence[str]) -> argparse.ArgumentParser:
    named = [name for name in EXPERIMENTS if name in arguments]
    parser = argparse.ArgumentParser(
        "mcgui run",
        usage="mcgui run EXPERIMENT|FILE [--example NAME] [--SETTING VALUE ...] [--json] [--out FILE]...",
        epilog=_settings_help(named) or "“mcgui run EXPERIMENT --help” lists its settings.",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument(
        "source", nargs="?", help=f"{', '.join(EXPERIMENTS)}, a saved JSON, PNG, SVG or HTML, or - for standard input"
    )
    parser.add_argument("--example", metavar="NAME", help="start from an example")
    parser.add_argument("--json", action="store_true", help="print the results as JSON")
    parser.add_argument("--out", action="append", default=[], type=Path, metavar="FILE", help=" ".join(FORMATS))
    parser.add_argument("--draws-out", type=Path, metavar="FILE.csv", help="write every draw")
    parser.add_argument("--at", metavar="N", help="stop at this place on the timeline")
    parser.add_argument("--pin", action="append", metavar="FILE", help="compare with a saved run; up to four")
    parser.add_argument("--page", default="", help="which page of plots to draw")
    parser.add_argument("--plot", default="", help="draw only these plots, with commas between them")
    parser.add_argument("--title", metavar="TEXT", help="of a figure; $...$ is typeset")
    parser.add_argument("--bare", action="store_true", default=None, help="draw the plots alone, for a paper")
    parser.add_argument("--parts", metavar="LIST", help="around the plots: problem, results, caption, or none")
    parser.add_argument("--size", help="of a figure: slide, page, column, or such as 12x8cm or 1600x900 (slide)")
    parser.add_argument("--theme", choices=("light", "dark"), help="of a figure (light)")
    parser.add_argument(
        "--png-scale", dest="scale", type=int, help="from 1 to 4 (2); also --scale, if no setting has that name"
    )
    parser.add_argument("--seconds", type=float, help="of an animation (5)")
    parser.add_argument("--fps", type=int, help="of an animation (25)")
    return parser


def _joined(arguments: Sequence[str]) -> list[str]:
    """Joins each flag to its value with =, or argparse would take the -x^2 of `--formula -x^2` for a flag."""
    joined, rest = [], iter(arguments)
    for argument in rest:
        if argument.startswith("--") and "=" not in argument and argument not in _SWITCHES:
            if (value := next(rest, None)) is None or value in _SWITCHES:
                raise SettingsError("This needs a value.", argument)
            argument = f"{argument}={value}"
        joined.append(argument)
    return joined


def read_flags(arguments: Sequence[str]) -> tuple[argparse.Namespace, Flags]:
    """Returns the command's own options, and the other flags, which name settings."""
    parser, joined = _parser(arguments), _joined(arguments)
    known = parser._option_string_actions
    own = [each for each in joined if each.partition("=")[0] in known or not each.startswith("--")]
    others = (each.removeprefix("--").partition("=") for each in joined if each not in own)
    return parser.parse_args(own), [(name.replace("-", "_"), value) for name, _, value in others]


def take_png_scale(options: argparse.Namespace, flags: Flags) -> Flags:
    """Returns the flags without --scale, which goes into the options as --png-scale does."""
    if scales := [f"--png-scale={value}" for name, value in flags if name == "scale"]:
        options.scale = _parser(()).parse_args(scales).scale
    return [(name, value) for name, value in flags if name != "scale"]
