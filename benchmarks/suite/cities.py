"""Generated cities as files, with the queries and the later check-ins that jobs are given."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache
from pathlib import Path

from suite.measuring import in_own_process

# Users, places and check-ins.
SIZES = {
    "tiny": (60, 360, 3_600),
    "small": (100, 1_200, 6_000),
    "large": (1_000, 12_000, 60_000),
    "a tenth of Gowalla": (10_700, 128_000, 640_000),
    "all Gowalla": (107_000, 1_280_000, 6_400_000),
    "like New York": (1_083, 38_333, 227_428),
}
MONDAY = datetime(2013, 2, 18)
DAY_PLAN = [MONDAY + timedelta(hours=hour) for hour in (8, 9, 12.5, 18, 20)]
QUERIES, ARRIVALS, QUESTIONS = 200, 40, 100
_BRIEF = {"epochs": 2, "sweeps": 2, "questions": 3000}


@dataclass(frozen=True)
class City:
    size: str
    folder: Path

    @property
    def checkins(self):
        return self.folder / "checkins.csv"

    @property
    def side_tables(self):
        return {name: self.folder / f"{name}.csv" for name in ("places", "categories", "friends")}

    @property
    def options(self):
        """The check-ins and side tables, as the commands take them."""
        return [self.checkins, *(f"--{name}={path}" for name, path in self.side_tables.items())]

    def read(self):
        import wherenext as wn

        return wn.read(self.checkins, **self.side_tables)

    def file(self, name):
        """Of "queries", or of "arrivals": check-ins that follow the others."""
        return self.folder / f"{name}.parquet"

    def frame(self, name):
        import polars as pl

        return pl.read_parquet(self.file(name))

    def model_path(self, name):
        return self.folder / f"{name}.wn"

    def model(self, name):
        """The file of a fitted model, which an earlier part may have left."""
        path = self.model_path(name)
        if not path.exists():
            in_own_process(_fit, self, name, path)
        return path


def brief_training(name):
    """Settings under which a model runs all its code and learns little."""
    from wherenext.models.registry import built_in

    declared = built_in(name).settings_type().to_dict()
    return {key: value for key, value in _BRIEF.items() if key in declared}


@cache
def city(folder, size, seed):
    made = City(size, Path(folder, size))
    made.folder.mkdir()
    in_own_process(_write, made, seed)
    return made


def _write(made, seed):
    import polars as pl

    import wherenext as wn

    generated = wn.generate_city(*SIZES[made.size], seed)
    rows = generated.to_frame().select("user", "place", "time", "lat", "lon", "category")
    rows.write_csv(made.checkins, datetime_format="%Y-%m-%d %H:%M:%S")
    for name, path in made.side_tables.items():
        getattr(generated, name).write_csv(path)
    moment = MONDAY + pl.duration(hours=8, minutes=3 * pl.int_range(pl.len()))
    users = rows.select(pl.col("user").unique().sort())
    queries = users.sample(QUERIES, with_replacement=len(users) < QUERIES, shuffle=True, seed=seed)
    queries.with_columns(at=moment).write_parquet(made.file("queries"))
    rows.sample(ARRIVALS, seed=seed).with_columns(time=moment).write_parquet(made.file("arrivals"))


def _fit(made, name, path):
    import wherenext as wn

    wn.fit(made.read(), name).save(path)
