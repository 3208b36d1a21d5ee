import pickle

import numpy as np
import polars as pl
import pytest
from support.trails import at, best, commuter, fit, frame, terms, wanderer

import wherenext as wn
from wherenext.executor import Executor

both = pytest.mark.parametrize("name", ["sts", "sts-plus"])
LATER = at(70, 9)


@both
@pytest.mark.parametrize("limit", [16, 512])
def test_observing_in_any_order_equals_a_rebuild(name, limit, tmp_path):
    rows = frame(wanderer(70))
    answers = []
    for order in range(40, 70), np.random.default_rng(0).permutation(range(40, 70)).tolist():
        model = fit(rows[:40], name, exact_limit=limit)
        for row in order:
            model.recommend("ann", at=LATER)
            model.observe(rows[row])
        model.save(tmp_path / "model.wn")
        answers += [
            (terms(m, when=LATER), m.profile("ann"))
            for m in (model, wn.load(tmp_path / "model.wn"))
        ]
    assert all(answer == answers[0] for answer in answers)
    assert answers[0][0] != terms(fit(rows[:40], name, exact_limit=limit), when=LATER)


@both
def test_recent_visits_count_as_observed_ones_and_leave_no_trace(name):
    model = fit(frame(commuter()), name)
    before = terms(model, when=at(28, 19))
    recent = [("Gym-0", at(27, 19)), ("Diner-10", at(28, 8))]
    supposed = best(model, when=at(28, 19), recent=recent)
    assert terms(model, when=at(28, 19)) == before
    model.observe(frame([(at(28, 8), 10, "Diner")]))
    assert best(model, when=at(28, 19))["predicted_km"] == supposed["predicted_km"]


@both
def test_a_newcomer_starts_from_the_population_and_learns(name):
    model = fit(frame(wanderer(60)), name)
    model.observe(frame(commuter(1)[:1], "new"))
    first, weights = best(model, "new", at(28, 13)), model.profile("new")["weights"]
    model.observe(frame(commuter(29)[:-2], "new"))
    assert model.profile("new")["weights"] == weights
    assert (
        abs(best(model, "new", at(28, 13))["predicted_km"] - 9) < abs(first["predicted_km"] - 9) / 2
    )


@pytest.mark.parametrize(
    ("name", "settings"), [("sts", {}), ("sts", {"preset": "paper"}), ("sts-plus", {})]
)
@pytest.mark.parametrize(
    "visits",
    [
        [(at(0, 8), 0, "Cafe")],
        [(at(day, 8), 0, "Cafe") for day in range(30)],
        [(at(0, 8), km, "Cafe") for km in range(50)],
        [(at(day, 8), -11000 * (day % 7 == 0) + day % 2, "Cafe") for day in range(30)],
    ],
    ids=["one", "one place", "one instant", "across the world"],
)
def test_odd_histories_get_finite_scores(name, settings, visits):
    model = fit(frame(visits), name, **settings)
    for when in None, LATER:
        assert not model.recommend("ann", at=when)["fallback"].any()
        found = best(model, when=when)
        assert np.isfinite([value for value in found.values() if isinstance(value, float)]).all()
        assert 0 <= found["low_km"] <= found["predicted_km"] <= found["high_km"]
    assert np.isfinite(model.profile("ann")["log_likelihood"])


@both
def test_without_a_calendar_weekday_and_timestamp_have_no_weight(name):
    weights = fit(frame(wanderer(60)), name, read={"calendar": False}).profile("ann")["weights"]
    assert {name for name, weight in weights.items() if weight} == {"hour", "gap"}


@both
def test_someday_does_not_depend_on_where_the_user_is(name):
    model = fit(frame(wanderer(60)), name)
    here, there = (terms(model, when=LATER, horizon="someday", near=(lat, 0.5)) for lat in (10, 11))
    assert here == there


@both
def test_tasks_carry_only_their_own_users(name):
    sizes = []

    class Remote(Executor):
        def map(self, work, tasks, label):
            parcels = [pickle.dumps((work, task)) for task in tasks]
            sizes.extend(map(len, parcels))
            return [work(task) for work, task in map(pickle.loads, parcels)]

    rows = pl.concat(frame(wanderer(150, seed), str(seed)) for seed in range(8))
    scorer = fit(rows, name).scorer
    np.testing.assert_equal(scorer.fit(Remote()), scorer.parameters)
    np.testing.assert_equal(scorer.fit(Executor(2)), scorer.parameters)
    assert len(sizes) > 3
    assert sum(sizes) < 40 * len(rows) + 2000 * len(sizes)
