from datetime import datetime, timedelta

import numba
import numpy as np
import polars as pl
import pytest

import wherenext as wn
from wherenext.data.distance import km_from, to_points
from wherenext.history.rules import SHARED
from wherenext.models.blend import scorer
from wherenext.models.blend.pad import PLACE, POOL, TALLY
from wherenext.models.blend.pipeline import GROUPS


@pytest.fixture(scope="module")
def city():
    return wn.generate_city(users=250, places=2500, checkins=16_000, seed=1)


@pytest.fixture(scope="module")
def model(city):
    return wn.fit(city, "blend", questions=8000)


@pytest.fixture(scope="module")
def noon(city):
    return city.rows["time"].max().replace(hour=12) + timedelta(days=1)


def test_it_beats_counting_visits_and_knows_how_sure_it_is(city):
    figures = wn.evaluate(city, {"blend": ("blend", {"questions": 12_000})}, workers=1)
    value = {(m, k): v for m, s, k, v, *_ in figures.iter_rows() if s == "all"}
    assert value["blend", "mrr"] > value["own-visits", "mrr"] + 0.1
    assert value["blend", "ece"] < 0.06


def test_compiled_networks_equal_the_plain_ones(model, noon):
    model.recommend("7", noon)
    desk, head = model.scorer._desks[-1], model.scorer._heads["next"].head
    assert desk.ranked > 16
    plain = head.ranker(desk.inputs())
    np.testing.assert_allclose(np.diff(desk.logits[: desk.ranked]), np.diff(plain), atol=1e-3)
    slots = np.flatnonzero(desk.pad.tally[TALLY.eligible])
    plain = head.cut(desk.pad.inputs[: len(POOL), slots].T)
    np.testing.assert_allclose(desk.pad.tally[TALLY.cut, slots], plain, atol=1e-3)


def every_kind_of_query(city, noon):
    place, lat, lon, category = city.rows["place", "lat", "lon", "category"].row(0)
    return [
        {"user": "7"},
        {"user": "nobody"},
        {"user": "7", "at": noon, "n": 1500},
        {"user": "8", "at": noon, "horizon": "someday", "new_only": True, "explain": True},
        {"user": "7", "near": [lat, lon], "within_km": 0.2, "categories": [category]},
        {"user": "9", "recent": [{"place": place, "time": noon}], "exclude": [place]},
    ]


def test_a_batch_equals_single_calls_of_every_kind(model, city, noon):
    queries = every_kind_of_query(city, noon) * 3
    together = model.recommend_many(pl.DataFrame(queries), workers=1)
    for number, query in enumerate(queries):
        alone = model.recommend(**query)
        assert together.filter(query=number)[alone.columns].equals(alone)


def test_compiled_code_gets_the_same_types_all_its_life(city, noon, tmp_path, monkeypatch):
    """`settled` does not check them."""
    gather, seen = scorer.gather, set()

    def watched(*given):
        seen.add(tuple(map(numba.typeof, given)))
        gather(*given)

    def ask(model):
        for query in every_kind_of_query(city, noon):
            model.recommend(**query)

    monkeypatch.setattr(scorer, "gather", watched)
    model = wn.fit(city.with_rows(city.rows[:3000]), "blend", questions=0)
    ask(model)
    model.save(tmp_path / "city.wn")
    ask(model := wn.load(tmp_path / "city.wn"))
    for change, given in (
        (model.observe, city.rows[3000:3001]),
        (model.observe, city.rows[3001:]),
        (model.update_places, pl.DataFrame({"place": ["new"], "lat": [1.0], "lon": [2.0]})),
        (model.forget, "3"),
    ):
        change(given)
        ask(model)
    wn.fit(city.rows["user", "place", "time", "lat", "lon"][:1], "blend").recommend("7")
    assert seen == set(gather.__wrapped__.signatures)
    assert len(seen) == 1


def test_the_tree_finds_what_a_scan_of_all_places_does(model, city):
    history = model.scorer.history
    offered = (history.places.access == SHARED) & (history.visitors >= 2)
    for lat, lon in city.rows.select("lat", "lon").sample(10, seed=0).iter_rows():
        model.recommend("nobody", near=(lat, lon))
        pad = model.scorer._desks[-1].pad
        pool = set(pad.slots[PLACE, : pad.now["slots"][0]])
        km = km_from(tuple(to_points(np.array(lat), np.array(lon))), history.places.points)
        for plateau, count in ((0.05, 150), (5.0, 90)):
            gravity = np.where(offered, (history.visitors + 0.5) / (km**2 + plateau**2), 0)
            assert set(np.argsort(-gravity)[:count]) <= pool
        assert len(pool) < offered.sum() / 2


def test_a_narrow_query_comes_back_full_from_the_model_itself(model, city, noon):
    rare = city.places.filter(pl.col("category") != "Home (private)")["category"].value_counts()
    for category in rare.sort("count", "category")["category"][:5]:
        answer = model.recommend("7", noon, 10_000, categories=[category], new_only=True)
        assert len(answer) and not answer["fallback"].any()
        assert answer["score"].sum() == pytest.approx(1)  # among the eligible, it must be one


def test_scores_leave_room_for_a_place_that_is_not_offered(model, noon):
    totals = [model.recommend(user, noon, 2500)["score"].sum() for user in "12345"]
    assert min(totals) > 0.3 and max(totals) < 0.999


def test_a_longer_list_has_the_same_scores(model, noon):
    short, long = (model.recommend("7", noon, n) for n in (5, 140))
    assert model.scorer._desks[-1].ranked < 140 and long.head(5).equals(short)


def test_terms_sum_to_the_log_of_the_score(model, noon):
    answer = model.recommend("7", noon, 140, explain=True)
    terms = answer["terms"].struct.unnest()
    assert set(terms.columns) == {*GROUPS, "average"}
    np.testing.assert_allclose(terms.sum_horizontal(), answer["score"].log(), atol=1e-6)
    # One average for the ranker's places and one for the rest, so the groups explain all else.
    assert (terms["average"].sort().diff() > 1e-3).sum() == 1


def test_a_stranger_gets_places_near_their_position(model, city, noon):
    for lat, lon in city.rows.select("lat", "lon").sample(3, seed=2).iter_rows():
        for horizon in ("next", "someday"):
            answer = model.recommend("nobody", noon, near=(lat, lon), horizon=horizon)
            assert answer["distance_km"].median() < 2


def test_years_after_the_last_checkin_habits_still_count(model, noon):
    soon, late = (model.recommend("7", noon + timedelta(weeks=weeks)) for weeks in (0, 700))
    assert len(set(soon["place"]) & set(late["place"])) >= 8


def test_it_learns_that_companions_check_in_together():
    random, start, rows = np.random.default_rng(0), datetime(2020, 1, 1), []
    spots = random.uniform(0, 0.1, (200, 2))
    for outing in range(1500):
        couple, spot = random.integers(30), random.integers(200)
        for partner in (0, 1):
            time = start + timedelta(hours=outing, minutes=2 * partner)
            rows.append((f"{couple}-{partner}", str(spot), time, *(spots[spot] + (48, 2))))
    frame = pl.DataFrame(rows, ["user", "place", "time", "lat", "lon"], orient="row")
    model = wn.fit(frame[:-1], "blend")
    user, place, time, *_ = rows[-1]
    best = model.recommend(user, time, explain=True).row(0, named=True)
    assert best["place"] == place and best["score"] > 0.8


def test_with_too_little_data_it_says_so_and_follows_habit():
    day, spots = datetime(2020, 1, 1), {"work": (9, 48.0), "gym": (18, 48.01)}
    rows = [
        {
            "user": "a",
            "place": place,
            "time": day + timedelta(days, hours=hour),
            "lat": lat,
            "lon": 2,
        }
        for days in range(10)
        for place, (hour, lat) in spots.items()
    ]
    model = wn.fit(rows, "blend")
    assert "too few check-ins" in model.notes[-1]
    best = model.recommend("a", day + timedelta(10, hours=9), explain=True).row(0, named=True)
    assert best["place"] == "work"
    assert best["reason"].endswith("1.1 km away")
