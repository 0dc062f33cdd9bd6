"""The pages of Markov chains."""

from collections.abc import Sequence

from mcgui.base.arrays import Array
from mcgui.base.caching import cached_property
from mcgui.experiments.chains.problem import Problem
from mcgui.experiments.chains.views.checks import checks_page
from mcgui.experiments.chains.views.cloud import cloud_plot
from mcgui.experiments.chains.views.density import Curve
from mcgui.experiments.chains.views.narration import narration
from mcgui.experiments.chains.views.pilot import pilot_values
from mcgui.experiments.chains.views.playhead import Memory, Playhead
from mcgui.experiments.chains.views.posterior import posterior_page
from mcgui.experiments.chains.views.stage import Stage, fixed_stage, stage_of_draws
from mcgui.experiments.chains.views.table import annealing_cards, results_table
from mcgui.experiments.chains.views.traces import best_plot, running_mean_plot, temperature_plot, trace_plot
from mcgui.plots.charts import led, placed, said_once, tiled
from mcgui.plots.marks import AnyCard, Plot
from mcgui.reference.posterior.marginal import marginal
from mcgui.study.model import AnyCase, Page

SAMPLING, CHECKS = Page("sampling", "Sampling"), Page("checks", "Checks")
_MAIN_HEIGHT = 0.6  # share of the page, for a row of several samplers' clouds
_MOST_ABREAST = 3


class Views:
    def __init__(self, problem: Problem) -> None:
        self._problem, self._memory = problem, Memory()
        # Saved files hold its key, whatever it is called.
        drawn = Page("posterior", "Posterior" if problem.is_model else "Distribution")
        self.pages: tuple[Page, ...] = (SAMPLING,) if problem.is_annealing else (SAMPLING, drawn, CHECKS)

    @cached_property
    def _pilot(self) -> Array | None:
        return pilot_values(self._problem.target, self._problem.landscape)

    @cached_property
    def _shown_pilot(self) -> Array | None:
        return None if self._pilot is None else self._problem.target.show(self._pilot)

    @cached_property
    def _fixed_stage(self) -> Stage | None:
        return None if self._pilot is None else fixed_stage(self._problem, self._pilot)

    @cached_property
    def _marginals(self) -> list[Curve | None]:
        """Returns the exact density of each shown quantity that is one of a few unknowns."""
        target, stage = self._problem.target, self._fixed_stage
        labels = [unknown.label for unknown in target.unknowns]

        def curve(row: int) -> Curve | None:
            if stage and stage.curve and not self._problem.landscape.improper:
                return stage.curve
            return Curve(*found) if (found := marginal(target, self._problem.landscape, row)) else None

        return [curve(labels.index(shown.label)) if shown.label in labels else None for shown in target.shown]

    def _stage(self, now: Playhead) -> Stage:
        return self._fixed_stage or stage_of_draws(now, self._pilot)

    def _playheads(self, case: AnyCase, at: int) -> list[Playhead]:
        return [
            Playhead(self._problem, run, index, at, case.running_estimates, self._memory)
            for index, run in enumerate(case.state.runs)
        ]

    def plots(self, case: AnyCase, at: int, page: Page) -> list[Plot]:
        samplers = self._playheads(case, at)
        if page == SAMPLING:
            return self._sampling(samplers[0]) if len(samplers) == 1 else self._compared(samplers)
        if page == CHECKS:
            return checks_page(samplers, self._stage)
        key = samplers[0].progress, at > self._problem.warmup, case.reference is None
        return samplers[0].remembered(
            "posterior", key, lambda: posterior_page(samplers, self._shown_pilot, self._marginals)
        )

    def _sampling(self, now: Playhead) -> list[Plot]:
        """Returns the first page. A panel keeps its second plot: the running mean, or for a typed scale the trace."""
        if self._problem.is_annealing:
            beside = [temperature_plot(now), best_plot(now)]
        else:
            beside = [trace_plot("trace", now, self._pilot), running_mean_plot([now])]
        main, upper, lower = led([cloud_plot("chains", now, self._stage(now)), *beside])
        compares_scales = self._problem.scale is not None and not self._problem.is_annealing
        return [main, upper, lower] if compares_scales else [main, lower, upper]

    def _compared(self, samplers: Sequence[Playhead]) -> list[Plot]:
        """Returns a cloud for each sampler, and as many of the running mean and the traces as there is room for."""
        clouds = said_once([cloud_plot(f"chains {now.run.sampler}", now, self._stage(now)) for now in samplers])
        running = running_mean_plot(samplers)
        if len(samplers) > _MOST_ABREAST:
            return tiled([*clouds, running][: 2 * _MOST_ABREAST], _MOST_ABREAST)
        traces = said_once([trace_plot(f"trace {now.run.sampler}", now, self._pilot) for now in samplers])
        below = [*traces, running] if len(samplers) < _MOST_ABREAST else [running]
        first, *others = placed(clouds, len(clouds), (0, 0, 1, _MAIN_HEIGHT))
        *traces, running = placed(below, len(below), (0, _MAIN_HEIGHT, 1, 1 - _MAIN_HEIGHT))
        return [first, running, *others, *traces]

    def cards(self, case: AnyCase, at: int, page: Page) -> Sequence[AnyCard]:
        samplers = self._playheads(case, at)
        return annealing_cards(samplers[0]) if self._problem.is_annealing else [results_table(samplers)]

    def narration(self, case: AnyCase, at: int) -> str:
        return narration(self._playheads(case, at)[0])
