import gzip
import io
import subprocess
import sys
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from support.files import HEADER, NEW_YORK, left_out, lines, save

import wherenext as wn
from wherenext.data.ids import as_id
from wherenext.data.sources import streams
from wherenext.data.sources.dialect import Dialect

IDS = ["007", "7", "1e5", "NA", "0", "9007199254740993"]


@pytest.mark.parametrize("form", ["csv", "ndjson", "json", "parquet", "excel"])
def test_ids_stay_text_in_every_kind_of_file(tmp_path, form):
    frame = pl.DataFrame({"user": IDS, "place": IDS, "time": datetime(2012, 4, 3, 8), **NEW_YORK})
    getattr(frame, f"write_{form}")(path := tmp_path / "[a]*.xlsx")
    assert wn.read(path).to_frame()[frame.columns].equals(frame)


def test_whole_numbers_stand_for_their_digits():
    assert [as_id(value) for value in (42, 42.0, np.int8(7), np.str_("a"))] == [
        "42",
        "42",
        "7",
        "a",
    ]
    for value in (
        None,
        True,
        1.5,
        float("nan"),
        2.0**60,
        "",
        " ",
        "x" * 257,
        "\ud800",
        b"a",
        10**9999,
    ):
        with pytest.raises(wn.InputError, match="Not a valid id"):
            as_id(value)
    frame = pd.DataFrame({"user": [1, None, 2.5], "place": "p", "time": "2012-04-03", **NEW_YORK})
    checkins = wn.read(frame.set_index("place"), allow_unusable=True)
    assert checkins.to_frame()["user"].to_list() == ["1"] and checkins.report.unusable == 2


def test_a_blank_id_in_a_frame_is_missing():
    frame = pl.DataFrame(
        {"user": ["a", "", " ", None], "place": "p", "time": "2012-04-03", **NEW_YORK}
    )
    assert left_out(wn.read(frame, allow_unusable=True)) == [("no user", 3, 2)]


def test_every_row_is_accounted_for(tmp_path):
    bad = [",p,2012-04-03 08:00,40,-74", "u,p,soon,40,-74", "u,p,2012-04-03 08:00,0,0"]
    bad += ["u,p,2012-04-03 08:00,40,7,-73,9", "u,p,2012-04-03 08:00,,", "u,p,never,40,-74"]
    rows = ["A title", "", HEADER, *lines(200), "", *bad, *lines(2), "u,p,2012-04-0"]
    checkins = wn.read(save(tmp_path, rows, end=""))
    assert sorted((line, count) for _, count, line in left_out(checkins)) == [
        *[(205, 1), (206, 2), (207, 1), (208, 1), (209, 1), (213, 1)]
    ]
    report = checkins.report
    assert (report.rows_read, len(checkins), report.repeats, report.unusable) == (209, 200, 2, 7)
    assert "2 with a time that cannot be read, first at line 206" in report.summary()[1]
    assert "  time: 'time'" in report.details() and report.to_dict()["users"] == 3
    assert repr(checkins) == "<Checkins: 200 by 3 users at 5 places>"


def test_over_five_percent_unusable_is_refused_unless_allowed(tmp_path):
    path = save(tmp_path, [HEADER, *lines(18), "u,p,2012-04-03 08:00,139.7,35.6"])
    with pytest.raises(wn.InputError, match=r"swapped.*line 20.*allow_unusable"):
        wn.read(path)
    assert len(wn.read(path, allow_unusable=True)) == len(wn.read(path, allow_unusable=0.1)) == 18


def test_a_last_cell_cut_short_is_noticed_where_the_others_have_one_shape(tmp_path):
    rows = ["user,place,lat,lon,time", *(f"{n},p,40.7,-74,2012-04-03 08:15:30" for n in range(30))]
    assert len(wn.read(save(tmp_path, rows, end=""))) == 30
    cut = wn.read(save(tmp_path, [*rows, "u,p,40.7,-74,2012-04-03 08:15"], end=""))
    assert left_out(cut) == [("no end (a last line cut short)", 1, 32)]


@pytest.mark.parametrize("block", [64, 700, 10**6])
def test_quotes_and_line_numbers_survive_any_blocks(tmp_path, monkeypatch, block):
    monkeypatch.setattr(streams, "BLOCK_BYTES", block)
    written = ['"a, ""b"""', '"two\nlines"', '12" pizza', '"Old" Inn', '"open', "x^", " Café "]
    names = ['a, "b"', "two\nlines", '12" pizza', '"Old" Inn', '"open', "x^", "Café"]
    rows = [f"{row},{name}" for row, name in zip(lines(7), written, strict=True)]
    rows += [f'{row},"q"' for row in lines(20, 7)]
    path = save(tmp_path, [f"{HEADER},name", *rows, "bad,,,,,"], encoding="utf-16")
    checkins = wn.read(path, separator=",")
    assert checkins.to_frame()["name"].to_list() == names + ["q"] * 20
    assert left_out(checkins) == [("no place", 1, 30)]


def test_the_fast_split_equals_the_plain_one(tmp_path, monkeypatch):
    names = ['"a,b"', '""', " c", "d ", '" e"', "f g", "\u00a0h", '"i""j"']
    rows = [f"x^{row},{names[n // 4 % 8]}" for n, row in enumerate(lines(32))]
    path = save(tmp_path, [f"{HEADER},name", *rows])
    monkeypatch.setattr(streams, "BLOCK_BYTES", 120)
    fast = wn.read(path).to_frame()
    monkeypatch.setattr(Dialect, "is_plain", lambda self, block: False)
    assert fast.equals(wn.read(path).to_frame()) and fast["name"].null_count() == 4


def test_order_and_repeats_equal_a_plain_sort():
    draw = np.random.default_rng(0)
    micros = draw.integers(-40, 40, 3000) * 250_000
    frame = pl.DataFrame(
        {"user": draw.integers(0, 4, 3000), "place": draw.integers(0, 4, 3000), "time": micros}
    ).cast({"user": pl.String, "place": pl.String, "time": pl.Datetime("us")})
    frame = frame.with_columns(lat=draw.uniform(40, 41, 3000), lon=-74.0)
    key = ["user", "place", "time"]
    plain = frame.unique(key, keep="first", maintain_order=True).sort("time", maintain_order=True)
    assert wn.read(frame).to_frame()[plain.columns].equals(plain)


def test_a_frame_comes_back_exactly():
    frame = wn.generate_city(10).to_frame().with_columns(part=pl.lit("val"), ask=True)
    assert wn.read(frame).to_frame().equals(frame)
    with pytest.raises(wn.InputError, match="time and utc over 18 hours apart"):
        wn.read(frame.with_columns(pl.col("time").dt.offset_by("3d")))


def test_several_sources_make_one_set(tmp_path):
    packed = tmp_path / "b.csv.gz"
    packed.write_bytes(gzip.compress("\n".join([HEADER, *lines(10, 5)]).replace(",", ";").encode()))
    stream = io.StringIO("\n".join([HEADER, *lines(5, 15)]))
    checkins = wn.read([save(tmp_path, [HEADER, *lines(10)]), packed, stream])
    assert (len(checkins), checkins.report.repeats) == (20, 5)


def test_columns_by_name_and_in_order(tmp_path):
    path = save(tmp_path, ["user,user_id,place,time,lat,lon", "a,b,p,2012-04-03 08:00,40,-74"])
    with pytest.raises(wn.InputError, match=r"'user', 'user_id' could each be the user.*columns="):
        wn.read(path)
    assert wn.read(path, columns={"user": "USER ID"}).rows["user"][0] == "b"
    assert (
        wn.read(path, columns=["-", "user", "place", "time", "lat", "lon"]).rows["user"][0] == "b"
    )
    bare = save(tmp_path, lines(3))
    with pytest.raises(wn.InputError, match="role of each column in order"):
        wn.read(bare)
    assert len(wn.read(bare, columns=HEADER.split(","))) == 3


@pytest.mark.parametrize(
    ("column", "cell"),
    [("latlon", "40.5, -74"), ("lon_lat", "[-74,40.5]"), ("wkt", "POINT (-74 40.5)")],
)
def test_a_position_in_one_cell(column, cell):
    checkins = wn.read([{"user": 1, "place": 1, "time": "2012-04-03", column: cell}])
    assert checkins.rows["lat", "lon"].row(0) == (40.5, -74)


def test_the_sheet_with_the_table_is_read(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        book.add_worksheet("Cover").write(0, 0, "Check-ins")
        sheet = book.add_worksheet("Data")
        sheet.write_row(2, 1, HEADER.split(","))
        for row, user in enumerate([7, "NA", None], 3):
            sheet.write_row(row, 1, [user, 1, 41002.5, 40.123456789012, -74])
    checkins = wn.read(path, allow_unusable=True)
    assert checkins.to_frame()["user", "lat"].rows() == [(u, 40.123456789012) for u in ("7", "NA")]
    assert left_out(checkins) == [("no user", 1, 6)]
    with pytest.raises(wn.InputError, match="Did you mean 'Data'"):
        wn.read(path, sheet="Date")


def test_encodings_are_reported_and_can_be_overruled(tmp_path):
    path = save(tmp_path, [f"{HEADER},name", lines(1)[0] + ",Łódź"], encoding="cp1250")
    assert "taken as cp1252" in str(wn.read(path).report)
    assert wn.read(path, encoding="cp1250").rows["name"][0] == "Łódź"
    with pytest.raises(wn.InputError, match="encoding="):
        wn.read(path, encoding="utf-8")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"time_zone": "UTC"}, "Did you mean 'timezone'"),
        ({"timezone": "Europe/Pariss"}, "Did you mean 'Europe/Paris'"),
        ({"time_is": "gmt"}, "time_is"),
        ({"layout": "snapp"}, "Did you mean 'snap'"),
        ({"columns": {"tiem": "time"}}, "Did you mean 'time'"),
        ({"columns": {"time": "when"}}, "Unknown column 'when'"),
        ({"day_first": "yes"}, "True or False"),
        ({"encoding": "hex"}, "Unknown encoding"),
        ({"separator": "::"}, "one character"),
        ({"separator": ";"}, "separator="),
        ({"area": (41, -74, 40, -73)}, "south, west, north, east"),
        ({"min_user_checkins": 2.5}, "whole number"),
        ({"since": "2020-01-01"}, "None of the 5 rows is left"),
        ({"places": "no such file"}, "No such file"),
    ],
)
def test_a_wrong_option_is_named(tmp_path, options, message):
    with pytest.raises(wn.InputError, match=message):
        wn.read(save(tmp_path, [HEADER, *lines(5)]), **options)


@pytest.mark.parametrize("source", [None, 3, [], [{}], [1, 2], pl.DataFrame(), "/", "a\0b"])
def test_what_holds_no_check_ins_is_refused(source):
    with pytest.raises(wn.InputError):
        wn.read(source)


def test_importing_the_reader_loads_nothing_heavy():
    code = (
        "import sys, wherenext.data.reader, wherenext.data.side_tables, wherenext.tables;"
        "print({'numba', 'duckdb', 'chardet', 'tzfpy', 'fastexcel', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_utf8_that_starts_only_after_what_is_examined_is_not_garbled(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "DETECTED_BYTES", 200)
    rows = [f"{HEADER},name", *lines(20), lines(1, 20)[0] + ",Café"]
    assert wn.read(save(tmp_path, rows)).rows["name"][-1] == "Café"
    with pytest.raises(wn.InputError, match="encoding="):
        wn.read(save(tmp_path, rows, encoding="cp1252"))


def test_ascii_is_never_taken_for_a_code_page():
    text = wn.generate_city(20).to_frame().drop("utc").write_csv(separator=";")
    assert wn.read(io.StringIO(text)).report.sources[0].form.startswith("utf-8")


def test_a_city_in_antarctica_suggests_swapped_columns(tmp_path):
    for header, is_suggested in ((HEADER, False), ("user,place,time,lon,lat", True)):
        report = wn.read(save(tmp_path, [header, *lines(5)])).report
        assert ("swapped" in str(report)) == is_suggested
