"""The parser of formulas, with what models add: lists, ranges, indices, and names that win over built-ins."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from mcgui.base.errors import SettingsError
from mcgui.language.distributions.families import FAMILY_SPELLINGS
from mcgui.language.evaluation.functions import SPELLINGS
from mcgui.language.syntax.links import LINK_WORDS
from mcgui.language.syntax.notation import canonical_name, check_length, normalise, with_dots_filled
from mcgui.language.syntax.parser.atoms import Parser
from mcgui.language.syntax.r_models import R_CALLS, T_TEST, T_TEST_FIELDS
from mcgui.language.syntax.tokens import TOKEN, Part, Token, Tokeniser, argument_count
from mcgui.language.syntax.vectors import INDEX, LIST, MODEL_WORDS, RANGE, model_call
from mcgui.language.tree import Apply, Name, Node, Number, apply, is_op

_NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?"
_NUMBERS = re.compile(rf"(?:\[|c\()\s*((?:{_NUMBER}\s*,\s*)++{_NUMBER})\s*[\])]")

_BOOK_FORMS = (
    (r"\b(?:U|Unif|Uniform)\s*\{([^{},]+),(?:[^{},]+,)??\s*\.\.\.\s*,([^{},]+)\}", r"DiscreteUniform(\1,\2)"),
    (r"\b(?:MASS|mvtnorm|stats|base)::", ""),
    (r"\b(\w+)\s*%in%\s*c\(([^()]*)\)", r"any(\1 == [\2])"),
    (r"\bDUnif(?=\()", "DiscreteUniform"),
    (r"\b(\w+)\s+in\s*\{([^{}]*,[^{}]*)\}", r"any(\1 == [\2])"),
)
_ADVICE = (
    (r"(?:\bor|\|\|)\s*-?[0-9.]+\s*(?:$|[)\]]|or\b)", "A number alone always counts as true. Write X == 1 or X == 2."),
    (r"\b(?:(?:np|numpy)\.)?(?:random|rng)\.", "Name the distribution instead, as in x[1..4] ~ DiscreteUniform(1, 6)."),
    (r"\balternative\s*=\s*[\"']", "For a one-sided test, compare t.test(x)$statistic with qt(0.95, df)."),
    (r"\bset\.seed\(", "Leave this line out. The seed is a setting of its own."),
    (r"±|\bchoice\(", "For a step either way, write sample(c(-1, 1), 1)."),
    (r"\bL[eé]vy\(", "For the steps of a Lévy flight, write Stable(1.5) or Pareto(1.5, 1)."),
    (r"^\w+'\s*[=~]", "Leave out the prime. On the right, a name stands for its present value."),
    ("[\"'“‘]", 'Text can only be compared with a column of the data, as in g == "A". Elsewhere, use numbers.'),
)


def parse_in_model(text: str, declared: Collection[str], is_logistic_a_law: bool = False) -> Node:
    """Reads one formula of a model, whose text is normalised already. By default, logistic(x) is the curve."""
    if numbers := _NUMBERS.fullmatch(text):  # data may be far longer than any formula
        return Apply(LIST, tuple(Number(float(number)) for number in numbers[1].split(",")))
    check_length(text)
    if not text:
        raise SettingsError("A formula is missing here.")
    text = with_dots_filled(text, _Elements(declared))
    for pattern, replacement in _BOOK_FORMS:
        text = re.sub(pattern, replacement, text)
    for pattern, advice in _ADVICE:
        if found := re.search(pattern, text):
            raise SettingsError(advice, text=text, position=found.start())
    return _ModelParser(text, declared, _ModelTokeniser(text, declared, is_logistic_a_law).run()).whole()


@dataclass(frozen=True)
class _Elements:
    """The declared names, and those such as x3 that stand for an element of one."""

    declared: Collection[str]

    def __contains__(self, name: object) -> bool:
        return name in self.declared or str(name).rstrip("0123456789") in self.declared


def model_name(typed: str) -> str:
    """Returns the one spelling of a name, or of a column's."""
    return canonical_name(normalise(typed))


@lru_cache(maxsize=16)
def _pattern(unusual_names: frozenset[str]) -> re.Pattern[str]:
    names = "|".join(map(re.escape, sorted(unusual_names, key=len, reverse=True))) or "(?!)"
    return re.compile(f"(?P<unusual>{names})|(?P<colon>:)|{TOKEN.pattern}", re.VERBOSE)


def _has_one_argument(rest: str) -> bool:
    return argument_count(rest) == 1 and not re.match(r"\(\s*(?:\)|\w+\s*=(?!=))", rest)


def _is_matrix(node: Node) -> bool:
    return isinstance(node, Apply) and node.op == LIST and all(is_op(row, LIST) for row in node.args)


class _ModelTokeniser(Tokeniser):
    def __init__(self, text: str, declared: Collection[str], is_logistic_a_law: bool) -> None:
        super().__init__(text, declared)
        self._is_logistic_a_law = is_logistic_a_law
        self.pattern = _pattern(frozenset(name for name in declared if not (name.isascii() and name[0].isalpha())))

    def _parts(self, match: re.Match[str]) -> Sequence[Part]:
        if match["unusual"]:
            return [("name", match[0])]
        if match["colon"]:
            return [("symbol", "..")]
        if match[0] in T_TEST_FIELDS and self.tokens and self.tokens[-1].text == ")":
            return [("field", match[0])]
        return (self._own_word(match[0]) if match["word"] else ()) or super()._parts(match)

    def _own_word(self, typed: str) -> Sequence[Part]:
        word, rest = canonical_name(typed.replace(".", "_")), self.text[self.position :]
        if re.match(r"\s*=(?!=)", rest) and self.tokens and self.tokens[-1].text in ("(", ","):
            return ()  # it may be a keyword
        lower = typed.lower().removeprefix("np.")
        if rest.lstrip()[:1] == "(":
            if word.lower() in LINK_WORDS:
                return [("function", word.lower())]
            if typed == "logistic" and not self._is_logistic_a_law and _has_one_argument(rest.lstrip()):
                return [("function", "expit")]
        if word in self.declared:
            return () if self._is_called(word, rest) and lower not in MODEL_WORDS else self._declared(word, rest)
        if lower == "flat" or (lower in MODEL_WORDS and rest.lstrip()[:1] == "(" and typed != "C"):
            return self._function(lower) if lower == typed.lower() or lower.startswith("cum") else ()
        element = re.fullmatch(r"(.+?)(?:_?([0-9]+)|_([a-z]))", word)
        if element and element[1] in self.declared and (element[2] or element[3] in self.declared):
            index = ("number", element[2]) if element[2] else ("name", element[3])
            return [("name", element[1]), ("symbol", "["), index, ("symbol", "]")]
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
        if isinstance(node, Apply) and node.op == T_TEST:
            if self.token.text not in T_TEST_FIELDS:
                raise self.error("Say which part of the test: t.test(…)$p.value or t.test(…)$statistic.")
            node = Apply(T_TEST_FIELDS[self.take().text], node.args)
        while self.sees("[") and not self.token.spaced and not isinstance(node, Number):
            if self.tokens[self.index + 1].text == "]" or argument_count(self.text[self.token.start :]) > 1:
                raise self.error("A vector takes one index, as in x[2] or x[1..3].")
            node = self.shallow(apply(INDEX, node, self.group()))
        return Apply(LIST, node.args) if isinstance(node, Apply) and node.op == "run" else node

    def sees_list(self, head: Token) -> bool:
        return self.sees("[") and head is self.token and argument_count(self.text[self.token.start :]) > 1

    def checked_call(self, head: Token, args: list[Node], keywords: dict[str, Node], commas: list[int]) -> Node:
        if head.text == "P" and len(args) == 1 and (isinstance(args[0], Name) or is_op(args[0], "any", "all", INDEX)):
            args = [apply("!=", args[0], Number(0.0))]  # these are events too
        if head.kind == "function" and head.text in LINK_WORDS:
            if keywords or len(args) != 1:
                raise self.error(f"{head.text} takes one argument.", head)
            return LINK_WORDS[head.text](args[0])
        if head.text == "Normal" and len(args) == 2 and not keywords and _is_matrix(args[1]):
            return apply("MultiNormal", *args)
        if head.kind != "function" or head.text not in MODEL_WORDS.values() or head.text == "sum":
            return super().checked_call(head, args, keywords, commas)
        try:
            return R_CALLS[head.text](args, keywords) if head.text in R_CALLS else model_call(head.text, args, keywords)
        except SettingsError as error:
            raise self.error(error.reason, head) from None
