"""The index after check-ins came in any order, against one worked out in plain Python."""

from collections import defaultdict

import numpy as np
import polars as pl
import pytest

from wherenext.arrays import grown
from wherenext.data.checkins import Checkins
from wherenext.data.city import generate_city
from wherenext.history.history import History
from wherenext.history.lists import count_until, group, inserted, remove


def crowded_city(seed):
    """Times are cut to weeks, so that many check-ins share an instant."""
    city = generate_city(users=12, places=25, checkins=400, seed=seed)
    rows = city.rows.with_columns(pl.col("time", "utc").dt.truncate("1w"))
    rows = rows.unique(["user", "place", "utc"], maintain_order=True)
    return Checkins(rows, friends=city.friends)


def by_ids(history):
    """Everything that the history indexes, free of its numbering."""
    index, users, places = history.index, history.log.users.texts, history.places.ids.texts
    keys = [(users[u], places[p], t) for u, p, t in zip(*index[:3], strict=True)] + [None]
    view = {"links": {}}
    for row, key in enumerate(keys[:-1]):
        view["links"][key] = keys[index.previous[row]], keys[index.following[row]], index.first[row]
    for name in ("by_user", "by_place", "firsts_by_user", "firsts_by_place"):
        lists, owners = getattr(index, name), users if name.endswith("user") else places
        view[name] = {o: [keys[row] for row in lists.of(n)] for n, o in enumerate(owners) if o}
    start, friends = history.friends
    view["friends"] = {
        user: [users[f] for f in friends[start[n] : start[n + 1]]]
        for n, user in enumerate(users)
        if user
    }
    view["hourly"] = {place: history.hourly[n].tolist() for n, place in enumerate(places) if place}
    return view


@pytest.mark.parametrize("seed", range(3))
def test_a_built_index_equals_plain_loops(seed):
    city = crowded_city(seed)
    history = History.of(city)
    view = by_ids(history)
    users, places = history.log.users.texts, history.places.ids.texts
    expected = defaultdict(lambda: defaultdict(list))
    seen = set()
    for user, place, utc in zip(*history.index[:3], strict=True):
        key = users[user], places[place], utc
        for prefix in ("",) if key[:2] in seen else ("", "firsts_"):
            expected[f"{prefix}by_user"][key[0]].append(key)
            expected[f"{prefix}by_place"][key[1]].append(key)
        seen.add(key[:2])
    assert {name: view[name] for name in expected} == expected
    assert set(view["links"]) == set(
        city.rows.select("user", "place", pl.col("utc").cast(int)).rows()
    )
    for user, keys in expected["by_user"].items():
        assert [key[2] for key in keys] == sorted(key[2] for key in keys)
        for before, key, after in zip([None, *keys], keys, [*keys[1:], None], strict=False):
            assert view["links"][key] == (before, after, key in expected["firsts_by_user"][user])
        friends = {b for pair in city.friends.rows() for a, b in (pair, pair[::-1]) if a == user}
        assert set(view["friends"][user]) == friends


@pytest.mark.parametrize("seed", range(12))
def test_any_order_of_arrival_equals_a_rebuild(seed):
    city, random = crowded_city(seed), np.random.default_rng(seed)
    rows = city.rows.sample(fraction=1, shuffle=True, seed=seed)
    history = History.of(city.with_rows(rows[:5]))
    by_ids(history)  # builds the caches, which must then follow
    taken = 5
    while taken < len(rows):
        end = min(taken + int(random.geometric(0.1)), len(rows))
        change = history.add(Checkins(rows[max(taken - 3, 0) : end]), lambda users: None)
        assert len(change.rows) == end - taken
        taken = end
    assert by_ids(history) == by_ids(History.of(city))


def test_forgetting_equals_never_having_known():
    city = crowded_city(0)
    others = Checkins(city.rows.filter(~pl.col("user").is_in(["3", "7"])), friends=city.friends)
    history = History.of(city)
    before = by_ids(history)
    assert by_ids(history.without(["3", "7", "nobody"])) == by_ids(History.of(others))
    assert by_ids(history) == before


@pytest.mark.parametrize("seed", range(10))
def test_pooled_lists_equal_python_lists(seed):
    random = np.random.default_rng(seed)
    owner = random.integers(0, 6, 200).astype(np.int32)
    utc, tie = random.integers(0, 30, 200), random.permutation(200).astype(np.uint64)

    def in_order(rows):
        return sorted(rows, key=lambda row: (utc[row], tie[row]))

    held = np.array(in_order(range(20)), np.int32)
    lists = group(owner[held], held, 6)
    for rows in np.array_split(np.arange(20, 200, dtype=np.int32), 15):
        lists = inserted(lists, 6, owner[rows], rows, utc, tie)
        gone = random.choice(held, 4, replace=False)
        remove(lists, owner[gone], gone)
        held = np.setdiff1d(np.append(held, rows), gone)
        for one in range(6):
            expected = in_order(held[owner[held] == one])
            assert lists.of(one).tolist() == expected
            assert count_until(lists, one, utc, 15) == sum(utc[row] <= 15 for row in expected)


def test_growing_one_array_twice_gives_two_arrays():
    start = grown(np.arange(3), 4)
    one, other = grown(start, 6, fill=1), grown(start, 6, fill=2)
    assert (one.tolist(), other.tolist()) == ([0, 1, 2, 0, 1, 1], [0, 1, 2, 0, 2, 2])
    assert np.shares_memory(start, one)


def test_forgetting_between_late_arrivals_equals_a_rebuild():
    city = crowded_city(1)
    rows = city.rows.sample(fraction=1, shuffle=True, seed=0)
    others = pl.col("user") != "3"
    history = History.of(city.with_rows(rows[:100]))
    history.add(Checkins(rows[100:200]), lambda users: None)
    history = history.without(["3"])
    history.add(Checkins(rows[200:].filter(others)), lambda users: None)
    assert by_ids(history) == by_ids(History.of(city.with_rows(city.rows.filter(others))))


@pytest.mark.parametrize("shuffled", [0, 50, 3000])
def test_rows_are_put_in_order_however_far_from_it_they_are(shuffled):
    log = History.of(generate_city(users=30, checkins=3000)).log
    rows = log.rows._replace(utc=log.rows.utc // 10**10)
    order = np.arange(len(rows.utc))
    np.random.default_rng(0).shuffle(order[:shuffled])
    rows = rows.take(order)
    np.testing.assert_equal(
        log.in_order(rows), rows.take(np.lexsort((log.ties(*rows[:2]), rows.utc)))
    )
