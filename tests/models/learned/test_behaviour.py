"""What the learned baselines promise beyond the contract."""

import subprocess
import sys
from dataclasses import replace
from datetime import timedelta
from functools import cache

import numpy as np
import polars as pl
import pytest

import wherenext as wn
from wherenext.testing.compare import difference
from wherenext.testing.sample import (
    EVERYTHING,
    NOON,
    SECRET_PLACE,
    SECRET_USER,
    batch,
    sample,
    visit,
)

SEQUENTIAL = ["fpmc", "fpmc-lr", "stellar", "tensor-rank", "poi2vec", "distance2pre"]
NAMES = ["basemf", "ptmf", "lrt", "trm", *SEQUENTIAL]


def fit(name, checkins=None, **settings):
    if name == "distance2pre":
        pytest.importorskip("torch")
    brief = {"sweeps" if name == "trm" else "epochs": 2}
    return wn.fit(checkins or sample().known, name, **brief, **settings)


fitted = cache(fit)


@pytest.mark.parametrize("name", NAMES)
def test_the_papers_settings_answer(name):
    answer = fit(name, preset="paper").recommend(sample().users[0], NOON)
    assert not answer["fallback"].any()
    assert difference(answer, fitted(name).recommend(sample().users[0], NOON))


@pytest.mark.parametrize("name", NAMES)
def test_some_day_does_not_depend_on_where_the_user_is_now(name):
    places = sample().known.rows["place"].unique(maintain_order=True)[:2]
    one, other = (
        fitted(name).recommend(
            sample().users[0], NOON, horizon="someday", recent=[(place, NOON - timedelta(hours=1))]
        )
        for place in places
    )
    assert one["place", "score"].equals(other["place", "score"])


@pytest.mark.parametrize("name", [*SEQUENTIAL, "ptmf"])
def test_a_new_user_is_served_from_their_check_ins(name):
    model = fit(name)
    model.observe(batch(visit("newcomer", sample().known.rows["place"][0], NOON)))
    assert not model.recommend("newcomer", NOON + timedelta(hours=1))["fallback"].any()


@pytest.mark.parametrize("name", ["fpmc", "fpmc-lr", "stellar", "lrt", "poi2vec", "distance2pre"])
def test_terms_add_up_to_the_score(name):
    recent = [(sample().known.rows["place"][0], NOON - timedelta(hours=1))]
    answer = fitted(name).recommend(sample().users[0], NOON, recent=recent, explain=True)
    np.testing.assert_allclose(answer["terms"].struct.unnest().sum_horizontal(), answer["score"])


def test_forget_removes_entries_of_sparse_parameters():
    for name, owner, kind in (("ptmf", "taste_user", "users"), ("trm", "cell_place", "places")):
        model = fit(name)
        log, before = model.scorer.history.log, model.scorer.parameters[owner]
        gone = log.users.find(SECRET_USER) if kind == "users" else log.places.ids.find(SECRET_PLACE)
        assert gone in before
        model.forget(SECRET_USER)
        np.testing.assert_array_equal(model.scorer.parameters[owner], before[before != gone])


@pytest.mark.parametrize("name", ["fpmc-lr", "trm"])
def test_places_without_a_position_do_not_move_the_flat_map(name):
    known = sample().known
    unplaced = pl.DataFrame({"place": [f"planned-{n}" for n in range(1000)], "name": "Soon"})
    listed = replace(known, places=pl.concat([known.places, unplaced], how="diagonal"))
    axes = fit(name, listed).scorer.parameters["axes"]
    np.testing.assert_array_equal(axes, fitted(name).scorer.parameters["axes"])


def test_ptmf_can_keep_to_its_likeliest_category():
    answer = fit("ptmf", top_categories=1).recommend(sample().users[0], NOON, EVERYTHING)
    assert answer.filter(pl.col("score") > 0)["category"].n_unique() == 1


def test_lrt_pools_its_slots_as_told():
    user, scores = sample().users[0], {}
    for pooling in ("sum", "max", "vote"):
        model = fit("lrt", pooling=pooling, min_visitors=0, hide_homes=False)
        answer = model.recommend(user, None, EVERYTHING)
        numbers = model.scorer.history.places.ids.find_all(answer["place"].to_list())
        scores[pooling] = answer["score"].to_numpy()[numbers.argsort()]
    slots = model.scorer.parameters["user"][model.scorer.history.log.users.find(user)]
    values = slots[slots.any(axis=1)] @ model.scorer.parameters["place"].T
    np.testing.assert_allclose(scores["sum"], values.mean(axis=0), rtol=1e-4)
    np.testing.assert_allclose(scores["max"], values.max(axis=0), rtol=1e-4)
    votes = (values >= np.sort(values, axis=1)[:, [-10]]).sum(axis=0)
    np.testing.assert_array_equal(np.floor(scores["vote"] * len(values) + 1e-9), votes)


def test_a_saved_distance2pre_answers_without_pytorch(tmp_path):
    fitted("distance2pre").save(tmp_path / "model.wn")
    script = f"""
import sys
sys.modules["torch"] = None
import wherenext as wn
model = wn.load(sys.argv[1])
print(*model.recommend({sample().users[0]!r})["place"])
try:
    wn.fit(model.to_checkins(), "distance2pre")
except wn.InputError as error:
    print(error)
"""
    output = subprocess.check_output(
        [sys.executable, "-c", script, tmp_path / "model.wn"], text=True
    )
    places, refusal = output.splitlines()
    assert places.split() == fitted("distance2pre").recommend(sample().users[0])["place"].to_list()
    assert "[neural]" in refusal


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("fpmc", {"factors": 10**6}, "factors"),
        ("trm", {"topics": 0}, "topics"),
        ("distance2pre", {"bin_km": 0.001}, "Widen the bins"),
        ("basemf", {"rate": 1, "spread": 10}, "not finite"),
    ],
)
def test_settings_that_cannot_work_are_refused(name, settings, message):
    with pytest.raises(wn.InputError, match=message):
        wn.fit(sample().known, name, **settings)
