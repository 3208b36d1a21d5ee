"""The truth that a model holds: enough to rebuild every index and to fit again."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from wherenext.arrays import Array, Bools, Floats, Ints
from wherenext.compiled import compiled
from wherenext.data.checkins import ROW_SCHEMA, Checkins, Clock
from wherenext.history.categories import Categories
from wherenext.history.friends import Friends
from wherenext.history.places import Flag, Places
from wherenext.history.rules import Rules
from wherenext.history.texts import Ids, Texts

WORD_COLUMNS = {"label": "category", "label_id": "category_id", "name": "name"}
_THREE = np.uint64(3)


class Rows(NamedTuple):
    """Check-ins as columns. The last five are each row's own; scorers use the place's."""

    user: Ints
    place: Ints
    utc: Ints
    local: Ints
    lat: Floats
    lon: Floats
    label: Ints
    label_id: Ints
    name: Ints

    def take(self, rows: Array) -> "Rows":
        return Rows._make([column[rows] for column in self])


ROW_TYPES = (np.int32,) * 2 + (np.int64,) * 2 + (np.float64,) * 2 + (np.int32,) * 3


@dataclass(eq=False)
class Log:
    clock: Clock
    rules: Rules
    rows: Rows = field(default_factory=lambda: Rows._make(np.zeros(0, t) for t in ROW_TYPES))
    users: Ids = field(default_factory=lambda: Ids([]))
    places: Places = field(default_factory=Places.empty)
    words: Texts = field(default_factory=lambda: Texts([]))
    """Names of places and labels of categories."""
    categories: Categories = field(default_factory=lambda: Categories([], [], []))
    friends: Friends = field(default_factory=Friends.empty)

    def number(self, frame: pl.DataFrame) -> Rows:
        """A frame of check-ins on integer ids. It numbers whatever is new, and adds no row."""
        column = frame.get_column
        rows = Rows(
            self.users.number(column("user")),
            self.places.ids.number(column("place")),
            column("utc").to_numpy().view(np.int64),
            column("time").to_numpy().view(np.int64),
            column("lat").to_numpy(),
            column("lon").to_numpy(),
            *(self.words.number(column(name)) for name in WORD_COLUMNS.values()),
        )
        self.places.grow()
        return rows

    def ties(self, users: Ints, places: Ints) -> Array:
        """What orders check-ins at one instant. It does not depend on the order of arrival."""
        ties: Array = self.users.keys.take(users) * _THREE
        ties += self.places.ids.keys.take(places)
        return ties

    def in_order(self, rows: Rows) -> Rows:
        """A copy of these rows in time order."""
        if len(rows.utc) < 2:
            return rows.take(np.arange(len(rows.utc)))
        utc, tie = rows.utc, self.ties(rows.user, rows.place)
        order = np.arange(len(utc))
        if not _insertion_sort(np.array(utc), tie, order):
            keys = pl.DataFrame({"utc": utc, "tie": tie})
            order[:] = keys.select(pl.arg_sort_by("utc", "tie")).to_series().to_numpy()
        return rows.take(order)

    def without(self, ids: list[str], kept: Bools, unvisited: Ints) -> "Log":
        """A copy without these users. Only the `kept` rows stay, and all others keep their number.

        The `unvisited` places lose what check-ins told of them.
        """
        users = self.users.find_all(ids)
        return replace(
            self,
            rows=self.rows.take(kept),
            users=self.users.without(users[users >= 0]),
            places=self.places.unlearned(unvisited),
            categories=self.categories.without(()),
            words=Texts(self.words.texts.copy()),
            friends=self.friends.without(ids),
        )

    def erase_unused_words(self) -> None:
        used = np.zeros(len(self.words) + 1, np.bool_)
        for name in WORD_COLUMNS:
            used[getattr(self.rows, name)] = used[getattr(self.places, name)] = True
        self.words = Texts(self.words.erased(np.flatnonzero(~used[:-1])))
        unused = np.setdiff1d(np.arange(len(self.categories)), self.places.category)
        self.categories = self.categories.without(unused.tolist())

    def frame_of(self, rows: Rows) -> pl.DataFrame:
        columns = {
            "user": self.users.pick(rows.user),
            "place": self.places.ids.pick(rows.place),
            "time": rows.local,
            "utc": rows.utc,
            "lat": rows.lat,
            "lon": rows.lon,
        } | {title: self.words.pick(getattr(rows, name)) for name, title in WORD_COLUMNS.items()}
        return pl.DataFrame(columns).cast(ROW_SCHEMA)

    def to_checkins(self) -> Checkins:
        return Checkins(
            self.frame_of(self.in_order(self.rows)),
            self._listed_places(),
            self.categories.to_frame(),
            self.friends.to_frame(),
            self.clock,
        )

    def _listed_places(self) -> pl.DataFrame:
        places = self.places
        listed = np.flatnonzero(places.has(Flag.LISTED))

        def stated(flag: int, values: Array, otherwise: float) -> Array:
            return np.where(places.has(flag, listed), values[listed], otherwise)

        columns = {
            "place": places.ids.pick(listed),
            "lat": stated(Flag.STATED_POSITION, places.lat, np.nan),
            "lon": stated(Flag.STATED_POSITION, places.lon, np.nan),
            "category": self.words.pick(stated(Flag.STATED_CATEGORY, places.label, -1)),
            "category_id": self.words.pick(stated(Flag.STATED_CATEGORY, places.label_id, -1)),
            "name": self.words.pick(stated(Flag.STATED_NAME, places.name, -1)),
            "public": places.has(Flag.PUBLIC, listed),
            "closed": places.has(Flag.CLOSED, listed),
        }
        return pl.DataFrame(columns, nan_to_null=True)


@compiled(allocates=False)
def _insertion_sort(utc: Ints, tie: Array, order: Ints) -> bool:
    """Quick for rows that are few or, as usual, nearly in order. It gives up on any others."""
    moves_left = 4 * len(order) + 100_000
    for row in range(1, len(order)):
        at = row
        while at and (utc[order[at - 1]], tie[order[at - 1]]) > (utc[row], tie[row]):
            order[at] = order[at - 1]
            at -= 1
        order[at] = row
        moves_left -= row - at
        if moves_left < 0:
            return False
    return True
