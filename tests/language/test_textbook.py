import pytest

from mcgui.language.model_writing import write_model
from mcgui.language.reading.model import read_statements
from mcgui.language.syntax.parser import parse
from mcgui.language.textbook import textbook, textbook_label
from mcgui.language.writing import write


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("x ~ N(0, 10), prior", "x ~ N(0, 10²), prior"),
        ("norm(loc=-1, scale=1/2)", "N(−1, (1/2)²)"),
        ("N(0, var=3)", "N(0, variance 3)"),
        ("N(mu, s)", "N(μ, s²)"),
        ("Gamma(shape=2, rate=3)", "Gamma(2, rate 3)"),
        ("exp(-x) U(x) P(X > 1) N(0, ", "exp(-x) U(x) P(X > 1) N(0, "),
    ],
)
def test_a_label_has_its_distributions_as_books_print_them(typed, printed):
    assert textbook_label(typed) == printed


def test_a_statement_squares_the_sd():
    statement = textbook(write(parse("Normal(0, a + 1)", ["a"])))
    assert (statement.text, statement.latex) == ("N(0, (a + 1)²)", r"\mathrm{N}(0, \left(a + 1\right)^{2})")


@pytest.mark.parametrize(
    ("line", "latex"),
    [
        ("failed ~ Bernoulli(p[i])", r"\mathrm{failed} \sim \mathrm{Bernoulli}(p_{i})"),
        ("probit(q) = p", r"q = \Phi (p)"),
        ("y = [-1, 2]", "y = [{-}1, 2]"),
    ],
)
def test_a_line_is_set_as_a_book_sets_it(line, latex):
    assert write_model(read_statements(line, "model", ["p"])).latex == latex
