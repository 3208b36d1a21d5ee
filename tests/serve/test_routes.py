from urllib.parse import quote

import pytest
from support.serving import LATER, change, checkin, client_of, history, send, stored_rows

import wherenext as wn
from wherenext.models.registry import DEFAULT
from wherenext.serve import limits
from wherenext.tables import to_records

AT = LATER.isoformat()
QUERIES = [
    {"user": "1"},
    {"user": 2, "at": AT, "n": 5, "explain": True},
    {"user": "3", "at": "2031-03-03T17:30Z", "near": [40.73, -73.99], "within_km": 5},
    {"user": "4", "at": AT, "horizon": "someday", "new_only": True, "categories": ["Food"]},
    {"user": "5", "at": 1930000000, "exclude": ["place-1", "place-2"], "n": 1000},
    {"user": "stranger", "at": AT, "recent": [["place-7", "2031-03-03T11:00"]]},
    {"user": "stranger", "recent": [{"place": "place-7", "time": AT}], "explain": True},
]


def rows(answer):
    assert answer.status_code == 200, answer.text
    return answer.json()["places"]


@pytest.mark.parametrize("name", sorted({"popular", "sts-plus", DEFAULT}))
def test_answers_equal_the_librarys_through_every_kind_of_write(town, tmp_path, name):
    wn.fit(town, name).save(tmp_path / "m.wn")
    model, client = wn.load(tmp_path / "m.wn"), client_of(tmp_path / "m.wn")

    def compare():
        singles = [to_records(model.recommend(**query)) for query in QUERIES]
        assert [rows(client.post("/v1/recommend", json=query)) for query in QUERIES] == singles
        plain = [query | {"explain": False} for query in QUERIES]
        assert rows(client.post("/v1/recommend-many", json={"queries": plain})) == [
            {"query": number, "user": str(query["user"]), **row}
            for number, query in enumerate(plain)
            for row in to_records(model.recommend(**query))
        ]
        plan = {"user": "1", "times": [AT, "2031-03-03T18:00"], "n": 2, "explain": True}
        assert rows(client.post("/v1/plan", json=plan)) == to_records(model.plan(**plan))
        assert client.get("/v1/users/1").json() == model.profile("1")
        assert [row["place"] for row in history(client, "1")] == [*model.checkins_of("1")["place"]]
        assert client.get("/v1/users").json()["users"] == model.users()

    compare()
    new = [
        checkin("1", minute=-30),
        checkin("2", "kiosk", -9, lat=40.7, lon=-74.0, category="Kiosk", name="Ann's"),
        checkin("new", "place-3") | {"time": "2031-03-03T10:00Z"},
    ]
    places = [{"place": "place-2", "closed": True}, {"place": "kiosk", "public": True}]
    send(client, *new)
    change(client, *places)
    client.delete("/v1/users/3")
    model.observe(new)
    model.update_places(places)
    model.forget("3")
    compare()
    client = client_of(tmp_path / "m.wn")
    compare()


def test_a_position_may_be_given_as_lat_and_lon(client):
    near, apart = {"user": "1", "near": [40.7, -74]}, {"user": "1", "lat": 40.7, "lon": -74}
    for route, body in (("recommend", dict), ("recommend-many", lambda one: {"queries": [one]})):
        one, other, both = (
            client.post(f"/v1/{route}", json=body(query)) for query in (near, apart, near | apart)
        )
        assert rows(one) == rows(other)
        assert "not both" in both.json()["detail"]


def test_a_large_batch_may_mix_local_times_and_instants(client):
    batch = [checkin("u", minute=minute) for minute in range(600)]
    batch[0]["time"], batch[1]["time"] = "2031-03-01T17:00Z", "2031-03-02T08:00+01:00"
    assert send(client, *batch) == {"received": 600, "stored": 600}
    assert [(row["time"], row["utc"]) for row in history(client, "u")[:3]] == [
        ("2031-03-01T12:00:00", "2031-03-01T17:00:00Z"),
        ("2031-03-02T08:00:00", "2031-03-02T07:00:00Z"),
        ("2031-03-03T12:02:00", "2031-03-03T17:02:00Z"),
    ]


def test_empty_batches_are_fine(client):
    assert send(client) == {"received": 0, "stored": 0}
    change(client)
    assert rows(client.post("/v1/recommend-many", json={"queries": []})) == []
    assert rows(client.post("/v1/plan", json={"user": "1", "times": []})) == []


def test_any_text_is_an_id(path, db):
    users = ["a", "a/b", "a/checkins", "a\n", "a\0", "007", "é ?#%2F", "'; DROP TABLE x; --"]
    send(client_of(path, db), *(checkin(user, minute=n) for n, user in enumerate(users)))
    client = client_of(path, db)
    assert client.get("/v1/users/a/b").json()["user"] == "a/b"
    assert client.get("/v1/users?prefix=a/").json()["users"] == ["a/b", "a/checkins"]
    for user in reversed(users):
        spelt = quote(user, safe="")
        assert client.get(f"/v1/users/{spelt}").json()["user"] == user
        assert [row["user"] for row in history(client, spelt)] == [user]
        assert client.delete(f"/v1/users/{spelt}").status_code == 204
        assert client.get(f"/v1/users/{spelt}").status_code == 404


def test_lists_come_in_pages(client):
    whole = history(client, "1")
    page = client.get("/v1/users/1/checkins?limit=2&offset=1").json()
    assert page == {"checkins": whole[-3:-1], "total": len(whole)}
    assert client.get("/v1/users?prefix=1&limit=2&offset=1").json()["users"] == ["10", "11"]


def test_a_refusal_names_the_field_and_changes_nothing(client, path):
    too_many = [{"user": "1", "n": limits.MOST_N}] * 101
    for route, body, words in [
        ("recommend", {}, "user: Field required"),
        ("recommend", {"user": True}, "user: Not a valid id"),
        ("recommend", {"user": "1", "n": limits.MOST_N + 1}, "n: "),
        ("recommend", {"user": "1", "at": "teatime"}, "at: Cannot read"),
        ("recommend", {"user": "1", "near": [100, 0]}, "near[0]: "),
        ("recommend", {"user": "1", "new_onyl": True}, "new_onyl: "),
        ("recommend", {"user": "1", "categories": ["Fod"]}, "Did you mean 'Food'"),
        ("recommend-many", {"queries": too_many}, "100,000"),
        ("recommend-many", {"queries": [{"user": "1"}, {"user": "?", "within_km": 1}]}, "Query 1"),
        ("plan", {"user": "1", "times": [AT] * (limits.MOST_TIMES + 1)}, "times: "),
        ("checkins", {"checkins": [checkin(), checkin(lat=1.0)]}, "checkins[1]: Give both"),
        ("checkins", {"checkins": [checkin(time="now")]}, "checkins[0].time: "),
        ("checkins", {"checkins": [checkin(), checkin(place="new")]}, "checkins[1]: Cannot use"),
        ("checkins", {"checkins": [checkin()] * (limits.MOST_WRITTEN + 1)}, "10000 items"),
    ]:
        answer = client.post(f"/v1/{route}", json=body)
        assert answer.status_code == 422
        assert words in answer.json()["detail"]
    answer = client.put("/v1/places", json={"places": [{"place": "unheard-of", "closed": True}]})
    assert "needs lat and lon" in answer.json()["detail"]
    assert client.delete("/v1/users/1/checkins").status_code == 422
    assert stored_rows(path, None) == []


@pytest.mark.parametrize(
    "content",
    [
        b"{",
        b"\xff",
        b"[" * 100_000,
        rb'{"user": "\ud800"}',
        rb'{"user": "1", "\ud800": 1}',
        b'{"user": "1", "near": [NaN, 0]}',
        b'{"user": "1", "within_km": NaN}',
        b'{"user": ' + b"9" * 5000 + b"}",
    ],
    ids=range(8),
)
def test_what_json_can_spell_and_python_cannot_hold_is_refused(client, content):
    headers = {"content-type": "application/json"}
    assert client.post("/v1/recommend", content=content, headers=headers).status_code in (400, 422)


def test_metrics_and_logs_hold_no_id_or_position(client, caplog, monkeypatch):
    send(client, checkin("secret", lat=12.3456, lon=65.4321))
    client.get("/v1/users/secret/checkins")
    client.get("/secret")
    client.request("SECRET", "/v1/users/secret")
    monkeypatch.setattr(wn.Recommender, "profile", lambda _, user: {}[user])
    assert client.get("/v1/users/secret").status_code == 500

    metrics = client.get("/metrics").text
    assert 'seconds_count{route="GET /v1/users/{id}/checkins",status="200"} 1.0' in metrics
    assert 'seconds_count{route="GET /v1/users/{id}",status="500"} 1.0' in metrics
    assert "wherenext_checkins 601.0" in metrics
    logged = "".join(r.getMessage() for r in caplog.records if r.name == "wherenext")
    assert "KeyError" in logged
    assert "secret" not in (metrics + logged).lower()
    assert "12.3456" not in metrics + logged
