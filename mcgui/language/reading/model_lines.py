"""A model's text cut into statements, each with its place, before any formula is read."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from mcgui.base.errors import QUOTED_NAME, SettingsError
from mcgui.language.syntax.links import LINKS
from mcgui.language.syntax.model_parser import model_name
from mcgui.language.syntax.notation import normalise, outside_brackets
from mcgui.language.syntax.tokens import enumerate_names

MAX_LINES = 200
_MOST_IN_RUN = 1000
_MOST_NAMES = 2000  # each is a step of its own, where a vector is one step
_RESERVED = ("pi", "inf", "and", "or", "not", "in", "if", "else", "for", "TRUE", "FALSE", "nan")
_WIDE = str.maketrans("；＃（）［］｛｝，、", ";#()[]{},,")
_NAME = r"[^\W\d]\w*"
_TARGET = rf"{_NAME}(?:\.{_NAME})*(?:\s*\.\.\.?\s*{_NAME}|\s*\[[^\[\]]*\])?"
_IID = r"(?:\s*(?:are\s+)?i\.?i\.?d\b\.?)?"
_HEAD = re.compile(rf"({_TARGET})(?:\s*\|[^~=<>]+(?=~))?{_IID}\s*(~|<-|:?=(?!=)){_IID}\s*")
_LINKED = re.compile(rf"({'|'.join(LINKS)})\s*\(\s*({_NAME}(?:\[[^\[\]]*\])?)\s*\)\s*(~|<-|:?=(?!=))")
_BLOCK = re.compile(r"for\s*\(?\s*\w+\s+in\b|(?:model|(?:transformed\s+)?(?:data|parameters))\s*\{")
_FOR = re.compile(
    rf"(?:,\s*(?:for\s+)?|\s+for\s+)({_NAME})\s*(?:=|in\b)\s*(\w+)\s*(?:\.\.\.?|:|,\s*\.\.\.\s*,)\s*(\w+)$"
)
_DOTTED = re.compile(rf"({_NAME}[0-9]),\s*(?:{_NAME}[0-9],\s*)*\.\.\.?\s*,\s*({_NAME}[0-9])(?=\s*(?:~|are|i\.?i))")

# These keep the length of what they rewrite, and so the place of an error.
_BOOK_LINES: tuple[tuple[str, str | Callable[[re.Match[str]], str]], ...] = (
    (r"\s+i\.?i\.?d\.?$", ""),
    (r"^(?:given|observe)\s(?!\s*[~=<])", lambda word: " " * len(word[0])),
    (r"^\(([\w\s,]+)\)(?=\s*~)", r" \1 "),
    (r"^([^~=]+\s)((?:are\s+)?i\.?i\.?d\.?)(?=\s+\w)", lambda found: found[1] + "~".ljust(len(found[2]))),
)


@dataclass(frozen=True)
class Place:
    """Where a piece stands in the text of a setting."""

    setting: str
    text: str
    start: int
    is_exact: bool = True  # False once normalising has moved the characters after the start

    def moved(self, offset: int) -> Place:
        return replace(self, start=self.start + offset) if self.is_exact else self

    @property
    def line(self) -> int:
        return self.text.count("\n", 0, self.start) + 1

    def error(self, reason: str) -> SettingsError:
        return SettingsError(reason, self.setting, text=self.text, position=self.start)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Places errors raised inside, whose own position counts from here."""
        try:
            yield
        except SettingsError as error:
            if not error.setting:
                error.setting, error.text = self.setting, self.text
                error.position = self.moved(error.position or 0).start
            raise


@dataclass(frozen=True)
class Piece:
    text: str
    place: Place

    def part(self, start: int, stop: int | None = None) -> Piece:
        text = self.text[start:stop]
        return Piece(text.strip(), self.place.moved(start + len(text) - len(text.lstrip())))

    def split(self, separators: str) -> list[Piece]:
        """Returns the non-empty parts between separators that stand outside brackets."""
        cuts = [found.start() for found in re.finditer(f"[{separators}]", outside_brackets(self.text))]
        parts = (self.part(start + 1, stop) for start, stop in zip([-1, *cuts], [*cuts, None], strict=True))
        return [part for part in parts if part.text]


@dataclass(frozen=True)
class Line:
    """`names[index] sign body, tails`. A condition has only a body."""

    place: Place
    body: Piece
    sign: str = ""  # ~ or =
    names: tuple[str, ...] = ()
    index: Piece | None = None
    tails: tuple[Piece, ...] = ()
    link: str = ""  # the logit of logit(p) = …
    is_bugs: bool = False  # it is from a model with the blocks of BUGS


def pieces_of(text: str, setting: str) -> list[Piece]:
    """Returns what stands between line ends and semicolons, without comments. An open bracket continues a line."""
    blanked = re.sub("#.*", lambda comment: " " * len(comment[0]), text.translate(_WIDE))
    whole = Piece(blanked, Place(setting, text, 0))
    if sum(map(blanked.count, "([{")) == sum(map(blanked.count, ")]}")):
        pieces = whole.split(";\n")
    else:
        pieces = [whole.part(*found.span()) for found in re.finditer(r"[^;\n]*[^;\s][^;\n]*", blanked)]
    if len(pieces) > MAX_LINES:
        raise pieces[MAX_LINES].place.error(f"This has {len(pieces):,} lines, and the limit is {MAX_LINES}.")
    return pieces


def normalised(piece: Piece) -> Piece:
    with piece.place.blamed():
        text = normalise(piece.text).replace("\n", " ")
    return Piece(text, replace(piece.place, is_exact=len(text) == len(piece.text)))


def lines_of(pieces: list[Piece]) -> list[Line]:
    lines: list[Line] = []
    for piece in map(normalised, pieces):
        if _BLOCK.match(piece.text):
            raise piece.place.error(
                "A model needs no loop or block. Keep only the lines inside: y[i] ~ Normal(mu, 1) covers every row of "
                "the data, and theta[1..8] ~ Normal(0, 1) makes eight values."
            )
        text = _DOTTED.sub(lambda found: f"{found[1]}..{found[2]}".ljust(len(found[0])), piece.text)
        for pattern, replacement in _BOOK_LINES:
            text = re.sub(pattern, replacement, text)
        if (
            (loop := _FOR.search(text))
            and re.search("[~=]|<-", text[: loop.start()])
            and re.search(rf"[\[_]{loop[1]}", text)
        ):
            lines.append(Line(piece.place, Piece(f"{loop[2]}..{loop[3]}", piece.place), "=", (loop[1],)))
            text = text[: loop.start()]
        lines += _statements(Piece(text, piece.place).split(","))
        if (names := sum(len(line.names) for line in lines)) > _MOST_NAMES:
            raise piece.place.error(
                f"This brings the names to {names:,}, and the limit is {_MOST_NAMES:,}. Use a vector, as in x[1..1000]."
            )
    return lines


def with_link(line: Line) -> Line | None:
    """Returns a line such as logit(p) = a + b x, which at first sight is a condition, as a line about p."""
    if line.sign or not (head := _LINKED.match(line.body.text)):
        return None
    names, index = _target(line.body.part(*head.span(2)))
    sign = "~" if head[3] == "~" else "="
    return replace(line, body=line.body.part(head.end()), sign=sign, names=names, index=index, link=head[1])


def _statements(parts: list[Piece]) -> Iterator[Line]:
    """Yields the statements among the parts of a line, where commas also join names and add a truncation."""
    while parts:
        count = next((index for index, part in enumerate(parts) if not re.fullmatch(_TARGET, part.text)), 0)
        if not (head := _HEAD.match(parts[count].text)):
            if (linked := _LINKED.match(parts[0].text)) and linked[3] == "~" and parts[1:]:
                raise parts[1].place.error(
                    f"This line cannot go on. To truncate, name its left side first, as in z = {linked[1]}(y); "
                    "z ~ Normal(mu, 1), z > 0."
                )
            yield Line(parts[0].place, parts.pop(0))
            continue
        targets, body = [*parts[:count], parts[count].part(0, head.end(1))], parts[count].part(head.end())
        end = next((at for at in range(count + 1, len(parts)) if _opens_statement(parts[at:])), len(parts))
        tails, parts = parts[count + 1 : end], parts[end:]
        sign = "~" if head[2] == "~" else "="
        if sign == "~" or not tails:
            yield from _with_targets(targets, sign, body, tails)
        elif len(tails) == count:
            for target, value in zip(targets, [body, *tails], strict=True):
                yield from _with_targets([target], sign, value, [])
        else:
            raise tails[0].place.error("A comma cannot stand here. Write a vector as [1, 2], and a decimal as 1.2.")


def _opens_statement(parts: list[Piece]) -> bool:
    return next((bool(_HEAD.match(part.text)) for part in parts if not re.fullmatch(_TARGET, part.text)), False)


def _with_targets(targets: list[Piece], sign: str, body: Piece, tails: list[Piece]) -> Iterator[Line]:
    """Yields one line for the names, or one for each if they have indices."""
    read = [_target(target) for target in targets]
    if any(index for _, index in read):
        for names, index in read:
            yield Line(targets[0].place, body, sign, names, index, tuple(tails))
    else:
        names = tuple(name for names, _ in read for name in names)
        yield Line(targets[0].place, body, sign, names, None, tuple(tails))


def _target(target: Piece) -> tuple[tuple[str, ...], Piece | None]:
    typed, bracket, _ = target.text.partition("[")
    index = target.part(len(typed) + 1, -1) if bracket else None
    if subscript := re.fullmatch(r"(\w+)_([ijk])", typed):
        typed, index = subscript[1], target.part(subscript.start(2))
    names = [model_name(name.strip().replace(".", "_")) for name in re.split(r"\.\.\.?", typed)]
    with target.place.blamed():
        names = enumerate_names(names[0], names[1], _MOST_IN_RUN) if len(names) > 1 else names
    if names[0] in _RESERVED:
        raise target.place.error(f"“{names[0][:QUOTED_NAME]}” is built in. Choose another name.")
    return tuple(names), index
