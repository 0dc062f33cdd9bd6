from dataclasses import replace

from mcgui import Bayes, Distributions, run
from mcgui.files.report.latex import as_latex
from mcgui.files.report.note import as_markdown, markdown
from mcgui.files.report.symbols import escaped
from mcgui.study.figure.composition import Composition


def titled(title):
    frame = run(Bayes(x=[1], prior="N(0, 10)", likelihood="N(theta, 1)", draws=2000))._frame
    return replace(frame, framing=replace(frame.framing, figure=Composition(title)))


def test_latex_escapes_text_and_spells_symbols():
    assert escaped(r"\input{a} 5% $&") == r"\textbackslash{}input\{a\} 5\% \$\&"
    assert escaped("θ₁₂ ±") == r"\ensuremath{\theta}\ensuremath{{}_{12}} \ensuremath{\pm}"


def test_latex_has_the_problem_and_says_when_it_needs_another_engine():
    latex = as_latex(titled("a − b"))
    assert latex.isascii()
    assert r"\mathrm{N}(0, 10^{2})" in latex
    assert ("xelatex" in latex, "xelatex" in as_latex(titled("事後分布"))) == (False, True)


def test_dollars_and_tags_stay_text_in_markdown():
    assert as_markdown(titled("$1 <b>")).startswith("**<span>$</span>1 &lt;b&gt;**\n\n$$\n")


def test_a_note_leads_with_its_figure_and_folds_the_full_table():
    lead, rest = markdown(run(Distributions(draws=200))._frame, "a.png").split("<details>")
    assert lead.split("\n\n")[1].endswith("](a.png)")
    assert 2 < lead.count("\n|") < rest.count("\n|")
