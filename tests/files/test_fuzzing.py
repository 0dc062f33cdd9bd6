"""Random models, tables, pins and annotations: each gives a result that can be drawn and reopened, or a message."""

import json
import random
from dataclasses import replace

import pytest
from hypothesis import settings

from mcgui import SettingsError, load, run
from mcgui.experiments import EXPERIMENTS
from mcgui.files.experiment import from_text
from mcgui.study.frame import Framing
from tests.random_problems import MAKERS, annotations, problem

IS_LONG = not settings().derandomize
SEEDS = random.sample(range(10**9), 1000) if IS_LONG else range(2)
DAMAGE = [None, True, 0, -1, 2, 0.5, 1e308, 10**400, "", "x", [], [1, 1], [1e308, -1e308], [[]], {}, {"x": {}}]


def exported(result, rng, folder):
    """Saves a random page with annotations on every plot, and returns the experiment that the picture holds."""
    snapshot = result._frame.snapshot
    for page in snapshot.study.pages:
        for index in (0, rng.randrange(snapshot.frames), -1):
            snapshot.view(index, page.key)
    page = rng.choice(snapshot.study.pages).key
    notes = {plot.key: annotations(rng) for plot in snapshot.view(-1, page).plots if rng.random() < 0.6}
    frame = replace(result._frame, framing=Framing(page, annotations=notes, pins=result._frame.framing.pins))
    result = replace(result, _frame=frame)
    for name in (rng.choice(["a.csv", "a.md", "a.pdf"]), picture := rng.choice(["a.png", "a.svg"])):
        result.save(folder / name, scale=1, size=(size := rng.choice(["slide", "column"])))
    saved = load(folder / picture)
    framing = replace(frame.framing, figure=frame.framing.figure.at_size(size))
    assert (saved.settings, saved.framing) == (result.settings, framing)
    return saved


def damaged(text, rng):
    """Returns a file with one value replaced, anywhere in its view or its pins."""

    def places(holder):
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            yield holder, key
            if isinstance(holder[key], dict | list):
                yield from places(holder[key])

    content = json.loads(text)
    holder, key = rng.choice([*places(content["view"]), *places(content.get("pins", []))])
    holder[key] = rng.choice(DAMAGE)
    return json.dumps(content)


def attempt(action):
    try:
        return action()
    except SettingsError as error:
        assert len(error.sentence) > 15
        return None


def first_that_runs(rng, experiment):
    while True:
        print(values := problem(rng, experiment))  # shown if the test fails
        if result := attempt(lambda values=values: run(EXPERIMENTS[experiment](**values))):
            return result


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("experiment", MAKERS)
def test_a_random_problem_is_drawn_and_reopens_or_gets_a_message(experiment, seed, tmp_path):
    rng = random.Random(seed)
    result = first_that_runs(rng, experiment)
    attempt(result.draws)
    if rng.random() < 0.5:
        result = run(result.settings, at=rng.choice([None, 1, 2]), pin=first_that_runs(rng, experiment))
    saved = exported(result, rng, tmp_path)
    assert run(saved).warning is None
    for _ in range(10):
        print(text := damaged(replace(saved, estimates=()).text(), rng))
        if (opened := attempt(lambda text=text: from_text(text))) and rng.random() < 0.2:
            attempt(lambda opened=opened: run(opened).save(tmp_path / "b.png", scale=1))
