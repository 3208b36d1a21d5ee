"""The compiled forms against plain loops over the formulas."""

from datetime import timedelta
from statistics import mean

import numpy as np
import pytest
from support.plain_orient import PlainOrient
from support.plain_town import LATER_MONDAY, MONDAY, Town, random_town, scores_of, usg_terms

from wherenext.models.orient import transitions
from wherenext.models.orient.statistics import familiarity
from wherenext.models.orient.weighted import leanings, left_out_votes

NOON = LATER_MONDAY + timedelta(hours=13, minutes=20)


def both(town, **settings):
    model = town.fit("orient", **{"epsilon": 4, "alpha": 0.6} | settings)
    return model, PlainOrient(town, model.scorer.settings)


@pytest.mark.parametrize(
    "data", [{}, {"categorised": 0.5}, {"categorised": 0, "calendar": False, "befriended": False}]
)
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"orientation": "none", "beta": 1.0, "slot_hours": 5},
        {"orientation": "affinity", "rule": "or", "delta": 0.3, "weekends": False},
        {"weighted": False, "beta": 0.0, "radius_km": 0.0},
        {"tfidf": True, "max_gap_hours": 0.5, "slot_hours": 3},
    ],
)
@pytest.mark.parametrize("table", [False, True])
def test_scores_follow_the_formulas(monkeypatch, table, data, settings):
    monkeypatch.setattr(transitions, "CELLS_A_ROW", 1e9 * table)
    town = random_town(**data)
    model, plain = both(town, **settings)
    assert (model.scorer.transitions.table is not None) == table
    for user, at in (("u1", NOON), ("u10", NOON + timedelta(days=5, hours=5)), ("loner", NOON)):
        origin, new = town.trails[user][-1].place, set(town.places) - set(town.counts[user])
        for new_only, candidates in ((False, town.places), (True, new)):
            expected = plain.scores(user, origin, at, candidates)
            assert scores_of(model, user, at, new_only=new_only) == pytest.approx(
                expected, abs=1e-9
            )


def test_an_origin_that_no_one_has_left_takes_the_targets_of_all_moves():
    town = random_town(categorised=0)
    visits = [*town.visits, ("u1", "end", LATER_MONDAY)]
    town = Town(visits, town.positions | {"end": (1.0, 1.0)})
    model, plain = both(town)
    expected = plain.scores("u1", "end", NOON, town.places)
    assert scores_of(model, "u1", NOON) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(
    ("hour", "slot_hours", "origin"),
    [(9, 1, "p2"), (8, 1, "p4"), (15, 1, "p3"), (15, 6, "p2"), (0, 1, "p4")],
)
def test_someday_starts_from_the_hour_that_most_closely_precedes_the_slot(hour, slot_hours, origin):
    town = random_town(categorised=0)
    trail = [("p1", 8.9), ("p2", 24 + 8.1), ("p3", 24 + 14), ("p4", 24 + 22), ("p5", 48 + 15)]
    visits = [("me", place, MONDAY + timedelta(hours=hours)) for place, hours in trail]
    town = Town([*town.visits, *visits], town.positions)
    model, plain = both(town, slot_hours=slot_hours)
    at = LATER_MONDAY + timedelta(hours=hour, minutes=30)
    expected = plain.scores("me", origin, at, town.places)
    assert scores_of(model, "me", at, horizon="someday") == pytest.approx(expected, abs=1e-9)


def test_near_starts_from_the_nearest_place():
    town = random_town()
    model, plain = both(town)
    lat, lon = town.positions["p7"]
    expected = plain.scores("u1", "p7", NOON, town.places)
    assert scores_of(model, "u1", NOON, near=(lat + 1e-6, lon)) == pytest.approx(expected, abs=1e-9)


def test_the_check_values_of_the_weighted_orientation():
    found = leanings(np.array([0.8, 0.5, 0.2]), np.array([True, False, False]))
    assert (*found, found.orientation) == pytest.approx((1 / 12, -1 / 12, 1 / 6))


def test_leaving_one_out_equals_deleting_the_pair():
    town = random_town()
    history = town.fit("orient").scorer.history
    user = history.log.users.find("u2")
    votes = np.transpose(left_out_votes(history, user, eta=0.05))
    assert votes.any(axis=0).all()
    for number, found in zip(history.places_of(user), votes, strict=True):
        place = history.places.ids.texts[number]
        visits = [visit for visit in town.visits if visit[:2] != ("u2", place)]
        rest = Town(visits, town.positions, friendships=town.friendships)
        assert found == pytest.approx(usg_terms(rest, "u2", set(rest.counts["u2"]), place, -1)[:2])


@pytest.mark.parametrize("settings", [{}, {"rule": "or", "tfidf": True}])
def test_statistics_and_profiles_follow_the_formulas(settings):
    town = random_town()
    model, plain = both(town, **settings)
    users, places = familiarity(model.scorer.history, model.scorer.settings)
    assert (users["user"].to_list(), places["place"].to_list()) == (town.users, town.places)

    def check(row, orientation, pairs):
        deviation = mean(abs(plain.tfidf(*pair)) for pair in pairs) if len(pairs) >= 5 else None
        assert row["orientation"] == pytest.approx(orientation)
        assert row["familiar_share"] - row["unfamiliar_share"] == pytest.approx(orientation)
        assert row["deviation"] == pytest.approx(deviation)
        assert row["oriented"] == (None if deviation is None else deviation > 0.2)

    for row in places.iter_rows(named=True):
        place = row["place"]
        check(row, plain.place_orientation(place), [p for p in plain.familiar if p[1] == place])
    for row in users.iter_rows(named=True):
        user, profile = row["user"], model.profile(row["user"])
        pairs = [(user, place) for place in town.counts[user]]
        check(row, plain.simple_orientation(town.trails[user]), pairs)
        assert profile["simple_orientation"] == pytest.approx(row["orientation"])
        for found in (row, profile):
            assert found["weighted_orientation"] == pytest.approx(plain.orientation(user))
        familiar = {
            place: town.counts[user][place] for _, place in filter(plain.familiar.get, pairs)
        }
        assert {one["place"]: one["visits"] for one in profile["familiar_places"]} == familiar
