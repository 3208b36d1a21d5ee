"""A clean set of check-ins, with the side tables that came with it."""

from dataclasses import dataclass, field, replace

import polars as pl

from wherenext.data.report import Report

ROW_SCHEMA = pl.Schema(
    {
        "user": pl.String(),
        "place": pl.String(),
        "time": pl.Datetime("us"),
        "utc": pl.Datetime("us", "UTC"),
        "lat": pl.Float64(),
        "lon": pl.Float64(),
        "category": pl.String(),
        "category_id": pl.String(),
        "name": pl.String(),
    }
)
PLACE_SCHEMA = pl.Schema(
    {
        "place": pl.String,
        "lat": pl.Float64,
        "lon": pl.Float64,
        "category": pl.String,
        "category_id": pl.String,
        "name": pl.String,
        "public": pl.Boolean,
        "closed": pl.Boolean,
    }
)
TREE_SCHEMA = pl.Schema({"id": pl.String, "name": pl.String, "parent": pl.String})
FRIEND_SCHEMA = pl.Schema({"user": pl.String, "friend": pl.String})


@dataclass(frozen=True)
class Clock:
    """What the times of a set mean."""

    calendar: bool = True
    """Weekdays and the order of days are real."""
    time_of_day: bool = True
    """False where the source has dates only."""
    timezone: str | None = None
    """The zone that the user named. With none, each position has its own."""


@dataclass(frozen=True, eq=False, repr=False)
class Checkins:
    rows: pl.DataFrame
    """The columns of `ROW_SCHEMA`, then `part` and `ask` where the source has them.

    Sorted by `utc`, equal instants in the source's order, with no repeats. Only the last three
    columns of the schema hold nulls. Text columns may be dictionary-encoded.
    """
    places: pl.DataFrame = field(default_factory=PLACE_SCHEMA.to_frame().clone)
    """The user's table of places, one row each. Null means not stated."""
    categories: pl.DataFrame = field(default_factory=TREE_SCHEMA.to_frame().clone)
    """The category tree, parents before children. `parent` is an id, or null at the top."""
    friends: pl.DataFrame = field(default_factory=FRIEND_SCHEMA.to_frame().clone)
    """Each friendship once, in either direction."""
    clock: Clock = Clock()
    report: Report = field(default_factory=Report)
    """What was read, assumed and left out. Empty for a set that `read` did not make."""

    def __repr__(self) -> str:
        users, places = (self.rows[name].n_unique() for name in ("user", "place"))
        return f"<Checkins: {len(self):,} by {users:,} users at {places:,} places>"

    def __len__(self) -> int:
        return self.rows.height

    def to_frame(self) -> pl.DataFrame:
        """The check-ins in time order. `time` is local and has no zone; `utc` is the instant."""
        return self.rows.cast({name: pl.String for name, t in ROW_SCHEMA.items() if t == pl.String})

    def with_rows(self, rows: pl.DataFrame) -> "Checkins":
        """The same side tables around some of these rows."""
        return replace(self, rows=rows)
