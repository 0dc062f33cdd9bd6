"""Operators, from the loosest to the tightest. Where the text is ambiguous, the error offers both spellings."""

import math
import re
from abc import ABC, abstractmethod

from mcgui.language.syntax.libraries import LIBRARY_CONSTANTS
from mcgui.language.syntax.parser.cursor import CLOSERS, Cursor
from mcgui.language.tree import (
    COMPARISONS,
    CONDITIONS,
    Node,
    Number,
    apply,
    is_op,
    joined,
)

_FACTOR_KINDS = ("number", "name", "stem", "constant", "function", "family", "library", "series")
_REMAINDERS = {"%": "mod", "//": "floordiv"}  # Python's, which bind as * does
_R_REMAINDERS = {"%%": "mod", "%/%": "floordiv"}  # which bind more tightly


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


class OperatorParser(Cursor, ABC):
    @abstractmethod
    def atom(self) -> Node:
        """Reads what operators join: a number, a name, a bracket or a call."""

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
        return self.token.kind in _FACTOR_KINDS or self.sees(*CLOSERS)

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
        if self.tokens[self.index - 1].text in CLOSERS.values() and (
            self.sees_function() or (self.token.spaced and not self.sees(*CLOSERS))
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
        if self.starts_factor() and self.tokens[self.index - 1].text not in CLOSERS.values():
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
            ambiguous = not self.sees(*CLOSERS) and not numeric
        if ambiguous:
            middle = self.index
            self.power()
            low, high, rest = self.source(first, start - 1), self.source(start, middle), self.source(middle, self.index)
            reason = f"This is ambiguous. Write {low}^({high}{rest}) or ({low}^{high}){rest}."
            raise self.error(reason, self.tokens[first])
