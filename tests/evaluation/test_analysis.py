from dataclasses import replace

import polars as pl
import pytest
from pytest import approx
from support.exams import visits

import wherenext as wn
from wherenext.data.checkins import Clock
from wherenext.evaluation import analyze

STEP_KM = 0.1112  # between one letter and the next
# u moves 1, 0 and 10 steps after 30, 31 and 1,441 minutes; v moves 7 steps after an hour.
WALKS = visits(
    ("u", "a", 8),
    ("u", "b", 8.5),
    ("u", "b", 8.5 + 31 / 60),
    ("u", "l", 8.5 + 1472 / 60),
    ("v", "a", 20),
    ("v", "h", 21),
    ("w", "h", 22),
    homes="h",
)


def medians(tables, by):
    rows = tables["medians"].filter(by=pl.lit(by)).select("group", "median_km").rows()
    return {group: round(km / STEP_KM, 1) for group, km in rows}


def test_counts_and_displacements_by_hand():
    tables = analyze(WALKS).tables
    assert tables["counts"].row(0) == approx((7, 3, 4, 2, 6 / 3, 6 / 4, 1 / 7))
    assert medians(tables, "user") == {"u": 1, "v": 7}
    assert medians(tables, "gap") == {"up to 30": 1, "30 to 60": 3.5, "over 1,440": 10}
    assert medians(tables, "hour") == {"08:00": 1, "09:00": 5, "21:00": 7}
    assert medians(tables, "weekday") == {"Monday": 1, "Tuesday": 10}
    for _, km, share, *_ in tables["displacement_by_user"].filter(group=pl.lit("u")).rows():
        assert share == approx(sum(steps * STEP_KM <= km for steps in (0, 1, 10)) / 3)
    density = tables["density_by_user"].filter(group=pl.lit("u"))
    widths = density["km"] * (10**0.125 - 10**-0.125)
    assert (density["value"] * widths).to_list() == approx([1 / 3, 1 / 3])


def test_familiarity_by_hand():
    # Only u at b has two check-ins, and every pair has at least half of its user's days.
    shares = analyze(WALKS, epsilon=2).tables["familiarity"]
    assert shares.select("familiar_checkins", "users_with_any").rows() == [(2 / 7, 1 / 3), (1, 1)]


def test_the_map_leaves_out_homes_and_places_with_one_visitor():
    assert analyze(WALKS).tables["places"]["place"].to_list() == ["a"]
    assert analyze(WALKS, private_categories=["Cafe"]).tables["places"].is_empty()


def test_a_misspelt_private_category_does_not_reach_the_map():
    with pytest.raises(wn.InputError, match="Did you mean 'Cafe'"):
        analyze(WALKS, private_categories=["Caffe"])
    assert "'Clinic'" in analyze(WALKS, private_categories=["Clinic"]).record[1]


def test_what_the_clock_cannot_tell_is_left_out():
    undated = analyze(replace(WALKS, clock=Clock(calendar=False))).tables
    assert "displacement_by_weekday" not in undated
    assert medians(undated, "user")["u"] == 0.5
    untimed = analyze(replace(WALKS, clock=Clock(time_of_day=False))).tables
    assert not {"displacement_by_hour", "displacement_by_gap"} & untimed.keys()


def test_chosen_users():
    assert medians(analyze(WALKS, pl.Series(["v"])).tables, "user") == {"v": 7}
    with pytest.raises(wn.InputError, match="'w' has no two successive"):
        analyze(WALKS, ["w"])
