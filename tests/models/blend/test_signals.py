"""Training and serving see the same signals, and neither sees the future."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

import wherenext as wn
from wherenext.history.history import History
from wherenext.models.blend import pipeline
from wherenext.models.blend.heads import Head
from wherenext.models.blend.learning.examples import replay
from wherenext.models.blend.learning.questions import Lesson, ask_next
from wherenext.models.blend.pad import PLACE, TALLY
from wherenext.recommender.instants import from_ticks

FITTED = 2500


@pytest.fixture(scope="module")
def city():
    city = wn.generate_city(users=50, places=300, checkins=3000, seed=3)
    return city.with_rows(city.rows.unique("utc", keep="first", maintain_order=True))


@pytest.fixture
def model(city):
    return wn.fit(city.with_rows(city.rows[:FITTED]), "blend", questions=4000)


def by_place(history, pad, chosen, signals, shared):
    ids = history.places.ids.pick(pad.slots[PLACE][chosen])
    return {place: np.append(signals[:, at], shared) for at, place in enumerate(ids)}


def in_training(model, checkins, rows, untimed):
    history, parameters = History.of(checkins), model.scorer.parameters
    questions = ask_next(history, rows, not untimed)
    order = np.argsort(questions["shown"], kind="stable")
    lesson = Lesson(history, questions[order], rows[order] * 0, np.zeros(len(rows), bool))
    signals = np.zeros((len(pipeline.NAMES), 400), np.float32)
    shared = np.zeros((pipeline.SHARED, 1), np.float32)
    head = Head.from_parameters(parameters, "untimed" if untimed else "next")
    for row, (world, pad, *_) in zip(
        rows[order], replay(lesson, parameters["kinds"], head, gather=True), strict=True
    ):
        chosen = np.flatnonzero(pad.tally[TALLY.eligible]).astype(np.int32)
        pipeline.describe(world, pad, chosen, signals, shared)
        yield row, history, by_place(history, pad, chosen, signals, shared)


def later_rows(city):
    rows = np.arange(FITTED, len(city))
    before = History.of(city).index.previous[rows]
    return rows[before >= FITTED][::8]


@pytest.mark.parametrize("untimed", [False, True])
def test_training_signals_equal_those_served_at_the_same_moment(city, model, untimed):
    shown, varied = FITTED, np.zeros(len(pipeline.NAMES) + pipeline.SHARED, bool)
    for row, history, trained in in_training(model, city, later_rows(city), untimed):
        moment = history.index.previous[row] + 1 if untimed else row
        model.observe(city.rows[shown:moment])
        shown = max(shown, moment)
        at = None if untimed else from_ticks(history.index.local[row])
        model.recommend(city.rows["user"][int(row)], at)
        desk = model.scorer._desks[-1]
        chosen = desk.slots[: desk.ranked]
        served = by_place(model.scorer.history, desk.pad, chosen, desk.signals, desk.shared)
        assert trained.keys() == set(model.scorer.history.places.ids.pick(desk.places()))
        for place, signals in served.items():
            np.testing.assert_allclose(trained[place], signals, atol=2e-3, rtol=1e-3)
            varied |= signals != 0
    assert varied.mean() > 0.9


def test_later_checkins_change_no_earlier_signal(city, model):
    rows = later_rows(city)[:20]
    cut = int(rows[-1])  # the last question's own answer changes too
    changed = city.rows[cut:].with_columns(pl.col("place").shuffle(seed=1))
    other = replace(city, rows=pl.concat([city.rows[:cut], changed]))
    assert other.rows["place"][cut] != city.rows["place"][cut]
    both = in_training(model, city, rows, False), in_training(model, other, rows, False)
    for (*_, ours), (*_, theirs) in zip(*both, strict=True):
        assert ours.keys() == theirs.keys()
        for place, signals in ours.items():
            np.testing.assert_allclose(theirs[place], signals, atol=1e-4)
