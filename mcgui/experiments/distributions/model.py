"""Several distributions and their estimates."""

from collections.abc import Iterator

from mcgui.base.arrays import Array
from mcgui.base.caching import cached_property
from mcgui.base.columns import DrawSeries, free_name
from mcgui.base.errors import SettingsError
from mcgui.base.streams import Stream
from mcgui.experiments.distributions.narration import narrate
from mcgui.experiments.distributions.source import Drawn, LawSource, ModelSource, Source
from mcgui.experiments.distributions.views import MOST_HISTOGRAMS, Views
from mcgui.language.syntax.notation import normalise, split_outside_brackets
from mcgui.language.writing import ProblemStatement
from mcgui.plots.marks import Plot, Table
from mcgui.plots.summary_table import summary_table
from mcgui.reference.quantity import QuantityReference
from mcgui.settings.scope import Scope
from mcgui.statistics.estimate import RunningEstimate
from mcgui.statistics.summary.estimates import MEAN, summary_estimates
from mcgui.study.model import Case, Model, Page, Together, in_step, timeline

_DRAWS_PAGE = Page(key="Draws", label="Draws")
_HISTOGRAMS_PAGE = Page(key="histograms", label="All histograms")
_SAMPLE_MEANS_PAGE = Page(key="Sample means", label="Sample means")
_CUMULATIVE_PAGE = Page(key="cumulative", label="Cumulative and Q–Q")

_MOST = 6
_SETTING = "distributions"

References = list[QuantityReference]
DistributionsCase = Case[Together[Drawn], References]


def _parts(text: str, separators: str) -> list[str]:
    """Returns the parts as they were typed, unless a separator was typed in another script."""
    typed, plain = (split_outside_brackets(each, separators) for each in (text, normalise(text)))
    return typed if len(typed) == len(plain) else plain


def _is_model(scope: Scope, text: str) -> bool:
    """Returns whether the commas in `text` join the lines of a model, and do not part a list of distributions."""
    if "~" not in normalise(text):
        return False
    try:
        for part in _parts(text, ","):
            scope.distribution(_SETTING, part)
    except SettingsError:
        return True
    return False


def _on_one_line(model: ProblemStatement) -> ProblemStatement:
    return ProblemStatement(model.text.replace("\n", ", "), model.latex.replace("\n", r",\ "))


class DistributionsModel(Model[Together[Drawn], References]):
    panel_rows = 3

    def __init__(self, scope: Scope, text: str, draws: int, sample_size: int, path_band: bool) -> None:
        labels = []
        for part in _parts(text, ";\n"):
            labels += [(part, True)] if _is_model(scope, part) else [(each, False) for each in _parts(part, ",")]
        if not 0 < len(labels) <= _MOST:
            raise SettingsError(f"Give from 1 to {_MOST} distributions, split by ;.", _SETTING)
        self.sources, readings = list[Source](), []
        for label, is_model in labels:
            if is_model:
                program = scope.inline_program(_SETTING, label)
                self.sources.append(ModelSource(label, program, sample_size))
                readings.append(_on_one_line(program.reading))
            else:
                law, reading = scope.distribution(_SETTING, normalise(label))
                self.sources.append(LawSource(label, law, sample_size))
                readings.append(reading)
        self.reading = ProblemStatement(
            "; ".join(each.text for each in readings), r",\quad ".join(each.latex for each in readings)
        )
        has_more = len(self.sources) > MOST_HISTOGRAMS
        self.pages = (_DRAWS_PAGE, *[_HISTOGRAMS_PAGE] * has_more, _SAMPLE_MEANS_PAGE, _CUMULATIVE_PAGE)
        self.checkpoints, self.path_band = timeline(draws), path_band
        self._is_one_of_many = scope.is_one_of_many

    def simulate(self, stream: Stream, detail: bool) -> Iterator[Together[Drawn]]:
        runs = [
            source.simulate(stream.child(index), self.checkpoints, detail) for index, source in enumerate(self.sources)
        ]
        return in_step(runs, int(self.checkpoints[-1]))

    def draws(self, stream: Stream, at: int, detail: bool) -> list[DrawSeries]:
        runs: dict[str, Iterator[Array]] = {}
        for index, source in enumerate(self.sources):
            runs[free_name(source.label, runs)] = source.replay(stream.child(index), int(self.checkpoints[-1]))
        blocks = zip(*runs.values(), strict=True)
        return [DrawSeries("", at, (dict(zip(runs, block, strict=True)) for block in blocks))]

    def examine(self) -> References:
        return [source.examine() for source in self.sources]

    def running_estimates(self, state: Together[Drawn], reference: References | None) -> list[RunningEstimate]:
        """Returns every mean first, where scripts expect them, and then each distribution's other estimates."""
        found = []
        for role, (source, drawn) in enumerate(zip(self.sources, state.parts, strict=True)):
            found += summary_estimates(drawn.summary, source.label, reference[role] if reference else None, role)
        return sorted(found, key=lambda running: running.name != MEAN)

    def cards(self, case: DistributionsCase, at: int, page: Page) -> list[Table]:
        by_source = sorted(case.running_estimates, key=lambda running: running.role)
        return [summary_table(by_source, at, self._is_one_of_many)]

    def narration(self, case: DistributionsCase, at: int) -> str:
        return narrate(case.state.parts, case.leading, at)

    @cached_property
    def _views(self) -> Views:
        return Views(self.sources, self.checkpoints)

    def plots(self, case: DistributionsCase, at: int, page: Page) -> list[Plot]:
        if page == _HISTOGRAMS_PAGE:
            return self._views.histograms(case.state.parts, at)
        if page == _SAMPLE_MEANS_PAGE:
            return self._views.sample_means(case.state.parts, case.reference, at)
        if page == _CUMULATIVE_PAGE:
            return self._views.cumulative(case.state.parts, at)
        return self._views.drawn(case.state.parts, case.leading, at, self.path_band)
