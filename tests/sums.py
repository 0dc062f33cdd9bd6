"""A small experiment with a model, data, a table of results and narration. Each line is `name ~ Law` or `name = …`."""

import re
from dataclasses import dataclass

from mcgui.base.blocks import blocks
from mcgui.base.errors import SettingsError, UnknownNameError
from mcgui.language.writing import ProblemStatement
from mcgui.plots.charts import count_axis, running_plot
from mcgui.plots.marks import Cell, Table, TableRow
from mcgui.settings.fields import setting
from mcgui.settings.kinds import Count, DataTable, ModelText
from mcgui.settings.tables.columns import read_columns
from mcgui.statistics.accumulation import Batch, accumulate
from mcgui.statistics.intervals import running_mean
from mcgui.study.model import Model, Page, timeline
from mcgui.study.settings import MonteCarloSettings

MODEL = "mu ~ Normal(0, 10)\nsigma ~ Exponential(1)\ny = exp(mu)  # observed"


class SumsModel(Model):
    pages = (Page("mean", "Mean"), Page("other", "Other"))

    def __init__(self, lines, shift, draws):
        self.names, self.shift, self.checkpoints = [line.split()[0] for line in lines], shift, timeline(draws)
        latex = [re.sub(r"(\w{3,})\(", r"\\mathrm{\1}(", line).replace("~", r"\sim") for line in lines]
        self.reading = ProblemStatement("\n".join(lines), re.sub("(mu|sigma)", r"\\\1", "\n".join(latex)))

    def simulate(self, stream, detail):
        def draw(block):
            return Batch(stream.generator(block.index).random(block.size) + self.shift)

        return accumulate(blocks(int(self.checkpoints[-1])), self.checkpoints, draw, detail)

    def examine(self):
        return None

    def running_estimates(self, state, reference):
        return [running_mean("mean", "", state.n, state.terms)]

    def plots(self, case, at, page):
        axis = count_axis("draws", int(self.checkpoints[-1]))
        return [running_plot(case.running_estimates, at, axis, "mean", "Running mean")]

    def cards(self, case, at, page):
        mean = Cell(case.running_estimates[0].estimate(at).text, strong=True)
        cells = mean, Cell("0.5"), Cell("0.025 to 0.975"), Cell("no interval", withheld=True)
        rows = tuple(TableRow(name, cells, role) for role, name in enumerate(self.names))
        return [Table(("Mean", "Exact", "Central 95%", "SD"), rows)]

    def narration(self, case, at):
        return f"Draw {at:,} is <b>added</b> to the sum."


@dataclass(frozen=True, kw_only=True, repr=False)
class Sums(MonteCarloSettings):
    experiment = "sums"
    title = "Sums"

    model: str = setting(ModelText(), "Model", "Lines of ~ and =.", MODEL, captioned=True)
    data: str | None = setting(DataTable(), "Data", "A table.", captioned=True)
    draws: int = setting(Count(), "Draws", "Runs.", 1000)

    def build(self, scope):
        columns = read_columns(self.data or "")
        code = re.sub("#.*", lambda comment: " " * len(comment[0]), self.model)
        lines = [line.strip() for line in code.split("\n") if line.strip()]
        known = {*scope.values, *(line.split()[0] for line in lines), *(column.name for column in columns)}
        if cut := re.search(r"[~=(,+] *$", code, re.MULTILINE):
            raise SettingsError("This ends too early.", "model", text=self.model, position=cut.start() + 1)
        for word in re.finditer(r"[^\W\d]\w*+(?!\()", code):
            if word[0] not in known:
                error = UnknownNameError(f"“{word[0]}” is unknown.", "model", text=self.model, position=word.start())
                error.name = word[0]
                raise error
            scope.used.add(word[0])
        shift = sum(scope.values.values()) + (columns[0].values.mean() if columns else 0)
        return SumsModel(lines, shift, self.draws)
