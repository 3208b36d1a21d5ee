import random
from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
from support.files import HEADER, NEW_YORK, TOKYO, read_times, save

import wherenext as wn
from wherenext.data import times, zones
from wherenext.data.date_order import DateOrder
from wherenext.data.moments import parse_moment
from wherenext.data.sources import streams

EVENING = datetime(2012, 4, 13, 18, 5)
LOCAL = [
    *["2012-04-13T18:05", "2012-04-13 18:05:00.000", "2012/4/13 18:05", "20120413T180500"],
    *["13/04/2012 18:05", "4/13/12 6:05 PM", "13.04.2012, 18.05", "13-Apr-2012 18:05"],
    *["Friday, April 13, 2012 at 6:05pm", "13th April 2012 6:05\u202fp.m.", "20120413180500"],
    *["2012年4月13日 18:05", "Fri Apr 13 18:05:00 2012", 41012.753472222, " 2012-04-13 18:05 "],
]
INSTANTS = [
    *["2012-04-13T22:05:00Z", "2012-04-13 22:05+00:00", "2012-04-13 22:05:00 UTC"],
    *["Fri Apr 13 22:05:00 +0000 2012", "2012-04-13T18:05-0400", "13 Apr 2012 18:05 EDT"],
    *[1334354700, "1334354700.0", 1334354700_000, 1334354700_000_000, 1334354700_000_000_000],
]


@pytest.mark.parametrize("written", LOCAL + INSTANTS)
def test_files_and_single_times_take_the_same_spellings(written):
    instant = datetime(2012, 4, 13, 22, 5, tzinfo=UTC)
    for count in (1, times.ROWS_WORTH_A_PASS):
        assert set(read_times([written] * count)["time", "utc"].rows()) == {(EVENING, instant)}
    assert parse_moment(written) == (EVENING if written in LOCAL else instant)


def test_whole_passes_equal_one_value_at_a_time(monkeypatch):
    draw = random.Random(0)
    forms = ["%F %T", "%FT%T.%fZ", "%d/%m/%y %I:%M %p", "%a %b %d %T -0400 %Y", "%Y%m%d%H%M", "%F"]
    texts = []
    for _ in range(6000):
        time = datetime(1960, 1, 1) + timedelta(seconds=draw.uniform(0, 3e9))
        text = list(time.strftime(draw.choice([*forms, "%d %B %Y %H:%M", "%F %I%p"])))
        if draw.random() < 0.3:
            text[draw.randrange(len(text))] = draw.choice("0123456789 +x")
        texts.append("".join(text))
    fast = times.TimeColumn(DateOrder(True)).read(pl.Series(texts))
    monkeypatch.setattr(times, "MOST_PASSES", 0)
    slow = times.TimeColumn(DateOrder(True)).read(pl.Series(texts))
    assert 200 < slow.wall.null_count() < 2000
    assert fast.wall.equals(slow.wall) and fast.offset.equals(slow.offset)


def test_close_and_negative_epochs_keep_their_order():
    frame = read_times([1333476010, 1333476009, -86_401])
    assert frame["utc"].dt.epoch("s").to_list() == [1333476010, 1333476009, -86_401]


def test_seconds_among_milliseconds_are_not_put_in_1970():
    with pytest.raises(wn.InputError, match="1 with a time that cannot be read, first at row 3"):
        read_times([1333476009000, 1333476010000, 1333476011])


def test_the_repeated_autumn_hour_keeps_its_local_time_and_true_order():
    written = ["2012-10-28T02:10+01:00", "2012-10-28T02:30+02:00", "2012-10-28T02:30+01:00"]
    rows = [{"user": "a", "place": "p", "time": time, "lat": 52.5, "lon": 13.4} for time in written]
    clocks = wn.read(rows).to_frame().select(pl.col("time", "utc").dt.strftime("%R")).rows()
    assert clocks == [("02:30", "00:30"), ("02:10", "01:10"), ("02:30", "01:30")]


@pytest.mark.parametrize(
    ("column", "written", "extra", "options", "hour"),
    [
        ("time", "2012-04-03T18:00Z", {}, {}, 3),
        ("utc_time", "2012-04-03 18:00", {}, {}, 3),
        ("time", "2012-04-03 18:00", {}, {"time_is": "utc"}, 3),
        ("time", "2012-04-03T18:00Z", {}, {"time_is": "local"}, 18),
        ("time", "2012-04-03T18:00Z", {}, {"timezone": "europe/paris"}, 20),
        ("time", "2012-04-03T18:00Z", {"offset": 60}, {"timezone": "Europe/Paris"}, 19),
        ("time", "2012-04-03T18:00Z", {"offset": -4}, {}, 14),
        ("time", "2012-04-03T18:00Z", {"offset": "-0400"}, {}, 14),
        ("time", "2012-04-03T18:00Z", {"offset": -14400}, {}, 14),
        ("time", "2012-04-03T18:00Z", {"timezone": "America/Chicago"}, {}, 13),
        ("time", "2012-04-03T18:00+02:00", {"offset": 540}, {}, 18),
        ("local_time", "2012-04-03 14:00+00:00", {"UTC_time": "2012-04-03 18:00+00:00"}, {}, 14),
    ],
)
def test_what_makes_a_time_local(column, written, extra, options, hour):
    assert read_times([written], column, TOKYO | extra, **options)["time"][0].hour == hour


def test_typed_times_with_and_without_a_zone():
    column = pl.Series("time", [EVENING])
    zoned = column.dt.replace_time_zone("America/New_York")
    for time in (column, column.dt.cast_time_unit("ns"), zoned, zoned.dt.convert_time_zone("UTC")):
        frame = pl.DataFrame({"user": 1, "place": 2, "time": time, **NEW_YORK})
        for source in (frame, frame.to_pandas(), frame.to_arrow(), frame.lazy(), frame.to_dicts()):
            assert wn.read(source).to_frame().row(0)[:3] == ("1", "2", EVENING)


def test_one_late_row_settles_day_or_month_for_the_whole_column(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "BLOCK_BYTES", 300)
    rows = [f"u{n},p,03/04/2012 10:00,40.7,-74" for n in range(20)]
    with pytest.raises(wn.InputError, match="day_first="):
        wn.read(save(tmp_path, [HEADER, *rows]))
    for late, month in (("13/04/2012", 4), ("04/13/2012", 3)):
        checkins = wn.read(save(tmp_path, [HEADER, *rows, f"z,p,{late} 10:00,40.7,-74"]))
        assert checkins.rows["time"][0].month == month
        assert late in " ".join(checkins.report.summary())
    with pytest.raises(wn.InputError, match="disagree"):
        read_times(["13/04/2012 10:00", "04/13/2012 10:00"])


def test_dates_alone_switch_the_hours_off_and_a_daily_habit_does_not():
    def clock(written):
        rows = [{"user": 1, "place": 1, "time": time, **NEW_YORK} for time in written]
        return wn.read(rows).clock

    assert not clock(["2012-04-03"]).time_of_day
    assert not clock([date(2012, 4, 3), datetime(2012, 4, 4)]).time_of_day
    assert clock([f"{date(2012, 1, 1) + timedelta(n)}T18:00Z" for n in range(99)]).time_of_day
    assert read_times(["2012-04-03"], "utc_date")["time"][0] == datetime(2012, 4, 3)


def test_a_number_beside_a_date_is_no_epoch():
    with pytest.raises(wn.InputError, match="a time that cannot be read"):
        read_times([1830], where=NEW_YORK | {"date": "2012-04-03"})


def test_local_times_come_with_the_quietest_hour():
    rows = [
        {"user": 1, "place": 1, "time": datetime(2012, 4, 3, hour), **NEW_YORK}
        for hour in range(24)
        if hour != 9
    ]
    assert "taken as local" in (text := str(wn.read(rows).report)) and "09:00" in text


def test_zones_of_many_rows_equal_zoneinfo_row_by_row():
    draw = np.random.default_rng(0)
    # Across the border of two zones, and around the days when the clocks change.
    lat, lon = draw.uniform(41.3, 41.6, 2000), draw.uniform(-86.9, -86.3, 2000)
    days = draw.choice(np.array(["2012-03-11", "2012-11-04", "2012-07-01"], "M8[m]"), 2000)
    walls = (days + draw.integers(-300, 600, 2000)).tolist()
    found = [zones.zone_at(*position) for position in zip(lat, lon, strict=True)]
    assert len({zone.utcoffset(walls[0]) for zone in found}) == 2
    frame = pl.DataFrame({"user": range(2000), "place": 0, "time": walls, "lat": lat, "lon": lon})
    for time_is in ("local", "utc"):
        rows = wn.read(frame, time_is=time_is).to_frame().sort(pl.col("user").cast(int))
        for wall, zone, (time, utc) in zip(walls, found, rows["time", "utc"].rows(), strict=True):
            if time_is == "local":
                assert utc == wall.replace(tzinfo=zone).astimezone(UTC)
            else:
                assert time == wall.replace(tzinfo=UTC).astimezone(zone).replace(tzinfo=None)


def test_every_position_has_a_zone():
    for position in ((90, 180), (-90, -180), (0, 180), (0, -30)):
        assert isinstance(zones.zone_at(*position), ZoneInfo)


def test_single_times_of_other_types():
    assert parse_moment(np.datetime64("2012-04-13T18:05")) == EVENING
    assert type(parse_moment(pd.Timestamp(EVENING))) is datetime
    assert parse_moment(date(2012, 4, 13)) == datetime(2012, 4, 13)
    assert parse_moment("Now").tzinfo is UTC
    assert parse_moment("3/4/2012", day_first=True) == datetime(2012, 4, 3)


@pytest.mark.parametrize(
    "value",
    [None, True, "", "soon", "12:30", 18, "2013", "3/4/2012", "2012-02-30", pd.NaT, np.nan, [1]],
)
def test_what_is_no_single_time_is_refused(value):
    with pytest.raises(wn.InputError):
        parse_moment(value)


def test_epochs_that_a_spreadsheet_rounded_are_refused():
    with pytest.raises(wn.InputError, match="lost their last digits"):
        read_times(["1.33348E+09", "1,3335E+09"])
    assert read_times(["1.3335E+09", "1333476009"])["utc"].dt.epoch("s")[0] == 1_333_500_000
