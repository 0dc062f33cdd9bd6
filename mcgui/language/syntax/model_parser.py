"""The parser of formulas, with what models add: lists, ranges, indices, and names that win over built-ins."""

import re
from collections.abc import Collection, Sequence
from functools import lru_cache

from mcgui.base.errors import SettingsError
from mcgui.language.distributions.families import FAMILY_SPELLINGS
from mcgui.language.evaluation.functions import SPELLINGS
from mcgui.language.syntax.notation import canonical_name, check_length, normalise
from mcgui.language.syntax.parser import Parser
from mcgui.language.syntax.tokens import TOKEN, Part, Token, Tokeniser, argument_count
from mcgui.language.syntax.vectors import INDEX, LIST, MODEL_WORDS, RANGE, model_call
from mcgui.language.tree import Apply, Node, Number, apply

_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?"
_NUMBERS = re.compile(rf"(?:\[|c\()\s*((?:{_NUMBER}\s*,\s*)++{_NUMBER})\s*[\])]")


def parse_in_model(text: str, declared: Collection[str]) -> Node:
    """Reads one formula of a model, whose text is normalised already."""
    if numbers := _NUMBERS.fullmatch(text):  # data may be far longer than any formula
        return Apply(LIST, tuple(Number(float(number)) for number in numbers[1].split(",")))
    check_length(text)
    if not text:
        raise SettingsError("A formula is missing here.")
    return _ModelParser(text, declared, _ModelTokeniser(text, declared).run()).whole()


def model_name(typed: str) -> str:
    """Returns the one spelling of a name, or of a column's."""
    return canonical_name(normalise(typed))


@lru_cache(maxsize=16)
def _pattern(unusual_names: frozenset[str]) -> re.Pattern[str]:
    names = "|".join(map(re.escape, sorted(unusual_names, key=len, reverse=True))) or "(?!)"
    return re.compile(f"(?P<unusual>{names})|(?P<colon>:)|{TOKEN.pattern}", re.VERBOSE)


class _ModelTokeniser(Tokeniser):
    def __init__(self, text: str, declared: Collection[str]) -> None:
        super().__init__(text, declared)
        self.pattern = _pattern(frozenset(name for name in declared if not (name.isascii() and name[0].isalpha())))

    def _parts(self, match: re.Match[str]) -> Sequence[Part]:
        if match["unusual"]:
            return [("name", match[0])]
        if match["colon"]:
            return [("symbol", "..")]
        return (self._own_word(match[0]) if match["word"] else ()) or super()._parts(match)

    def _own_word(self, typed: str) -> Sequence[Part]:
        word, rest = canonical_name(typed.replace(".", "_")), self.text[self.position :]
        if re.match(r"\s*=(?!=)", rest) and self.tokens and self.tokens[-1].text in ("(", ","):
            return ()  # it may be a keyword
        lower = typed.lower().removeprefix("np.")
        if word in self.declared:
            return () if self._is_called(word, rest) and lower not in MODEL_WORDS else self._declared(word, rest)
        if lower == "flat" or (lower in MODEL_WORDS and rest.lstrip()[:1] == "(" and typed != "C"):
            return self._function(lower) if lower == typed.lower() or lower.startswith("cum") else ()
        stem, _, index = typed.rpartition("_")
        if canonical_name(stem) in self.declared and (index.isdigit() or index in self.declared):
            kind = "number" if index.isdigit() else "name"
            return [("name", canonical_name(stem)), ("symbol", "["), (kind, index), ("symbol", "]")]
        if (element := re.fullmatch(r"(.*?)([0-9]+)", word)) and element[1] in self.declared:
            stem, number = element.groups()
            raise self.error(f"“{word}” is unknown. Write {stem}[{number}] for an element, or {stem}^{number}.")
        return ()

    @staticmethod
    def _function(lower: str) -> Sequence[Part]:
        return [("function", MODEL_WORDS[lower])]

    def _declared(self, word: str, rest: str) -> Sequence[Part]:
        if rest[:1] != "(":
            return [("name", word)]
        # One letter before a bracket is mostly a factor, as in U(1 − U), but not in U(0, 1) or t(5).
        has_arguments = argument_count(rest) > 1 or bool(word == "t" and re.match(r"\([0-9.]+\)", rest))
        if word.lower() in MODEL_WORDS and word != "C" and (len(word) > 1 or has_arguments):
            return self._function(word.lower())
        if word.lower() in FAMILY_SPELLINGS and (len(word) > 2 or has_arguments):
            return [("family", FAMILY_SPELLINGS[word.lower()].name)]
        return [("name", word)]

    @staticmethod
    def _is_called(word: str, rest: str) -> bool:
        """Returns whether a declared name stands for the built-in function, as `beta` does in beta(2, 3)."""
        if word.lower() in ("beta", "gamma", "zeta"):  # usual names of coefficients, so beta(x − m) is a product
            return rest[:1] == "(" and argument_count(rest) > (word.lower() == "beta")
        return rest[:1] == "(" and word.lower() in SPELLINGS


class _ModelParser(Parser):
    def sum(self) -> Node:
        first, start = super().sum(), self.index
        if not self.skip(".."):
            return first
        last = super().sum()
        # R's colon binds more tightly than any sum or product, and two dots more loosely.
        if self.text[self.tokens[start].start] == ":" and any(
            isinstance(end, Apply) and end.op in ("add", "mul", "div") and self.tokens[edge].text != ")"
            for end, edge in ((first, start - 1), (last, self.index - 1))
        ):
            raise self.error("This is ambiguous. Write 1:(n - 1) or (1:n) - 1, with brackets.", self.tokens[start])
        return apply(RANGE, first, last)

    def sees_run(self) -> bool:
        if not super().sees_run():
            return False
        ends = self.tokens[self.index - 1].text, self.tokens[self.index + 1].text
        return all(end[-1:].isdigit() and end in self.declared for end in ends)

    def atom(self) -> Node:
        if self.sees_list(self.token):
            node = self.elements()
        elif self.token.kind == "function" and self.token.text == "Flat" and self.tokens[self.index + 1].text != "(":
            node = apply(self.take().text)
        else:
            node = super().atom()
        while self.sees("[") and not self.token.spaced and not isinstance(node, Number):
            if self.tokens[self.index + 1].text == "]" or argument_count(self.text[self.token.start :]) > 1:
                raise self.error("A vector takes one index, as in x[2] or x[1..3].")
            node = self.shallow(apply(INDEX, node, self.group()))
        return Apply(LIST, node.args) if isinstance(node, Apply) and node.op == "run" else node

    def sees_list(self, head: Token) -> bool:
        return self.sees("[") and head is self.token and argument_count(self.text[self.token.start :]) > 1

    def checked_call(self, head: Token, args: list[Node], keywords: dict[str, Node], commas: list[int]) -> Node:
        if head.kind != "function" or head.text not in MODEL_WORDS.values() or head.text == "sum":
            return super().checked_call(head, args, keywords, commas)
        try:
            return model_call(head.text, args, keywords)
        except SettingsError as error:
            raise self.error(error.reason, head) from None
