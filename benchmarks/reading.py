"""Time and peak memory of reading check-ins, each job in a process of its own.

python benchmarks/reading.py pandas   two million rows, beside pandas doing the same job
python benchmarks/reading.py area     one city out of a worldwide file of 33 million rows
python benchmarks/reading.py batches  the fixed cost of the small batches that `observe` reads
"""

import argparse
import hashlib
import resource
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
from suite.measuring import in_own_process

CITIES = 400
TEXT = ("user", "place", "category")
COSTS = (
    "seconds, with imports",
    "CPU seconds, with imports",
    "peak MiB",
    "seconds, once imported",
    "CPU seconds, once imported",
)


def measured(job):
    start, cpu = time.perf_counter(), time.process_time()
    result = job()
    seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    return result, (seconds, cpu, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def digest(users, places, micros):
    text = "\n".join(users.to_list() + places.to_list())
    return hashlib.sha256(text.encode() + micros.to_numpy().tobytes()).hexdigest()


def write_city(path, rows):
    """As sets are published: user by user, with long ids of places and a few repeats."""
    import polars as pl

    from wherenext import generate_city

    frame = generate_city(rows // 200, rows // 10, rows - rows // 1000).to_frame()
    long_id = pl.col("place").hash(0).cast(pl.String).str.zfill(24)
    frame = frame.select("user", long_id, "time", "lat", "lon", "category")
    frame = pl.concat([frame, frame.sample(rows // 1000, seed=0)]).sort("user", maintain_order=True)
    frame.write_csv(path, datetime_format="%Y-%m-%d %H:%M:%S")


def with_wherenext(path):
    def job():
        from wherenext import read

        return read(path)

    first = measured(job)[1]
    checkins, again = measured(job)
    rows = checkins.rows.sort("time", "user", "place")
    return (*first, *again[:2]), digest(rows["user"], rows["place"], rows["time"].to_physical())


def with_pandas(path):
    def job():
        import pandas as pd

        frame = pd.read_csv(path, dtype=dict.fromkeys(TEXT, str))
        frame["time"] = pd.to_datetime(frame["time"], format="%Y-%m-%d %H:%M:%S")
        frame = frame.drop_duplicates(["user", "place", "time"]).sort_values("time", kind="stable")
        names = {}
        for column in TEXT:
            frame[column], names[column] = pd.factorize(frame[column])
        return frame, names

    first = measured(job)[1]
    (frame, names), again = measured(job)
    for column in TEXT:
        frame[column] = names[column].take(frame[column])
    frame = frame.sort_values(["time", "user", "place"])
    micros = frame["time"].dt.as_unit("us").astype("int64")
    return (*first, *again[:2]), digest(frame["user"], frame["place"], micros)


def beside_pandas(folder, rows, repeats):
    path = folder / "checkins.csv"
    in_own_process(write_city, path, rows)
    runs = [
        [in_own_process(job, path) for job in (with_wherenext, with_pandas)] for _ in range(repeats)
    ]
    if len({result for pair in runs for _, result in pair}) > 1:
        raise SystemExit("The readers disagree on the check-ins.")
    ours, theirs = np.median([[cost for cost, _ in pair] for pair in runs], axis=0)
    print(f"{rows:,} rows, {path.stat().st_size / 1e6:.0f} MB; medians of {repeats} runs")
    print(f"{'':<28}{'wherenext':>10}{'pandas':>10}{'ratio':>8}")
    for label, own, other in zip(COSTS, ours, theirs, strict=True):
        print(f"{label:<28}{own:10.2f}{other:10.2f}{other / own:8.2f}")


def write_world(folder, rows):
    """In the Foursquare global layout, with nine check-ins a place."""
    import polars as pl

    random, count = np.random.default_rng(0), rows // 9
    centres = np.stack([np.linspace(-40, 60, CITIES), np.linspace(-170, 170, CITIES)])
    lat, lon = centres[:, np.arange(count) % CITIES] + random.normal(0, 0.03, (2, count))
    ids = pl.int_range(count, eager=True).hash(0).cast(pl.String).str.zfill(24)
    places = {"id": ids, "lat": lat, "lon": lon, "category": "Cafe", "country": "US"}
    options = {"separator": "\t", "include_header": False}
    pl.DataFrame(places).write_csv(folder / "POIs.txt", float_precision=6, **options)
    with (folder / "Checkins.txt").open("wb") as file:
        for first in range(0, rows, 1_000_000):
            size = min(1_000_000, rows - first)
            micros = (1_333_476_000 + np.arange(first, first + size)) * 1_000_000
            part = {
                "user": random.integers(rows // 125, size=size),
                "place": ids[random.integers(count, size=size)],
                "time": pl.Series(micros).cast(pl.Datetime("us")),
                "offset": -240,
            }
            pl.DataFrame(part).write_csv(file, datetime_format="%a %b %d %T +0000 %Y", **options)


def cut_city(path):
    from wherenext import read

    checkins, cost = measured(lambda: read(path, area=(-40, -170, 30)))
    return len(checkins), cost


def one_city(folder, rows):
    in_own_process(write_world, folder, rows)
    kept, (seconds, cpu, memory) = in_own_process(cut_city, folder / "Checkins.txt")
    size = sum(path.stat().st_size for path in folder.iterdir()) / 2**20
    print(f"{kept:,} of {rows:,} rows at {rows // 9:,} places, from {size:,.0f} MiB of files:")
    print(f"{seconds:.1f} s, {cpu:.1f} s of CPU, {memory:,.0f} MiB at the peak")


def small_batches():
    from wherenext import generate_city
    from wherenext.data.reader import read_more

    city = generate_city()
    frame = city.to_frame().select("user", "place", "time", "lat", "lon", "category")
    dicts = [row | {"time": row["time"].isoformat()} for row in frame.head(50).to_dicts()]
    for kind, rows in (("frame", frame), ("dicts", dicts)):
        for size in (1, 10, 50):
            timer = timeit.Timer(lambda batch=rows[:size]: read_more(batch, city.clock, None))
            print(f"{kind} of {size:>2}: {1e3 * np.median(timer.repeat(500, 1)):.2f} ms")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=["pandas", "area", "batches"], nargs="?", default="pandas")
    parser.add_argument("--rows", type=int)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.job == "pandas":
            beside_pandas(Path(folder), args.rows or 2_000_000, args.repeats)
        elif args.job == "area":
            one_city(Path(folder), args.rows or 33_000_000)
        else:
            small_batches()


if __name__ == "__main__":
    main()
