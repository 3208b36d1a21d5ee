from datetime import timedelta
from itertools import pairwise

import numpy as np
import pytest
from support.plain_town import LATER_MONDAY, MONDAY, Town, random_town, scores_of

import wherenext as wn
from wherenext.history.history import History
from wherenext.models.orient import transitions, venues
from wherenext.models.orient.carrying import to_kinds
from wherenext.models.orient.familiar import Rule, label_pairs
from wherenext.models.orient.statistics import familiarity
from wherenext.models.orient.temporal import temporal_votes, temporal_weights

NOON = LATER_MONDAY + timedelta(hours=13)


@pytest.mark.parametrize("either", [False, True])
def test_raising_a_threshold_never_adds_a_familiar_check_in(either):
    history = History.of(random_town().checkins())
    for rules in (
        [Rule(epsilon, 0.3, either) for epsilon in (1, 3, 6, 14)],
        [Rule(4, delta, either) for delta in (0.0, 0.1, 0.3, 0.6)],
    ):
        labels = [label_pairs(history, slice(None), rule).familiar for rule in rules]
        assert all((looser >= stricter).all() for looser, stricter in pairwise(labels))
        assert labels[0].sum() > labels[-1].sum()


def test_every_check_in_has_exactly_one_label():
    town = random_town()
    scorer = town.fit("orient", epsilon=4).scorer
    for frame in familiarity(scorer.history, scorer.settings):
        familiar = (frame["checkins"] * frame["familiar_share"]).sum()
        unfamiliar = (frame["checkins"] * frame["unfamiliar_share"]).sum()
        assert familiar == pytest.approx(scorer.transitions.moves.familiar.sum())
        assert 0 < unfamiliar == pytest.approx(len(town.visits) - familiar)


@pytest.mark.parametrize("categorised", [0, 0.5, 1])
@pytest.mark.parametrize("orientation", ["mixture", "none"])
def test_spatial_scores_are_a_distribution(categorised, orientation):
    scorer = random_town(3, categorised).fit("orient", epsilon=4, orientation=orientation).scorer
    history, surroundings = scorer.history, scorer.transitions.venues.surroundings
    for origin, one_place in enumerate(np.eye(history.n_places)):
        assert to_kinds(surroundings, one_place).sum() == pytest.approx(1)
        for user in range(history.n_users):
            scores = scorer.spatial(user, origin)
            assert scores.min() >= 0
            assert scores.sum() == pytest.approx(1)


def test_with_nothing_familiar_everyone_leans_to_the_unfamiliar():
    town = random_town()
    model = town.fit("orient", epsilon=1000)
    assert all(model.profile(user)["orientation"] < 0 for user in town.users)


def test_alpha_zero_gives_the_temporal_ranking():
    model = random_town().fit("orient", alpha=0.0, slot_hours=4)
    cells, history = model.scorer.cells, model.scorer.history
    votes = temporal_votes(cells, temporal_weights(cells, history.log.users.find("u1")), 3)
    ranked = votes[history.places.ids.find_all(list(scores_of(model, "u1", NOON)))]
    assert ranked[0] > 0
    assert ranked == pytest.approx(np.sort(votes)[::-1])


def test_with_one_slot_temporal_cf_is_user_based_cf():
    town = random_town()
    scorer = town.fit("orient", slot_hours=24, weekends=False).scorer
    weights = temporal_weights(scorer.cells, scorer.history.log.users.find("u1"))
    votes = zip(
        scorer.history.places.ids.texts, temporal_votes(scorer.cells, weights, 0), strict=True
    )
    assert dict(votes) == pytest.approx(scores_of(town.fit("ubcf"), "u1", NOON))


def test_the_terms_of_an_explanation_sum_to_the_score():
    model = random_town().fit("orient", epsilon=4)
    for score, terms in model.recommend("u1", NOON, explain=True)["score", "terms"].rows():
        assert score == pytest.approx(terms["spatial"] + terms["temporal"])
        assert terms["orientation"] == model.profile("u1")["orientation"]


def test_a_date_counts_once_though_the_local_clock_runs_back_over_midnight():
    visits = [("u", "p", MONDAY + timedelta(hours=hours)) for hours in range(4)]
    history = History.of(Town(visits, {"p": (0.0, 0.0)}).checkins())
    history.index.local[1::2] -= 6 * 3600 * 10**6
    assert label_pairs(history, slice(None), Rule()).days.tolist() == [2]


@pytest.mark.parametrize("cells", [0, 1, 1e9], ids=["no table", "in time", "table"])
@pytest.mark.parametrize("most_scans", [0, 100])
@pytest.mark.parametrize("settings", [{}, {"radius_km": 0.0}, {"orientation": "affinity"}])
def test_following_late_rows_and_new_places_equals_a_fit(monkeypatch, cells, most_scans, settings):
    monkeypatch.setattr(transitions, "CELLS_A_ROW", cells)
    monkeypatch.setattr(venues, "_MOST_SCANS", most_scans)
    town, settings = random_town(categorised=0.5), {"epsilon": 3, "weighted": False} | settings
    checkins = town.checkins()
    rows = checkins.rows.sample(fraction=1, shuffle=True, seed=0)
    model = wn.fit(checkins.with_rows(rows[:9].sort("utc")), "orient", min_visitors=0, **settings)
    for batch in rows[9:].iter_slices(23):
        model.observe(wn.Checkins(batch.sort("utc"), clock=checkins.clock))
        model.recommend(batch["user"][0], NOON)
    whole = town.fit("orient", **settings)
    for user in town.users:
        assert scores_of(model, user, NOON) == pytest.approx(scores_of(whole, user, NOON), abs=1e-9)


def test_too_many_places_at_one_spot_are_refused_with_a_way_out(monkeypatch):
    monkeypatch.setattr(venues, "MOST_PAIRS", 500)
    town = random_town()
    town.fit("orient")
    town.positions = dict.fromkeys(town.positions, (1.0, 1.0))
    with pytest.raises(wn.InputError, match="Lower radius_km"):
        town.fit("orient")
    assert len(town.fit("orient", radius_km=0).recommend("u1", NOON)) == 10


def test_moves_that_leave_the_table_leave_exact_zeros():
    """Scaling would blow a residue up, where all candidates score nothing."""
    town = random_town()
    model = town.fit("orient", epsilon=2, delta=0.0)
    assert model.scorer.transitions.table[:, 0].any()
    again = [(user, place, time + timedelta(days=28)) for user, place, time in town.visits]
    model.observe(Town(again, town.positions).checkins().rows)
    assert not model.scorer.transitions.table[:, 0].any()
