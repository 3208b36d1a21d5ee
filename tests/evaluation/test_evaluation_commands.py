import json
import os

import polars as pl
import pytest
from support.command import run

import wherenext as wn

ROWS = wn.generate_city(30, 60, 1000).to_frame().drop("utc")
QUICK = "checkins.csv --max-questions 30 --workers 1"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ROWS.write_csv("checkins.csv")
    return tmp_path


def test_the_table_has_the_record_subsets_costs_and_differences():
    out = run(f"evaluate {QUICK} --models sts sts-plus --set sts-plus.crowding=0.5 --seed 2").out
    for part in ("seed 2", "SHA-256", "sts-plus: crowding=0.5", "return: ", "answer_ms", "ece"):
        assert part in out
    assert "own-visits minus sts " in out


def test_json_is_the_librarys_frame():
    printed = run(f"evaluate {QUICK} --models sts --set root=2 --untimed --format json")
    models = {"sts": ("sts", {"root": 2})}
    expected = wn.evaluate("checkins.csv", models, max_questions=30, timed=False)
    figures = pl.col("subset") != "cost"
    found = pl.DataFrame(json.loads(printed.out), expected.schema)
    assert found.filter(figures).equals(expected.filter(figures))
    assert "timed=False" in printed.err


@pytest.mark.parametrize(
    ("name", "start"),
    [("a.csv", "model,subset,"), ("a.md", "| model | subset |"), ("a.tex", r"\begin{tabular}")],
)
def test_files(folder, name, start):
    run(f"evaluate {QUICK} --models popular,own-visits --against popular -o {name}")
    text = (folder / name).read_text()
    assert text.startswith(start)
    assert "own-visits minus popular" in text


def test_a_split_given_as_files():
    ROWS[:900].write_csv("train.csv")
    ROWS[900:907].write_csv("test.csv")
    assert "all: 7 questions" in run("evaluate train.csv --test test.csv --models popular").out


def test_fit_and_evaluate_take_what_tune_writes(folder):
    assert (
        "Validation mrr" in run(f"tune {QUICK} --model sts --trials 3 --set root=3 -o s.json").out
    )
    settings = json.loads((folder / "s.json").read_text())["sts"]
    assert settings["root"] == 3
    run("fit checkins.csv --model sts --settings s.json -o city.wn")
    assert settings.items() <= wn.load("city.wn").fit_options().items()
    assert "root=3.0" in run(f"evaluate {QUICK} --models sts --settings s.json").out
    assert "root=4.0" in run(f"evaluate {QUICK} --models sts --settings s.json --set root=4").out
    assert "not of popular" in run("fit checkins.csv --model popular --settings s.json -o m", 2).err


def test_study_and_analyze_write_tables_and_a_page(folder):
    run(f"study sparsity {QUICK} --models popular --repeats 1 -o out")
    table = pl.read_csv("out/sparsity.csv")
    assert set(table["protocol"]) == {"sts", "slots"}
    assert set(table["x"]) == {0.25, 0.5, 0.6, 0.7, 0.8}
    run("analyze checkins.csv --user 1 -o a.html --tables out")
    assert set(pl.read_csv("out/displacement_by_user.csv")["group"]) == {1}
    assert os.name != "posix" or (folder / "out/medians.csv").stat().st_mode & 0o077 == 0
    run(f"evaluate {QUICK} --models popular --report e.html")
    for page in ("out/sparsity.html", "a.html", "e.html"):
        assert "<figure>" in (folder / page).read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate missing.csv --models stss", "Did you mean 'sts'"),
        ("evaluate missing.csv --models sts sts", "twice"),
        ("evaluate missing.csv --models sts --set rot=1", "Did you mean 'root'"),
        ("evaluate missing.csv --models popular --set preset=paper", "preset 'paper'"),
        ("evaluate missing.csv --models sts --protocol slots --new-only", "option of replay"),
        ("evaluate missing.csv --models sts --against usg", "compare against"),
        ("evaluate missing.csv --models sts --settings checkins.csv", "should hold JSON"),
        ("evaluate checkins.csv --report checkins.csv", "is read by this command"),
        ("study fussion missing.csv -o out", "Did you mean 'fusion'"),
        ("study fusion checkins.csv -o checkins.csv", "Cannot make the folder"),
        ("analyze checkins.csv --user nobody -o a.html", "'nobody'"),
    ],
)
def test_mistakes_are_refused_before_the_work(command, message):
    assert message in run(command, status=2).err
