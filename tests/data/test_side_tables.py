import json
from datetime import datetime

import pandas as pd
import polars as pl
import pytest
from support.files import NEW_YORK, save

import wherenext as wn
from wherenext.data.checkins import PLACE_SCHEMA
from wherenext.data.side_tables import read_places, read_queries

TREE = [("1", "Food", None), ("2", "Café", "1"), ("3", "Tea", "2")]


def beside_a_check_in(**tables):
    return wn.read([{"user": 1, "place": "a", "time": "2012-04-03 08:00", **NEW_YORK}], **tables)


def read_categories(source):
    return beside_a_check_in(categories=source).categories


def test_a_row_keeps_its_own_position_and_else_takes_its_places(tmp_path):
    places = save(tmp_path, ["Venue ID;Y;X;Public", "a;1,5;2,5;ja", "b;3;4;"], "places.csv")
    rows = [{"user": 1, "place": "a", "time": "2012-04-03 08:00"}]
    rows.append(rows[0] | {"user": 2} | NEW_YORK)
    columns = {"places.lat": "Y", "places.lon": "X"}
    with pytest.raises(wn.InputError, match="public neither true nor false, first at line 2"):
        wn.read(rows, places=places, columns=columns)
    checkins = wn.read(rows, places=places, columns=columns | {"places.public": None})
    assert checkins.rows["lat"].to_list() == [1.5, 40.73]
    assert checkins.places["lon"].to_list() == [2.5, 4]


def test_an_update_of_places_states_only_what_changes():
    places = read_places([{"place": 7, "closed": "yes"}, {"place": 7, "name": "Shut"}])
    assert places.schema == PLACE_SCHEMA and read_places([]).schema == PLACE_SCHEMA
    assert places.rows() == [("7", None, None, None, None, "Shut", None, True)]
    for row in ({"closd": True}, {"lat": 1}, {"lat": 91, "lon": 0}, {"lat": 0, "lon": 0}):
        with pytest.raises(wn.InputError):
            read_places([{"place": 7} | row])


def test_places_with_no_header_and_as_geojson(tmp_path):
    bare = save(tmp_path, ['7\t"Old" Inn\t40.5\t-74', "8\tPier\t41\t-74"])
    assert read_places(bare)["place", "name", "lat"].row(0) == ("7", '"Old" Inn', 40.5)
    point = {"id": 7, "properties": {}, "geometry": {"type": "Point", "coordinates": [-74, 40.5]}}
    document = json.dumps({"type": "FeatureCollection", "features": [point]})
    assert read_places(save(tmp_path, [document])).row(0)[:3] == ("7", 40.5, -74)


def test_every_form_of_a_tree(tmp_path):
    tea = {"url": "/categories/3", "name": "Tea"}
    cafe = {"url": "/categories/2", "name": "Café", "spot_categories": [tea]}
    nested = {"spot_categories": [{"id": 1, "name": "Food", "spot_categories": [cafe]}]}
    for name, rows in {
        "bare.csv": ["3,Tea,2,3", "1,Food,,1", "2,Café,1,2"],
        "named.csv": ["Name,Parent,ID", "Tea,Café,3", "Café,1.0,2", "Food,,1"],
        "nested.json": [json.dumps(nested, indent=1)],
    }.items():
        assert read_categories(save(tmp_path, rows, name, "latin-1")).rows() == TREE
    assert read_categories({"Tea": "Food"}).rows() == [
        ("Food", "Food", None),
        ("Tea", "Tea", "Food"),
    ]


def test_a_tree_with_a_circle_or_no_end_is_refused():
    with pytest.raises(wn.InputError, match="circle"):
        read_categories({"a": "b", "b": "a"})
    with pytest.raises(wn.InputError, match="limit"):
        read_categories({f"c{n}": f"c{n + 1}" for n in range(50)})


def test_each_friendship_counts_once(tmp_path):
    rows = ["user1\tuser2", "user2\tuser1", "user3\tuser3", "user3\tuser1"]
    pairs = [("user1", "user2"), ("user3", "user1")]
    for source in (save(tmp_path, rows, "a"), save(tmp_path, ["uid\tfid", *rows], "b"), pairs):
        assert beside_a_check_in(friends=source).friends.rows() == pairs


def test_queries_are_typed_and_their_dates_settled_together(tmp_path):
    rows = [
        "User ID;When;n;within km;Categories;exclude;New only;note",
        '007;03/04/2012 6:30 PM;5;1,5;Food|Bar;"[1, ""b""]";yes;x',
        "2;13/04/2012 10:00 +02:00;;;;;;",
        "3;now;;;Food, Bar;;no;",
    ]
    queries = read_queries(save(tmp_path, rows))
    assert queries.row(0, named=True) == {
        "user": "007",
        "at": "2012-04-03T18:30:00",
        "n": 5,
        "within_km": 1.5,
        "categories": ["Food", "Bar"],
        "exclude": ["1", "b"],
        "new_only": True,
        "note": "x",
    }
    assert queries["at"][1:].to_list() == ["2012-04-13T10:00:00+02:00", "now"]
    with pytest.raises(wn.InputError, match="day_first="):
        read_queries(save(tmp_path, rows[:2]))
    with pytest.raises(wn.InputError, match="n not a valid number, first at line 2"):
        read_queries(save(tmp_path, ["user,n", "1,2.5"]))


def test_near_and_recent_are_columns_of_queries_in_any_form(tmp_path):
    model, visit = wn.fit(wn.generate_city(10), "popular"), ("place-7", datetime(2013, 2, 18, 11))
    queries = [{"user": "x", "near": (40.73, -73.99)}, {"user": "x", "recent": [visit]}]
    expected = pl.concat(model.recommend(**query, n=3) for query in queries)
    rows = ["user;near;recent", "x;40.73, -73.99;", f'x;;[["place-7", "{visit[1]}"]]']
    named = [queries[0], {"user": "x", "recent": [{"place": visit[0], "time": visit[1]}]}]
    pl.DataFrame(named).write_parquet(tmp_path / "q.parquet")
    for source in (queries, pd.DataFrame(queries), save(tmp_path, rows), tmp_path / "q.parquet"):
        assert model.recommend_many(source, n=3).drop("query", "user").equals(expected)
    for bad in ("place-7", ["place-7"], [visit, 3]):
        with pytest.raises(wn.InputError, match=r"pairs, first at row 1. Correct them\.$"):
            read_queries([{"user": "x", "recent": bad}])
