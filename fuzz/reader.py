"""Fuzz the readers of check-ins, side tables, queries and single times."""

import gzip
import io
import json
import zipfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import partial

import numpy as np
import polars as pl
from harness import main
from mutations import TOKENS, VALUES, spoil_bytes, spoil_value

import wherenext as wn
from wherenext.data import side_tables
from wherenext.data.checkins import ROW_SCHEMA, Clock
from wherenext.data.moments import parse_moment
from wherenext.data.reader import read_more

OPTIONS = {
    "allow_unusable": [True, True, 0.5],
    "day_first": [True, False],
    "time_is": ["local", "utc"],
    "timezone": ["Asia/Tokyo", "Australia/Lord_Howe"],
    "encoding": ["utf-8", "cp1252", "utf-16", "utf-7", "idna", "unicode_escape", "hex"],
    "separator": [",", ";", "tab", " ", "^", "]", "a"],
    "layout": ["snap", "yuan", "liu2017", "tsmc2014", "libcity", "foursquare-global"],
    "columns": [["user", "place", "time", "lat", "lon"], {"time": "lat"}, {"offset": "user"}],
    "area": [(40, -75, 41, -73), (40.7, -73.9, 5)],
    "since": ["2013-01-01", "2012-12-01T00:00Z"],
    "min_user_checkins": [2],
    "calendar": [False],
    "sheet": ["Sheet1"],
}
ODD_CELLS = [date(1, 1, 1), datetime.max, time(3), timedelta(1), Decimal("1.5"), b"\xff", 1.5, True]


def tables(rows):
    """The same check-ins in each shape, and the side tables."""
    frame = wn.generate_city(5, 12, rows).to_frame().with_columns(name=pl.lit('Café "Zoë", 2'))
    frame = frame.with_columns(pl.col("place").str.slice(6), offset=-300)
    when, utc = pl.col("time").dt, pl.col("utc").dt
    twitter, where = utc.strftime("%a %b %d %T +0000 %Y"), ("lat", "lon")
    pair = pl.format("{},{}", *where)
    literal = pl.format("[{{'url': '/categories/1', 'name': '{}'}}]", "category")
    headed = [
        frame,
        frame.drop("utc", "offset").with_columns(part=pl.lit("train"), ask=True, category=literal),
        frame.select("user", "place", *where, date=when.date(), time=when.time()),
        frame.select("user", "place", *where, time=when.strftime("%d/%m/%Y %I:%M %p")),
        frame.select("user", "place", "offset", latlon=pair, timestamp=utc.epoch("ms")),
        frame.select("user", "place", *where, "utc", timezone=pl.lit("America/New_York")),
    ]
    bare = [
        frame.select("user", "place", "category_id", "category", *where, "offset", twitter),
        frame.select("user", utc.strftime("%FT%TZ"), *where, "place"),
        frame.select("user", "place", pair, when.strftime("%R"), day=when.day()),
    ]
    places = frame.select("place", *where, "category", "name", closed=False).unique(
        "place", maintain_order=True
    )
    tree = pl.DataFrame({"id": [1, 2, 3], "name": ["Food", "Café", "Tea"], "parent": [None, 1, 2]})
    queries = frame.select(
        "user", *where, at="time", n=3, categories=pl.lit("a|b"), exclude=pl.lit("[1]"), explain=1
    ).with_columns(near=pl.lit("40,-74"), recent=pl.lit('[["1", "2013-02-18T11:30"]]'))
    sides = {"places": places, "categories": tree, "queries": queries}
    sides["friends"] = frame.select("user", friend="place")
    return [
        *(("checkins", table, True) for table in headed),
        *(("checkins", table, False) for table in bare),
        *((kind, table, True) for kind, table in sides.items()),
    ]


def spoilt_file(random, frame, header):
    form, buffer = (
        random.choice(["csv"] * 6 + ["json", "json", "parquet", "parquet", "xlsx"]),
        io.BytesIO(),
    )
    if form == "csv":
        text = frame.write_csv(include_header=header, separator=random.choice(",;\t"))
        content = spoil_bytes(random, text.encode(random.choice(["utf-8", "cp1252", "utf-16"])))
        if random.random() < 0.1:
            content = gzip.compress(content, mtime=0)
            return spoil_bytes(random, content) if random.random() < 0.5 else content
        return content
    if form == "json":
        return spoil_bytes(random, random.choice([frame.write_json, frame.write_ndjson])().encode())
    if form == "parquet":
        compression = random.choice(["uncompressed", "zstd"])
        frame.write_parquet(buffer, compression=compression)
        content = buffer.getvalue()
        middle = spoil_bytes(random, content[8:-10])
        if random.random() < 0.8:  # or nearly every file is refused for its footer
            middle = middle[: len(content) - 18] + content[8 + len(middle) : -10]
        return content[:8] + middle + content[-10:]
    frame.with_columns(pl.col(pl.Datetime("us", "UTC")).cast(str)).write_excel(buffer)
    if random.random() < 0.2:
        return spoil_bytes(random, buffer.getvalue())
    spoilt = io.BytesIO()
    with zipfile.ZipFile(buffer) as old, zipfile.ZipFile(spoilt, "w") as new:
        target = random.choice([*old.namelist(), *["xl/worksheets/sheet1.xml"] * 12])
        for name in old.namelist():
            new.writestr(
                name, spoil_bytes(random, old.read(name)) if name == target else old.read(name)
            )
    return spoilt.getvalue()


def spoilt_object(random, frame):
    name = random.choice(frame.columns)
    if random.random() < 0.5:
        rows = spoil_value(random, frame.head(random.choice([1, 3, 30])).to_dicts())
        return [] if isinstance(rows, str) else rows  # text would be a path
    other = frame[random.choice(frame.columns)]
    odd = [
        pl.Series([random.choice(ODD_CELLS)] * frame.height),
        pl.Series([random.choice(TOKENS).decode(errors="replace")] * frame.height),
        pl.Series([random.choice([2**63 - 1, -(2**63), 0])] * frame.height).cast(
            random.choice(
                [pl.Int64, pl.Float32, pl.Datetime("ms"), pl.Datetime("us", "Asia/Tokyo")]
            )
        ),
        other,
        other.clear(frame.height),
        other.reshape((-1, 1)),
        other.to_frame().to_struct(),
    ]
    frame = frame.with_columns(random.choice(odd).alias(name))
    return frame.head(random.choice([0, 1, 1000]))


def check(checkins):
    rows, report = checkins.to_frame(), checkins.report
    assert rows.select(ROW_SCHEMA.names()).schema == ROW_SCHEMA
    assert not any(rows[name].has_nulls() for name in ROW_SCHEMA.names()[:6])
    assert rows["utc"].is_sorted() and not rows[:, :4].is_duplicated().any()
    assert (rows["lat"].abs() <= 90).all() and (rows["lon"].abs() <= 180).all()
    lost = report.repeats + report.unusable + sum(report.cut.values())
    assert not report.sources or report.rows_read == len(rows) + lost
    json.dumps([report.to_dict(), report.summary(), report.details()], ensure_ascii=False).encode()


def run_case(folder, seeds, random):
    kind, frame, header = random.choice(seeds)
    if random.random() < 0.03:
        text = spoil_bytes(random, random.choice(TOKENS)).decode(errors="replace")
        parse_moment(random.choice([text, random.choice(VALUES + ODD_CELLS)]))
        return
    if random.random() < 0.03:
        tree = {"categories": [{"id": 1, "name": "a", "categories": [{"url": "/2", "name": "b"}]}]}
        (folder / "tree.json").write_text(json.dumps(spoil_value(random, tree)))
        wn.read(seeds[0][1], categories=folder / "tree.json")
        return
    source = folder / "case"
    if random.random() < 0.75:
        source.write_bytes(spoilt_file(random, frame, header))
    else:
        source = spoilt_object(random, frame)
    names = random.sample(sorted(OPTIONS), random.choice([0, 0, 0, 1, 2]))
    options = {n: random.choice(OPTIONS[n] if random.random() < 0.9 else VALUES) for n in names}
    if kind == "queries":
        side_tables.read_queries(source, allow_unusable=random.random() < 0.5)
    elif kind != "checkins":
        check(wn.read(seeds[0][1], **{kind: source}, **options))
    elif random.random() < 0.3:
        clock = Clock(time_of_day=random.random() < 0.9)
        check(read_more(source, clock, lambda ids: np.full((2, len(ids)), 40.0), **options))
    else:
        check(wn.read(source, **options))


def prepare(folder):
    return partial(run_case, folder, [*tables(30), *tables(30), *tables(600)])


if __name__ == "__main__":
    main(prepare, __doc__)
