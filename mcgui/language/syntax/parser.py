"""Tokens to a tree, by recursive descent. Where the text is ambiguous, it offers both spellings."""

import math
import re
from collections.abc import Collection

from mcgui.base.errors import SettingsError
from mcgui.language.distributions.families import FAMILIES, R_FUNCTIONS
from mcgui.language.evaluation.lowering import TAKES_RUNS
from mcgui.language.syntax.calls import family_call, function_call
from mcgui.language.syntax.libraries import LIBRARY_CONSTANTS, LIBRARY_FUNCTIONS, UNPREFIXED
from mcgui.language.syntax.notation import bare, check_length
from mcgui.language.syntax.scipy_stats import STATS_NAMES, frozen, stats_call
from mcgui.language.syntax.series import indexed, written_out
from mcgui.language.syntax.tokens import Token, argument_count, enumerate_names, tokenise
from mcgui.language.tree import (
    COMPARISONS,
    CONDITIONS,
    CONSTANTS,
    MAX_TERMS,
    Apply,
    Name,
    Node,
    Number,
    apply,
    is_op,
    joined,
    size_of,
)

MAX_LEVELS = 100
MAX_VARIABLES = 100
_MAX_TREE_DEPTH = 250  # one level of brackets can be several of the tree; this keeps recursion safe
_FACTOR_KINDS = ("number", "name", "stem", "constant", "function", "family", "library", "series")
_REMAINDERS = {"%": "mod", "//": "floordiv"}  # Python's, which bind as * does
_R_REMAINDERS = {"%%": "mod", "%/%": "floordiv"}  # which bind more tightly
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


def parse(text: str, declared: Collection[str] = ()) -> Node:
    """Reads a formula or a distribution in the `declared` names."""
    check_length(text)
    text = bare(text, declared)
    if not text:
        raise SettingsError("This is empty. Type a formula or a value.")
    return Parser(text, declared, tokenise(text, declared)).whole()


def _signed(node: Node, negative: bool) -> Node:
    return apply("neg", node) if negative else node


def _connected(op: str, parts: list[Node], in_words: bool) -> Node:
    """Returns the parts joined by `and` or `or`. Python's words give one of their operands, and R's signs 1 or 0."""
    if not in_words or all(is_op(part, *CONDITIONS) for part in parts):
        return joined(op, parts)
    result = parts[-1]
    for part in reversed(parts[:-1]):
        result = apply("ifelse", part, result, Number(0.0)) if op == "and" else apply("ifelse", part, part, result)
    return result


def _root(radicand: Node, degree: Node) -> Node:
    if degree == Number(3.0):
        return apply("cbrt", radicand)
    return apply("pow", radicand, apply("div", Number(1.0), degree))


def _is_square(node: Node) -> bool:
    """Returns whether this is written as a variance is: σ², or σ²/n."""
    if isinstance(node, Apply) and node.op == "div":
        return _is_square(node.args[0])
    return isinstance(node, Apply) and node.op == "pow" and node.args[1] == Number(2.0)


class Parser:
    def __init__(self, text: str, declared: Collection[str], tokens: list[Token]) -> None:
        self.text = text
        self.declared = declared
        self.tokens = tokens
        self.index = 0
        self.level = 0
        self.in_bars = False
        self.letters_in_use: list[str] = []  # the indices of the sums around this place

    @property
    def token(self) -> Token:
        return self.tokens[self.index]

    def take(self) -> Token:
        self.index += 1
        return self.tokens[self.index - 1]

    def sees(self, *symbols: str) -> bool:
        return self.token.kind == "symbol" and self.token.text in symbols

    def skip(self, *symbols: str) -> bool:
        self.index += (found := self.sees(*symbols))
        return found

    def error(self, reason: str, token: Token | None = None) -> SettingsError:
        return SettingsError(reason, text=self.text, position=(token or self.token).start)

    def source(self, first: int, last: int) -> str:
        return self.text[self.tokens[first].start : self.tokens[last - 1].end]

    def enter(self) -> None:
        self.level += 1
        if self.level > MAX_LEVELS:
            raise self.error(f"This is nested more than {MAX_LEVELS} levels deep, which is the limit.")

    def shallow(self, node: Node) -> Node:
        if isinstance(node, Apply) and node.depth > _MAX_TREE_DEPTH:
            raise self.error(f"This is nested more than {MAX_LEVELS} levels deep, which is the limit.")
        if size_of(node) > MAX_TERMS:
            raise self.error(f"Written out, this has more than {MAX_TERMS:,} terms, which is the limit.")
        return node

    def whole(self) -> Node:
        node = self.shallow(self.condition())
        if self.sees(","):
            raise self.decimal_comma(self.index) or self.error("A comma belongs between arguments. Remove it.")
        if self.sees(*_CLOSERS.values()):
            raise self.error("This bracket closes nothing. Remove it, or open one earlier.")
        if self.token.kind != "end":
            raise self.error(f"“{self.token.text}” cannot stand here. Remove it.")
        if any(token.kind in ("stem", "series") for token in self.tokens):
            return self.shallow(written_out(node, self.declared))
        return node

    def decimal_comma(self, index: int, or_arguments: bool = False) -> SettingsError | None:
        before, comma, after = self.tokens[index - 1 : index + 2]
        if comma.text != "," or after.spaced or not (before.text.isdigit() and after.text.isdigit()):
            return None
        grouped = len(after.text) == 3 and not or_arguments
        other = before.text + after.text if grouped else f"{before.text}, {after.text} where two arguments are meant"
        return self.error(f"The comma is ambiguous. Write {before.text}.{after.text} for a decimal, or {other}.", comma)

    def condition(self) -> Node:
        """Reads a whole expression, which may be Python's `a if test else b`."""
        node = self.alternatives()
        if not self.skip("if"):
            return node
        test = self.alternatives()
        if not self.skip("else"):
            raise self.error("This “if” has no “else”. Write a formula in pieces as ifelse(x < 1, x, 2 - x).")
        self.enter()
        other = self.condition()
        self.level -= 1
        return apply("ifelse", test, node, other)

    def alternatives(self) -> Node:
        alternatives: list[list[Node]] = [[]]
        in_words = True
        while True:
            negations = 0
            while self.skip("not", "!"):
                negations += 1
            tests, left = list[Node](), self.sum()
            while self.sees(*COMPARISONS, "="):
                op, right = self.take().text, self.sum()
                tests.append(apply("==" if op == "=" else op, left, right))
                left = right
            node = joined("and", tests or [left])
            for _ in range(negations):
                node = self.shallow(apply("not", node))
            alternatives[-1].append(node)
            if not (self.sees("and", "or") or self.bar_means_or()):
                return _connected("or", [_connected("and", tests, in_words) for tests in alternatives], in_words)
            connective = self.take()
            in_words &= self.text[connective.start].isalpha()
            if connective.text != "and":
                alternatives.append([])
            if connective.text == "|" and not self.token.spaced:
                self.skip("|")

    def bar_means_or(self) -> bool:
        """Returns whether this bar follows a comparison, and opens nothing that could be an absolute value."""
        relations = (*COMPARISONS, "=")
        if not self.sees("|") or self.in_bars or not re.search("[<>=]", self.text):
            return False
        ahead = [token.text for token in self.tokens[self.index + 1 :]]
        if "|" not in ahead:
            return True
        inside = ahead[: ahead.index("|")]
        follows_test = any(token.text in relations for token in self.tokens[: self.index])
        return follows_test and (not inside or any(text in relations for text in inside))

    def sum(self) -> Node:
        terms = [self.term()]
        while self.sees("+", "-"):
            terms.append(self.term(subtracted=self.take().text == "-"))
        return joined("add", terms)

    def negative(self) -> bool:
        negative = False
        while self.sees("+", "-"):
            negative ^= self.take().text == "-"
        return negative

    def starts_factor(self) -> bool:
        if self.sees("|"):
            return not self.in_bars and not self.bar_means_or()
        return self.token.kind in _FACTOR_KINDS or self.sees(*_CLOSERS)

    def term(self, subtracted: bool = False) -> Node:
        """Reads a product. A leading minus binds more tightly than a remainder, so -x % 3 is (−x) % 3."""
        negative, first = self.negative(), self.index
        factors = [self.power()]
        touching = 0  # where the factors start that stand side by side, with no operator between them
        while True:
            if self.sees(*_R_REMAINDERS):
                left = _signed(joined("mul", factors[touching:]), negative and not touching)
                factors[touching:] = [self.r_remainders(left, first)]
                negative = negative and touching > 0
            elif self.skip("*"):
                touching = len(factors)
                flipped = self.negative()
                factors.append(_signed(self.power(), flipped))
            elif self.sees("/", *_REMAINDERS):
                op, slash = _REMAINDERS.get(self.take().text, "div"), self.index - 1
                right = self.r_remainders(self.divisor(first, slash), first)
                left = _signed(joined("mul", factors), negative and op != "div")
                factors, touching = [self.shallow(apply(op, left, right))], 0
                negative = negative and op == "div"
            elif self.starts_factor():
                factors.append(self.implicit_factor())
            else:
                return _signed(joined("mul", factors), negative != subtracted)

    def divisor(self, first: int, slash: int) -> Node:
        flipped, right = self.negative(), self.power()
        if self.starts_factor():
            self.check_after_divisor(first, slash)
        return _signed(right, flipped)

    def r_remainders(self, left: Node, first: int) -> Node:
        while self.sees(*_R_REMAINDERS):
            op = _R_REMAINDERS[self.take().text]
            left = self.shallow(apply(op, left, self.divisor(first, self.index - 1)))
        return left

    def implicit_factor(self) -> Node:
        if self.token.kind == "number" and self.tokens[self.index - 1].kind in ("number", "name"):
            raise self.error("An operator is missing before this number. Write * for a product or ^ for a power.")
        return self.power()

    def check_after_divisor(self, first: int, slash: int) -> None:
        """Refuses the ambiguous `1/2x`. `1/sqrt(2pi) exp(-x)` passes, as books mean a fraction times a factor."""
        if self.tokens[self.index - 1].text in _CLOSERS.values() and (
            self.sees_function() or (self.token.spaced and not self.sees(*_CLOSERS))
        ):
            return
        middle = self.index
        self.power()
        top, under, rest = self.source(first, slash), self.source(slash + 1, middle), self.source(middle, self.index)
        sign = self.tokens[slash].text
        reason = f"This is ambiguous. Write ({top}{sign}{under}){rest} or {top}{sign}({under}{rest})."
        raise self.error(reason, self.tokens[first])

    def sees_function(self) -> bool:
        return self.token.kind in ("function", "library", "series") and self.token.text not in LIBRARY_CONSTANTS

    def power(self) -> Node:
        first = self.index
        base = self.atom()
        while suffixed := self.suffixed(base):
            base = self.shallow(suffixed)
        if not self.skip("^"):
            return base
        start = self.index
        self.enter()
        flipped, exponent = self.negative(), self.power()
        self.level -= 1
        if self.starts_factor() and self.tokens[self.index - 1].text not in _CLOSERS.values():
            self.check_after_exponent(first, start, base, exponent, flipped)
        if self.sees("/") and not self.token.spaced and self.tokens[self.index + 1].kind == "number":
            self.check_fraction_after_exponent(first, start)
        return apply("pow", base, apply("neg", exponent) if flipped else exponent)

    def suffixed(self, base: Node) -> Node | None:
        """Reads the suffix of n!, (S − K)⁺, 30° or 5%, and returns None if there is none."""
        if self.skip("!"):
            return apply("factorial", base)
        if self.skip("⁺"):
            return apply("max", base, Number(0.0))
        if self.skip("°"):
            return apply("div", apply("mul", base, Number(math.pi, "pi")), Number(180.0))
        if self.is_percent(self.index):
            self.check_sign_after_percent()
            self.skip("%")
            return apply("div", base, Number(100.0))
        return None

    def is_percent(self, index: int) -> bool:
        """Returns whether this token is the % of a percentage, as in `5% x`; `5%x` and `7% 2` are remainders."""
        token = self.tokens[min(index, len(self.tokens) - 1)]
        if self.text[token.start : token.end] != "%" or token.spaced:
            return False
        before, _, after = self.tokens[index - 1 : index + 2]
        return before.kind == "number" and after.kind != "number" and (after.spaced or after.text in "*/+-,)]}")

    def check_sign_after_percent(self) -> None:
        """Refuses `7%-2`, which in Python is a remainder. `7%-2%` passes."""
        number, _, sign = self.tokens[self.index - 1 : self.index + 2]
        if sign.text not in ("+", "-") or sign.spaced or self.is_percent(self.index + 3):
            return
        left = self.source(self.index - 1, self.index)
        choices = f"{left}% {sign.text} … for a percentage, or {left} % {sign.text}… for a remainder"
        raise self.error(f"This is ambiguous. Write {choices}.", number)

    def check_fraction_after_exponent(self, first: int, start: int) -> None:
        """Refuses `x^1/2` and `e^-x^2/2`, which are seldom meant as they stand. `x^2/2` is half a square."""
        low, high = self.source(first, start - 1), self.source(start, self.index)
        under = self.tokens[self.index + 1].text
        if high in ("1", "-1") or (low == "e" and high[0] == "-"):
            reason = f"This is ambiguous. Write {low}^({high}/{under}) or {low}^({high})/{under}."
            raise self.error(reason, self.tokens[first])

    def check_after_exponent(self, first: int, start: int, base: Node, exponent: Node, flipped: bool) -> None:
        """Refuses `e^2x`, `e^-2x` and `e^ax`, where the next factor may belong to the exponent. `x^2y` is x²·y."""
        if self.sees_function() or (self.token.text == "e" and self.tokens[self.index + 1].text == "^"):
            return
        numeric = isinstance(exponent, Number) and not exponent.symbol
        if self.token.spaced:
            ambiguous = numeric and isinstance(base, Number) and base.symbol == "e" and flipped
        elif isinstance(base, Number):
            ambiguous = not (numeric and base.symbol == "pi")
        else:
            ambiguous = not self.sees(*_CLOSERS) and not numeric
        if ambiguous:
            middle = self.index
            self.power()
            low, high, rest = self.source(first, start - 1), self.source(start, middle), self.source(middle, self.index)
            reason = f"This is ambiguous. Write {low}^({high}{rest}) or ({low}^{high}){rest}."
            raise self.error(reason, self.tokens[first])

    def atom(self) -> Node:
        token = self.token
        if token.text in LIBRARY_CONSTANTS:
            return LIBRARY_CONSTANTS[self.take().text]
        if token.kind in ("function", "family", "library"):
            return self.call()
        if token.kind == "series":
            return self.series()
        if token.kind == "stem":
            return indexed(self.take().text, self.nested_atom())
        if self.sees(*_CLOSERS, "|"):
            return self.group()
        if token.kind == "end":
            raise self.error("The formula stops too early. Finish it.")
        self.take()
        if token.kind == "number":
            if math.isinf(value := float(token.text)) or (value == 0 and re.match(r"[0.]*[1-9]", token.text)):
                raise self.error("This number is outside the range of floating point, about 1e±308.", token)
            return Number(value)
        if token.kind == "constant":
            return Number(CONSTANTS[token.text], token.text)
        if token.text == "if":
            raise self.error("Write a formula in pieces as ifelse(x < 1, x, 2 - x).", token)
        if token.kind != "name":
            raise self.error(f"A number, a name or a bracket is missing before “{token.text}”.", token)
        if token.text not in self.declared and token.text not in self.letters_in_use:
            raise self.error(f"“{token.text}” stands outside its sum. Put brackets around all that is summed.", token)
        if not self.sees_run():
            return Name(token.text)
        self.take()
        if self.token.kind != "name":
            raise self.error("A run of names needs its last one, as in x1..x10.")
        names = enumerate_names(token.text, self.take().text, MAX_VARIABLES)
        if missing := [name for name in names if name not in self.declared]:
            raise self.error(f"“{missing[0]}” is unknown. Declare it as a variable.", token)
        return Apply("run", tuple(map(Name, names)))

    def sees_run(self) -> bool:
        return self.sees("..")

    def series(self) -> Node:
        """Reads Σ_{i=1}^n, and the product after it."""
        head, opener, letter = self.take(), self.take(), self.take()
        if letter.text in (*self.declared, *self.letters_in_use):
            raise self.error(f"“{letter.text}” is already in use. Give the index another letter.", head)
        self.enter()
        first = self.sum()
        self.close(opener)
        if not self.skip("^"):
            raise self.error(f"This needs its upper limit, as in {head.text}_{{{letter.text}=1}}^{{5}}.")
        last = self.nested_atom()
        self.enter()
        self.letters_in_use.append(letter.text)
        body = self.term()
        self.letters_in_use.pop()
        self.level -= 1
        return apply(f"{head.text} over", Name(letter.text), first, last, body)

    def group(self) -> Node:
        opener = self.take()
        self.enter()
        outer, self.in_bars = self.in_bars, opener.text == "|"
        node = self.shallow(self.condition())
        self.in_bars = outer
        self.close(opener)
        return apply("abs", node) if opener.text == "|" else node

    def close(self, opener: Token) -> None:
        closer = _CLOSERS.get(opener.text, "|")
        if self.sees(",") and (error := self.decimal_comma(self.index)):
            raise error
        if not self.skip(closer):
            raise self.error(f"This “{opener.text}” is never closed. Add a “{closer}”.", opener)
        self.level -= 1

    def call(self) -> Node:
        head = self.take()
        base = self.nested_atom() if self.skip("_") else None
        exponent = self.function_exponent(head) if self.skip("^") else None
        args: list[Node] = []
        keywords: dict[str, Node] = {}
        commas: list[int] = []
        if head.text in ("frac", "choose") and self.sees("{"):
            args = [self.group(), self.nested_atom()]
        elif self.sees(*_CLOSERS):
            opener = self.take()
            self.enter()
            outer, self.in_bars = self.in_bars, False
            while not self.sees(*_CLOSERS.values()):
                if self.token.kind == "keyword":
                    keyword = self.take()
                    self.take()
                    if keyword.text in keywords:
                        raise self.error(f"“{keyword.text}” is given twice. Remove one.", keyword)
                    keywords[keyword.text] = self.condition()
                elif self.sees_list(head):
                    args.append(self.elements())
                else:
                    args.append(self.condition())
                if not self.skip(","):
                    break
                commas.append(self.index - 1)
            self.in_bars = outer
            self.close(opener)
            if head.text == "sqrt" and opener.text == "[" and len(args) == 1 and self.sees("{"):
                return self.shallow(_root(self.group(), args[0]))
            if self.token.kind == "method":
                return self.frozen_method(head, args, keywords)
        elif head.kind == "function" or head.text in LIBRARY_FUNCTIONS:
            args = [self.bare_argument(radical=self.text[head.start] in "√∛")]
        node = self.shallow(self.checked_call(head, [*args, base] if base else args, keywords, commas))
        return node if exponent is None else apply("pow", node, exponent)

    def sees_list(self, head: Token) -> bool:
        """Returns whether this is the [a, b] of `np.sum([a, b])`."""
        if not self.sees("[") or head.text.rpartition(".")[2] not in TAKES_RUNS:
            return False
        return argument_count(self.text[self.token.start :]) > 1

    def elements(self) -> Node:
        opener = self.take()
        self.enter()
        elements = [self.condition()]
        while self.skip(","):
            elements.append(self.condition())
        self.close(opener)
        return Apply("list", tuple(elements))

    def frozen_method(self, head: Token, args: list[Node], keywords: dict[str, Node]) -> Node:
        """Reads the `.pdf(x)` of `stats.norm(0, 1).pdf(x)`."""
        spelling = head.text if head.kind == "library" else f"stats.{self.text[head.start : head.end]}"
        method = self.take()
        if spelling not in STATS_NAMES or STATS_NAMES[spelling][1]:
            raise self.error(f"Only a distribution of scipy.stats has .{method.text}.", method)
        x = self.nested_atom()
        try:
            return frozen(STATS_NAMES[spelling][0], args, keywords).method(method.text, x)
        except SettingsError as error:
            raise self.error(error.reason, head) from None

    def nested_atom(self) -> Node:
        self.enter()
        node = self.atom()
        self.level -= 1
        return node

    def function_exponent(self, head: Token) -> Node:
        """Reads the 2 of `sin^2 x`."""
        exponent = apply("neg", self.nested_atom()) if self.skip("-") else self.nested_atom()
        if exponent == apply("neg", Number(1.0)):
            raise self.error(f"This is ambiguous. Write a{head.text}(x) for the inverse, or 1/{head.text}(x).", head)
        return exponent

    def bare_argument(self, radical: bool) -> Node:
        """Reads the product up to the next operator or function; √ also stops at a space, as in σ√T Z."""
        self.enter()
        negative, factors = self.negative(), [self.power()]
        while self.starts_factor() and not self.sees_function() and not is_op(factors[-1], *CONDITIONS):
            if radical and self.token.spaced:
                break
            factors.append(self.implicit_factor())
        self.level -= 1
        return apply("neg", joined("mul", factors)) if negative else joined("mul", factors)

    def checked_call(self, head: Token, args: list[Node], keywords: dict[str, Node], commas: list[int]) -> Node:
        if head.text == "log" and commas and (ambiguity := self.decimal_comma(commas[0], or_arguments=True)):
            raise ambiguity
        if head.text in ("E", "P") and self.source(self.tokens.index(head), self.index).count("|") % 2:
            raise self.error(
                "A conditional mean is a ratio of two. Estimate each by itself; for a union, write “or”.", head
            )
        if head.text in ("Normal", "LogNormal") and len(args) == 2 and not keywords and _is_square(args[1]):
            spread = self.source(commas[0] + 1, self.index - 1)
            reason = (
                f"Books put the variance here, and R the sd, so this is ambiguous. Write var={spread} or sd={spread}."
            )
            raise self.error(reason, self.tokens[commas[0] + 1])
        try:
            if head.text in STATS_NAMES:
                return stats_call(head.text, args, keywords)
            if head.kind == "library":
                return (LIBRARY_FUNCTIONS.get(head.text) or UNPREFIXED[head.text])(head.text, args, keywords)
            if head.kind == "family":
                return family_call(FAMILIES[head.text], args, keywords)
            return function_call(head.text, args, keywords)
        except SettingsError as error:
            ambiguities = [ambiguity for index in commas if (ambiguity := self.decimal_comma(index))]
            is_plain_function = head.kind == "function" and head.text not in R_FUNCTIONS
            raise ambiguities[0] if ambiguities and is_plain_function else self.error(error.reason, head) from None
