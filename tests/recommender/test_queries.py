"""What a scorer is told of a question."""

import itertools
import threading
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest
from support.tiny import row, tiny

import wherenext as wn
from wherenext.data.units import HOUR
from wherenext.recommender import batches

TOKYO = {"lat": 35.68, "lon": 139.77}
TRAVELS = [
    row("a", "new-york", "2013-02-01T12:00"),
    row("a", "tokyo", "2013-02-10T09:00", **TOKYO),
    row("b", "new-york", "2013-03-10T01:00"),
    row("c", "new-york", "2012-11-04T01:30-05:00"),
]


class Spy(wn.Scorer):
    serves_strangers = True

    def score(self, query, eligible):
        self.query = query


def asked(*question, read=None, rows=TRAVELS, **options):
    model = tiny(*rows, model=Spy, read=read)
    model.recommend(*question, **options)
    query = model.scorer.query
    return query, model.scorer.history.places.ids.texts[query.place] if query.place >= 0 else None


@pytest.mark.parametrize(
    ("question", "options", "place", "hour", "weekday", "gap"),
    [
        (("a", "2013-02-10T18:00Z"), {}, "tokyo", 3, 0, 18),
        (("a", "2013-02-10T18:00"), {}, "tokyo", 18, 6, 9),
        (("a", "2013-02-10T09:00"), {}, "tokyo", 9, 6, 0),
        (("a", "2013-02-01T19:30+01:00"), {}, "new-york", 13.5, 4, 1.5),
        (("a", "2013-02-10T18:00Z"), {"near": (40.7, -74)}, "tokyo", 13, 6, 18),
        (("a", "2013-01-01T18:00Z"), {}, None, 13, 1, None),
        (("a", None), {}, "tokyo", None, None, None),
        (("b", "2013-03-10T04:00"), {}, "new-york", 4, 6, 2),  # the clocks went forward
        (("c", "2012-11-04T05:00"), {}, "new-york", 5, 6, 3.5),  # from the hour that repeats
        (("x", "2013-02-10T18:00Z"), {}, None, 13, 6, None),
        (("x", "2013-02-10T18:00Z"), {"recent": [("tokyo", "2013-02-11T01:00")]}, "tokyo", 3, 0, 2),
    ],
)
def test_at_is_read_where_the_user_is(question, options, place, hour, weekday, gap):
    query, current = asked(*question, **options)
    hours = None if query.gap is None else query.gap / HOUR
    assert (current, query.hour, query.weekday, hours) == (place, hour, weekday, gap)


def test_a_radius_beyond_any_float_is_no_limit():
    assert len(tiny(*TRAVELS).recommend("a", within_km=10**400)) == 2


def test_a_named_zone_outranks_the_position():
    assert asked("a", "2013-02-20T18:00Z", read={"timezone": "Europe/Paris"})[0].hour == 19


def test_a_check_ins_own_offset_keeps_the_gap_that_the_clock_shows():
    rows = [row("a", "p", "2013-02-01T12:00-08:00")]
    assert asked("a", "2013-02-01T13:00", rows=rows)[0].gap == HOUR


def test_now_is_an_instant():
    assert asked("a", "now")[0].utc / 1e6 == pytest.approx(datetime.now(UTC).timestamp(), abs=600)


def test_data_without_hours_or_a_calendar_gives_scorers_none():
    dates = [row("a", "p", "2013-02-01"), row("a", "q", "2013-02-02")]
    query = asked("a", "2013-02-04T12:00", rows=dates)[0]
    assert (query.hour, query.weekday) == (None, 0)
    query = asked("a", "2013-02-04T12:00", read={"calendar": False})[0]
    assert (query.hour, query.weekday) == (12, None)


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"n": 0}, "n must"),
        ({"n": 2.5}, "n must"),
        ({"at": "soon"}, "soon"),
        ({"near": (-120, 40)}, "swapped"),
        ({"near": (float("nan"), 0)}, "latitude"),
        ({"near": "40,-73"}, "two numbers"),
        ({"within_km": -1}, "within_km"),
        ({"user": "x", "within_km": 1}, "near="),
        ({"horizon": "nxt"}, "Did you mean 'next'"),
        ({"new_only": "no"}, "new_only"),
        ({"recent": [("atlantis", "2013-02-01T12:00")]}, "atlantis"),
        ({"recent": ["tokyo"]}, "pairs"),
        ({"categories": ["Food"]}, "no categories"),
        ({"user": None}, "valid"),
    ],
)
def test_mistakes_are_named(wrong, named):
    with pytest.raises(wn.InputError, match=named):
        tiny(*TRAVELS).recommend(**{"user": "a"} | wrong)


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"model": "populer"}, "Did you mean 'popular'"),
        ({"min_visitor": 1}, "min_visitor"),
        ({"preset": "paper"}, "preset"),
        ({"workers": 0}, "workers"),
        ({"seed": -1}, "seed"),
    ],
)
def test_mistakes_in_fitting_are_named(wrong, named):
    with pytest.raises(wn.InputError, match=named):
        tiny(*TRAVELS, **wrong)


def test_a_batch_takes_arguments_from_columns_and_defaults():
    model = tiny(*TRAVELS)
    queries = pl.DataFrame(
        {"user": ["a", "x", "a"], "n": [1, None, None], "lat": [None, 35.0, None]}
    ).with_columns(lon=pl.col("lat") + 104, explain=pl.Series([None, None, True]))
    answers = model.recommend_many(queries, n=2)
    assert answers.select("query", "user").rows() == [(0, "a"), (1, "x"), (2, "a"), (2, "a")]
    assert answers["reason"].is_null().to_list() == [True, True, False, False]
    assert answers["distance_km"][1] == model.recommend("x", near=(35, 139))["distance_km"][0]
    assert model.recommend_many(queries.clear()).columns == answers.columns[:-2]
    with pytest.raises(wn.InputError, match="Query 1"):
        model.recommend_many(queries.drop("lon"))
    with pytest.raises(wn.InputError, match="Did you mean 'new_only'"):
        model.recommend_many(queries.with_columns(newonly=True))


@pytest.mark.parametrize("few", [False, True])
def test_a_batch_names_the_query_that_a_scorer_refuses(few):
    class Picky(wn.Scorer):
        scores_few = few

        def score(self, query, eligible):
            if query.n == 2:
                raise wn.InputError("Not two.")

    model = wn.fit(wn.generate_city(20), Picky)
    with pytest.raises(wn.InputError, match="Query 2: Not two"):
        model.recommend_many(pl.DataFrame({"user": ["3", "1", "2"], "n": [1, 1, 2]}), workers=1)


def test_a_scorer_may_reuse_its_array_in_a_batch():
    class Thrifty(wn.Scorer):
        values = np.zeros(1)

        def score(self, query, eligible):
            self.values[:] = query.user
            return wn.Scores(self.values, eligible.places()[:1])

    model = wn.fit(wn.generate_city(20), Thrifty)
    answers = model.recommend_many(pl.DataFrame({"user": model.users()}), n=1, workers=1)
    assert sorted(answers["score"]) == [*range(20)]


@pytest.mark.parametrize(("seconds", "threaded"), [(1e-4, False), (1e-3, True)])
def test_a_batch_takes_threads_only_where_its_queries_are_slow(monkeypatch, seconds, threaded):
    monkeypatch.setattr(batches, "perf_counter", itertools.count(step=seconds).__next__)
    monkeypatch.setattr("wherenext.executor.cores", lambda: 4)
    model, threads = wn.fit(wn.generate_city(20), "own-visits"), set()
    queries = pl.DataFrame({"user": model.users() * 20})
    expected, score = model.recommend_many(queries, workers=1), model.scorer.score

    def watched(*given):
        threads.add(threading.current_thread())
        return score(*given)

    monkeypatch.setattr(model.scorer, "score", watched)
    assert model.recommend_many(queries).equals(expected)
    assert (threads != {threading.current_thread()}) == threaded


def test_a_plan_of_new_places_repeats_none_and_goes_forward():
    model = wn.fit(wn.generate_city(20), "popular")
    times = [datetime(2013, 2, 18, hour) for hour in range(9, 15)]
    assert model.plan("1", times, new_only=True)["place"].n_unique() == len(times)
    assert model.plan("1", []).is_empty()
    with pytest.raises(wn.InputError, match="in order"):
        model.plan("1", times[::-1])


def test_ids_stay_text(tmp_path):
    ids = ["007", "7", "1e5", "NA", "0", "9007199254740993"]
    tiny(*(row(one, one) for one in ids)).save(tmp_path / "m.wn")
    model = wn.load(tmp_path / "m.wn")
    assert [model.recommend(one)["place"].item() for one in ids] == ids
    assert model.recommend(7)["place"].item() == "7"
