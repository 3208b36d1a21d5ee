import inspect
import io
import json
import os
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import polars as pl
import pytest
from support.command import run
from support.tiny import row, tiny

import wherenext as wn
from wherenext.cli import COMMANDS
from wherenext.cli.reading import Reading
from wherenext.cli.spreading import spread_models
from wherenext.models.registry import MODELS

AT = "2013-02-18T12:30"
ASK = f"recommend city.wn --user 1 --at {AT}"


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    city = wn.generate_city(20)
    city.rows.drop("utc").write_csv("checkins.csv")
    model = wn.fit(city, "own-visits")
    model.save("city.wn")
    return model


def test_fit_then_recommend_prints_ten_places():
    fitted = run("fit checkins.csv --model sts --set root=6 --seed 3 --offer-homes -o city.wn")
    assert "Read 1,200 rows" in fitted.err
    assert "offered only to those" in fitted.err
    model = wn.load("city.wn")
    assert model.fit_options().items() >= {"root": 6, "seed": 3, "hide_homes": False}.items()
    listed = [line.split()[1] for line in run(ASK).out.splitlines()[2:]]
    assert listed == model.recommend("1", AT, 10)["place"].to_list()


def test_every_option_of_a_question_reaches_the_model(model):
    options = {"near": (40.73, -73.99), "within_km": 1, "categories": ["Food", "Bar"]}
    options |= {"new_only": True, "horizon": "someday", "recent": [("place-3", "2013-02-03T11:00")]}
    first = model.recommend("1", AT, **options)["place"][0]
    printed = run(
        f"{ASK} -n 3 --near 40.73,-73.99 --within-km 1 --category Food --category Bar --new-only "
        f"--horizon someday --recent 'place-3@03/02/2013 11:00' --day-first --exclude {first} "
        "--explain --format json"
    )
    expected = model.recommend("1", AT, 3, exclude=[first], explain=True, **options)
    assert json.loads(printed.out) == expected.to_dicts()


def test_a_file_of_queries(model):
    queries = pl.DataFrame({"user": ["1", "nobody"], "at": [AT, None]})
    queries.write_csv("queries.csv")
    assert run("recommend city.wn --queries queries.csv -n 2 -o answers.parquet").out == ""
    assert pl.read_parquet("answers.parquet").equals(model.recommend_many(queries, n=2))
    assert os.name != "posix" or Path("answers.parquet").stat().st_mode & 0o077 == 0


def test_a_file_of_queries_says_what_was_assumed_and_takes_the_option_that_it_names(tmp_path):
    tiny(row("Łukasz", "p")).save("odd.wn")
    (tmp_path / "queries.csv").write_text("user,n\nŁukasz,1\n", "cp1250")
    command = "recommend odd.wn --queries queries.csv --format json"
    assert "--encoding" in run(command).err
    assert json.loads(run(f"{command} --encoding cp1250").out)[0]["visited"]


def test_an_update_of_places_says_what_it_left_out(tmp_path):
    (tmp_path / "shut.csv").write_text("place,closed,pubilc\nplace-1,yes,no\nplace-2,maybe,no\n")
    said = run("update city.wn --places shut.csv --allow-unusable").err
    assert "not used: 'pubilc'" in said
    assert "1 with closed neither true nor false, first at line 3" in said


def test_a_list_of_models_ends_at_a_file():
    both = ["--models", "a", "--models", "b.py:B", "c.csv"]
    for typed in ("--models a b.py:B c.csv", "--models=a,b.py:B c.csv"):
        assert spread_models(typed.split()) == both


def test_a_stranger_and_an_empty_list_get_a_note():
    printed = run("recommend city.wn --user nobody --near 1,1 --within-km 1 --format csv")
    assert "fallback" in printed.err
    assert "No place is eligible" in printed.err
    assert len(printed.out.splitlines()) == 1


def test_plan(model):
    printed = run(f"plan city.wn -u 1 --at {AT} --at 2013-02-18T19:00 --new-only --format geojson")
    places = [feature["properties"]["place"] for feature in json.loads(printed.out)["features"]]
    assert places == model.plan("1", [AT, "2013-02-18T19:00"], new_only=True)["place"].to_list()


def test_update_and_forget(tmp_path):
    (tmp_path / "new.csv").write_text(f"user,place,time\nnewcomer,place-1,{AT}\n")
    assert "1 of 1 check-ins were new" in run("update city.wn new.csv").out
    assert "0 of 1" in run("update city.wn new.csv").out
    (tmp_path / "shut.csv").write_text("Key;closed\nplace-1;yes\n")
    run("update city.wn --places shut.csv --column places.place=Key --separator ';' -o shut.wn")
    assert wn.load("city.wn").recommend("newcomer")["place"][0] == "place-1"
    assert "place-1" not in wn.load("shut.wn").recommend("newcomer")["place"]
    assert "removed: 1." in run("forget city.wn --user newcomer").out
    assert b"newcomer" not in (tmp_path / "city.wn").read_bytes()


def test_inspect_takes_the_options_of_read(tmp_path):
    text = "é|03/02/2013 12:00|40.7|-74|p\n" * 2 + "b|03/02/2013 12:00|10|10|q\n"
    (tmp_path / "bare.txt").write_text(text, "cp1252")
    command = (
        "inspect bare.txt --columns user,time,lat,lon,place --separator '|' --encoding cp1252 "
        "--day-first --area 40.7,-74,5"
    )
    assert "1 outside the area" in run(command).out
    report = json.loads(run(f"{command} --json").out)
    assert (report["checkins"], report["repeats"], report["first"][:10]) == (1, 1, "2013-02-03")
    options = set(inspect.signature(wn.read).parameters) - {"source", "misspelt"}
    assert options <= {item.name for item in fields(Reading)}


def test_models_lists_each_with_its_settings():
    assert [one["model"] for one in json.loads(run("models --format json").out)] == list(MODELS)
    assert "(the default)" in run("models").out
    assert "lbfgs|sgd" in run("models sts").out


def test_demo():
    printed = run("demo --model popular").out
    assert printed.count("place-") > 15


def test_names_from_the_data_stay_text():
    name = "[bold]\x1b[2J\x9b\u202e\n東京"
    tiny(row("a", "=1+1", lat=-33.9, lon=-70.6, name=name)).save("odd.wn")
    table = run("recommend odd.wn -u a").out
    assert r"[bold]\x1b[2J\x9b\u202e 東京" in table
    assert len(table.splitlines()) == 3
    escaped = run("recommend odd.wn -u a --format csv")
    raw = run("recommend odd.wn -u a --format csv --raw")
    assert ("apostrophe" in escaped.err, raw.err) == (True, "")
    for printed, place in ((escaped, "'=1+1"), (raw, "=1+1")):
        cells = pl.read_csv(io.StringIO(printed.out)).select("place", "name", "lat").row(0)
        assert cells == (place, name, -33.9)


@pytest.mark.parametrize(
    ("command", "named"),
    [
        ("fit missing.csv -o m.wn", "missing.csv"),
        ("fit checkins.csv -o m.wn --model stz", "Did you mean 'sts'"),
        ("fit checkins.csv -o m.wn --model sts --set rot=6", "Did you mean 'root'"),
        ("fit checkins.csv -o m.wn --model sts --set root=many", "root"),
        ("fit checkins.csv -o m.wn --set root", "KEY=VALUE"),
        ("fit checkins.csv -o m.wn --set model=sts", "not a setting"),
        ("fit checkins.csv -o checkins.csv", "another file"),
        ("forget city.wn -u 1 -o checkins.csv", "Remove it"),
        ("fit -o checkins.csv more.csv", "Remove it"),
        ("fit checkins.csv -o nowhere/m.wn", "folder"),
        ("recommend checkins.csv -u 1", "not a wherenext model"),
        ("recommend city.wn", "--user or --queries"),
        (f"{ASK} --format yaml", "Unknown format"),
        (f"{ASK} --format parquet", "-o"),
        (f"{ASK} -o city.wn --format csv", "another file"),
        (f"{ASK} --near here", "two numbers"),
        (f"{ASK} --recent place-1", "PLACE@TIME"),
        (f"{ASK} -n ten", "-n"),
        ("update city.wn", "--places"),
        ("recomend", "recomend"),
    ],
)
def test_mistakes_exit_2_with_the_cause(command, named):
    printed = run(command, status=2)
    assert named in printed.err
    assert printed.out == ""


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_examples(command):
    assert f"\n    wherenext {command}" in run(f"{command} --help").out


def test_version():
    assert run("--version").out == f"wherenext {wn.__version__}\n"


def imported_by(command, **streams):
    arguments = [sys.executable, "-X", "importtime", "-m", "wherenext", *command.split()]
    done = subprocess.run(arguments, stderr=subprocess.PIPE, text=True, **streams)
    lines = done.stderr.splitlines()
    assert all(line.startswith("import time:") for line in lines), done.stderr
    return {line.rpartition("|")[2].strip() for line in lines}


def test_help_loads_no_heavy_library():
    loaded = imported_by("--help", stdout=subprocess.DEVNULL)
    assert "typer" in loaded
    assert not loaded & {"numba", "polars", "numpy"}


def test_recommend_loads_no_reader_and_is_quiet_on_a_closed_pipe():
    run(ASK)
    reading, writing = os.pipe()
    os.close(reading)
    with os.fdopen(writing) as closed:
        loaded = imported_by(ASK, stdout=closed)
    assert "numba" in loaded
    assert not loaded & {"duckdb", "chardet", "wherenext.data.reader"}
