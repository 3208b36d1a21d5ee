"""A generated city, for demos, tests and growth benchmarks. It is no evidence of accuracy."""

from dataclasses import dataclass
from datetime import date
from numbers import Integral

import numpy as np
import polars as pl

from wherenext.data.checkins import ROW_SCHEMA, Checkins, Clock
from wherenext.data.city.kinds import category_tree
from wherenext.data.city.outings import Visits, live
from wherenext.data.city.people import People
from wherenext.data.city.streets import Streets
from wherenext.data.limits import MOST_ROWS
from wherenext.data.units import DAY, SECOND
from wherenext.data.zones import offsets_at, zone_named
from wherenext.errors import InputError

CENTRE = (40.73, -73.99)
TIMEZONE = "America/New_York"
END = date(2013, 2, 17)
"""Outings begin before this day, a Sunday; the last ones run into it."""
_MOST_DAYS = 36_500


@dataclass(frozen=True, eq=False)
class City:
    checkins: Checkins
    habits: pl.DataFrame
    """The known answers, two for each user.

    On many weekdays `user` goes to `place` within 24 minutes of `hour`, from the place `after`
    (null for the first of the two). `visits` counts all their check-ins there; `commuter` tells
    a coffee shop and an office from a gym and a bar.
    """


def generate_city(
    users: int = 200,
    places: int | None = None,
    checkins: int | None = None,
    seed: int = 0,
    *,
    days: int = 180,
) -> Checkins:
    """Exactly so many users ("1", "2", ...), places ("place-1", ...) and check-ins.

    By default there are 6 places and 60 check-ins a user. The table of places lists them all,
    visited or not. The city lies around `CENTRE`, and its `days` lead up to `END`.
    """
    return build_city(users, places, checkins, seed, days=days).checkins


def build_city(
    users: int = 200,
    places: int | None = None,
    checkins: int | None = None,
    seed: int = 0,
    *,
    days: int = 180,
) -> City:
    """`generate_city`, with the habits that were planted in it."""
    _check("users", users, 1, MOST_ROWS // 60)
    places = max(6 * users, 40) if places is None else places
    checkins = 60 * users if checkins is None else checkins
    _check("places", places, 2, MOST_ROWS)
    _check("checkins", checkins, users, MOST_ROWS)
    _check("seed", seed, 0, 2**63 - 1)
    _check("days", days, 1, _MOST_DAYS)

    random = np.random.default_rng(seed)
    # Fewer homes than users, so that some are shared.
    streets = Streets(places, max(1, min(users * 4 // 5, places // 5)), random)
    people = People(users, streets, random)
    calendar = np.datetime64(END) - np.arange(days, 0, -1)
    visits = live(people, streets, checkins, np.is_busday(calendar), random)

    ids, table = pl.Series(np.arange(users) + 1).cast(pl.String), streets.to_frame(CENTRE)
    rows = _rows(visits, int(calendar[0].astype(np.int64)) * DAY, ids, table)
    one, other = people.friendships()
    friends = pl.DataFrame({"user": ids.gather(one), "friend": ids.gather(other)})
    return City(
        Checkins(rows, table, category_tree(), friends, Clock(timezone=TIMEZONE)),
        _habits(people, visits, ids, table["place"]),
    )


def _check(name: str, value: object, least: int, most: int) -> None:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise InputError(
            f"{name} must be a whole number from {least:,} to {most:,}: {value!r:.50}."
        )


def _rows(visits: Visits, start: int, ids: pl.Series, table: pl.DataFrame) -> pl.DataFrame:
    local = start + visits.second * SECOND
    utc = local - offsets_at([zone_named(TIMEZONE)], visits.user, local, local=True)
    order = np.argsort(utc, kind="stable")
    rows = table.drop("public", "closed")[visits.place[order]].with_columns(
        user=ids.gather(visits.user[order]), time=local[order], utc=utc[order]
    )
    return rows.select(ROW_SCHEMA.names()).cast(ROW_SCHEMA)


def _habits(people: People, visits: Visits, ids: pl.Series, places: pl.Series) -> pl.DataFrame:
    def habit(position: int) -> pl.DataFrame:
        kept = visits.user[visits.place == people.routine[visits.user, position]]
        columns = {
            "user": ids,
            "place": places.gather(people.routine[:, position]),
            "hour": people.hours[:, position],
            "after": places.gather(people.routine[:, 0]) if position else None,
            "visits": np.bincount(kept, minlength=len(ids)),
            "commuter": people.commutes,
        }
        return pl.DataFrame(columns).cast({"after": pl.String})

    return pl.concat([habit(0), habit(1)])
