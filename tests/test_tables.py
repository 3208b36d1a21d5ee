import csv
import io
import json
from datetime import datetime

import polars as pl
import pytest

import wherenext as wn
from wherenext.tables import render, write

IDS = ["=1+1", "+7", "-7", "@a", "\t=x", " =y", "007"]
ANSWER = pl.DataFrame(
    {
        "place": IDS,
        "lat": -33.9,
        "lon": 18.4,
        "score": float("nan"),
        "at": datetime(2013, 2, 18, 12, 30),
        "terms": [{"near": 0.5}] * 7,
    }
)


def cells(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("dtype", [pl.String, pl.Categorical])
def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(dtype):
    text, escaped = render(ANSWER.cast({"place": dtype}), "csv")
    assert escaped and [row["place"] for row in cells(text)] == [f"'{i}" for i in IDS[:6]] + ["007"]
    row = list(cells(text)[6].values())
    assert row == ["007", "-33.9", "18.4", "", "2013-02-18T12:30:00", '{"near": 0.5}']
    assert not render(ANSWER.tail(1), "csv").escaped


def test_raw_csv_json_and_parquet_carry_ids_unchanged(tmp_path):
    for name in ("a.csv", "a.json", "a.parquet", "a.geojson"):
        assert not write(ANSWER, tmp_path / name, raw=name == "a.csv")
    assert [row["place"] for row in cells((tmp_path / "a.csv").read_text())] == IDS
    assert pl.read_parquet(tmp_path / "a.parquet").equals(ANSWER)
    rows = json.loads((tmp_path / "a.json").read_text())
    assert [row["place"] for row in rows] == IDS and rows[0]["score"] is None
    feature = json.loads((tmp_path / "a.geojson").read_text())["features"][0]
    assert feature["geometry"]["coordinates"] == [18.4, -33.9]
    assert feature["properties"]["terms"] == {"near": 0.5}


def test_markup_in_a_cell_stays_text():
    frame = pl.DataFrame({"a_b": ["x|<b>\n\\input{y} 5%"], "value": [0.123456]})
    assert render(frame, "markdown").text.splitlines()[2] == r"| x\|\<b\> \\input{y} 5% | 0.1235 |"
    assert r"\textbackslash{}input\{y\} 5\% & 0.1235 \\" in render(frame, "latex").text


def test_a_refused_write_leaves_the_old_file(tmp_path):
    (path := tmp_path / "a.geojson").write_text("old")
    for frame, target in (
        (ANSWER.drop("lat"), path),
        (ANSWER, tmp_path / "a.xyz"),
        (ANSWER, tmp_path / "no/a.csv"),
    ):
        with pytest.raises(wn.InputError):
            write(frame, target)
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "old"
