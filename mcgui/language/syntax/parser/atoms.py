"""What operators join: numbers, names, brackets, series and calls."""

import math
import re

from mcgui.base.errors import SettingsError
from mcgui.language.distributions.families import FAMILIES, R_FUNCTIONS
from mcgui.language.evaluation.lowering import TAKES_RUNS
from mcgui.language.syntax.calls import family_call, function_call
from mcgui.language.syntax.libraries import LIBRARY_CONSTANTS, LIBRARY_FUNCTIONS, UNPREFIXED
from mcgui.language.syntax.parser.cursor import CLOSERS
from mcgui.language.syntax.parser.operators import OperatorParser
from mcgui.language.syntax.scipy_stats import STATS_NAMES, frozen, stats_call
from mcgui.language.syntax.series import indexed, written_out
from mcgui.language.syntax.tokens import Token, argument_count, enumerate_names
from mcgui.language.tree import (
    CONDITIONS,
    CONSTANTS,
    Apply,
    Name,
    Node,
    Number,
    apply,
    is_op,
    joined,
)

MAX_VARIABLES = 100


def _root(radicand: Node, degree: Node) -> Node:
    if degree == Number(3.0):
        return apply("cbrt", radicand)
    return apply("pow", radicand, apply("div", Number(1.0), degree))


def _is_square(node: Node) -> bool:
    """Returns whether this is written as a variance is: σ², or σ²/n."""
    if isinstance(node, Apply) and node.op == "div":
        return _is_square(node.args[0])
    return isinstance(node, Apply) and node.op == "pow" and node.args[1] == Number(2.0)


class Parser(OperatorParser):
    def whole(self) -> Node:
        node = self.shallow(self.condition())
        if self.sees(","):
            raise self.decimal_comma(self.index) or self.error("A comma belongs between arguments. Remove it.")
        if self.sees(*CLOSERS.values()):
            raise self.error("This bracket closes nothing. Remove it, or open one earlier.")
        if self.token.kind != "end":
            raise self.error(f"“{self.token.text}” cannot stand here. Remove it.")
        if any(token.kind in ("stem", "series") for token in self.tokens):
            return self.shallow(written_out(node, self.declared))
        return node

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
        if self.sees(*CLOSERS, "|"):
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

    def call(self) -> Node:
        head = self.take()
        base = self.nested_atom() if self.skip("_") else None
        exponent = self.function_exponent(head) if self.skip("^") else None
        args: list[Node] = []
        keywords: dict[str, Node] = {}
        commas: list[int] = []
        if head.text in ("frac", "choose") and self.sees("{"):
            args = [self.group(), self.nested_atom()]
        elif self.sees(*CLOSERS):
            opener = self.take()
            self.enter()
            outer, self.in_bars = self.in_bars, False
            while not self.sees(*CLOSERS.values()):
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
