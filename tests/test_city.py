import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import wherenext as wn
from wherenext.data.checkins import PLACE_SCHEMA, ROW_SCHEMA
from wherenext.data.city import build_city, generate_city
from wherenext.data.city.kinds import KINDS
from wherenext.data.distance import km_pairwise, to_points

CITY = build_city()
ROWS = CITY.checkins.rows


@pytest.mark.parametrize("size", [(1, 2, 1), (3, 10, 50), (1, 50, 20_000), (300, 2000, 300)])
def test_sizes_are_exact_and_rows_are_clean(size):
    city = generate_city(*size)
    rows = city.rows
    assert (rows["user"].n_unique(), city.places["place"].n_unique(), len(rows)) == size
    assert (rows.schema, city.places.schema) == (ROW_SCHEMA, PLACE_SCHEMA)
    assert rows["utc"].is_sorted()
    assert not rows.select("user", "time").is_duplicated().any()


def test_the_seed_decides_everything():
    assert generate_city().rows.equals(ROWS)
    assert not generate_city(seed=1).rows.equals(ROWS)


def test_a_written_city_reads_back_the_same(tmp_path):
    ROWS.drop("utc").write_csv(tmp_path / "city.csv")
    assert_frame_equal(wn.read(tmp_path / "city.csv").to_frame(), ROWS)


def test_places_are_visited_only_while_open():
    for kind in KINDS:
        hours = ROWS.filter(category=kind.name)["time"].dt.hour().to_numpy()
        assert len(hours) and kind.is_open(hours).all(), kind.name


def test_planted_habits_are_kept():
    habits = CITY.habits.drop_nulls("after").filter(pl.col("visits") >= 10)
    moves = ROWS.with_columns(after=pl.col("place").shift().over("user"))
    kept = moves.join(habits, on=["user", "place", "after"])
    hour = pl.col("time").dt.hour() + pl.col("time").dt.minute() / 60
    on_time = kept.filter((hour - pl.col("hour")).abs() < 0.45, pl.col("time").dt.weekday() <= 5)
    assert len(habits) > 20
    assert len(on_time) > 0.5 * habits["visits"].sum()


def test_activity_and_distances_have_heavy_tails_and_most_visits_are_returns():
    activity = ROWS["user"].value_counts()["count"]
    assert activity.max() > 5 * activity.median()
    rows = generate_city(2000).rows.sort("user", "utc")
    points = to_points(rows["lat"].to_numpy(), rows["lon"].to_numpy())
    km = km_pairwise(points[:-1], points[1:])[(rows["user"] == rows["user"].shift())[1:].to_numpy()]
    assert np.quantile(km, 0.99) > 5 * np.median(km)
    assert 0.3 < ROWS.select("user", "place").n_unique() / len(ROWS) < 0.5


def test_density_stays_the_same_as_the_city_grows():
    def density(users):
        places = generate_city(users, checkins=users).places
        return len(places) / (places["lat"].std() * places["lon"].std())

    assert density(10_000) == pytest.approx(density(1000), rel=0.2)


@pytest.mark.parametrize(
    "wrong", [{"users": 0}, {"users": True}, {"checkins": 5}, {"seed": -1}, {"places": 2.5}]
)
def test_impossible_sizes_are_refused(wrong):
    with pytest.raises(wn.InputError, match=next(iter(wrong))):
        generate_city(**wrong)
