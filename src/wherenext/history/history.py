"""A log with its indexes: what every scorer reads."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat

import numpy as np
import polars as pl

from wherenext.arrays import Ints, grown
from wherenext.data.checkins import Checkins, Clock
from wherenext.data.units import HOUR
from wherenext.history import catalogue
from wherenext.history.categories import Categories
from wherenext.history.friends import FriendLists
from wherenext.history.index import Index, build_index, extended_index, find_new, reduced_index
from wherenext.history.log import Log, Rows
from wherenext.history.places import Places
from wherenext.history.rules import Rules


@dataclass(frozen=True)
class Change:
    """What one batch of check-ins added. It may also have added users, places and categories."""

    rows: Ints
    """The new rows, in time order. They may be earlier than rows that were already there."""
    users: Ints
    """Their users, once each."""
    reshaped: bool
    """A place that was already known moved or changed its category, or friendships came."""


class History:
    """Users, places, categories and rows are numbers from 0.

    Numbers depend on the order of arrival, so no result may depend on their order. Rows are in
    time order when a scorer is fitted; those observed later are appended. A forgotten user or
    place keeps its number and has no rows; the remaining rows close up, in the order they had.
    """

    def __init__(self, log: Log, index: Index | None = None) -> None:
        """Unless their index is given, the log's rows are in time order."""
        self.log = log
        self.index: Index = index or build_index(log)
        catalogue.set_access(log, np.arange(len(log.places)))

    @classmethod
    def of(cls, checkins: Checkins, rules: Rules = Rules()) -> "History":  # noqa: B008
        log = Log(checkins.clock, rules)
        log.categories.extend(checkins.categories)
        log.rows = log.in_order(log.number(checkins.rows))
        catalogue.settle_by_majority(log)
        catalogue.state_places(log, checkins.places)
        log.friends.extend(checkins.friends)
        return cls(log)

    @property
    def places(self) -> Places:
        return self.log.places

    @property
    def categories(self) -> Categories:
        return self.log.categories

    @property
    def clock(self) -> Clock:
        return self.log.clock

    @property
    def n_users(self) -> int:
        return len(self.log.users)

    @property
    def n_places(self) -> int:
        return len(self.log.places)

    @property
    def n_rows(self) -> int:
        return len(self.index.user)

    @property
    def checkins(self) -> Ints:
        """Each place's number of check-ins."""
        return self.index.by_place.size

    @property
    def visitors(self) -> Ints:
        """Each place's number of distinct users."""
        return self.index.firsts_by_place.size

    def rows_of(self, user: int) -> Ints:
        """The user's rows, in time order."""
        return self.index.by_user.of(user)

    def places_of(self, user: int) -> Ints:
        """The user's distinct places, in order of first visit."""
        return self.index.place[self.index.firsts_by_user.of(user)]

    @cached_property
    def friends(self) -> FriendLists:
        return self.log.friends.among(self.log.users)

    @cached_property
    def hourly(self) -> Ints:
        """Check-ins by place and local hour."""
        counts = np.zeros((self.n_places, 24), np.int32)
        _count_hours(counts, self.log.rows)
        return counts

    def add(self, checkins: Checkins, before: Callable[[Ints], None]) -> Change:
        """Take up what is new. `before` is first told which known users are about to get rows."""
        log, index = self.log, self.index
        known_users, known_places = self.n_users, self.n_places
        given = log.number(checkins.rows)
        unseen = find_new(index, given)
        new = log.in_order(given if unseen.all() else given.take(unseen))
        users = np.unique(new.user) if len(new.user) > 1 else new.user
        before(users[users < known_users])

        start, end = self.n_rows, self.n_rows + len(new.user)
        log.rows = Rows._make(map(grown, log.rows, repeat(end), new))
        reshaped = self._take_side_tables(checkins)
        self.index = extended_index(index, log, users)
        settled = catalogue.settle_by_earliest(log, self.index.by_place, new.place)
        self._follow(new, known_users)
        reshaped |= bool((settled < known_places).any())
        return Change(np.arange(start, end, dtype=np.int32), users, reshaped)

    def update_places(self, table: pl.DataFrame) -> bool:
        """Returns whether any place was added, moved or given a category."""
        reshaped = len(catalogue.state_places(self.log, table)) > 0
        nobody = np.zeros(0, np.int32)
        self.index = extended_index(self.index, self.log, nobody)
        self._follow(self.log.rows.take(nobody), self.n_users)
        return reshaped

    def without(self, ids: list[str]) -> "History":
        """A new history with no trace of these users."""
        leaving = np.zeros(self.n_users + 1, np.bool_)  # -1 reaches the last entry
        leaving[self.log.users.find_all(ids)] = True
        gone = leaving.take(self.index.user)
        theirs, kept = self.index.place[gone], ~gone
        unvisited = np.flatnonzero(self.checkins == np.bincount(theirs, minlength=self.n_places))
        log = self.log.without(ids, kept, unvisited)
        history = History(log, reduced_index(self.index, log.rows, kept))
        catalogue.settle_by_earliest(log, history.index.by_place, theirs)
        log.erase_unused_words()
        return history

    def only(self, rows: Ints) -> "History":
        """A read-only view with just these rows, in time order, and the same numbers."""
        return History(replace(self.log, rows=self.log.rows.take(rows)))

    def _take_side_tables(self, checkins: Checkins) -> bool:
        log, reshaped = self.log, False
        if checkins.categories.height:
            log.categories.extend(checkins.categories)
        if checkins.places.height:
            reshaped = len(catalogue.state_places(log, checkins.places)) > 0
        if checkins.friends.height:
            known = len(log.friends.pairs)
            log.friends.extend(checkins.friends)
            if len(log.friends.pairs) > known:
                vars(self).pop("friends", None)
                reshaped = True
        return reshaped

    def _follow(self, new: Rows, known_users: int) -> None:
        """Bring the caches that have been built up to date."""
        if "hourly" in vars(self):
            self.hourly = grown(self.hourly, self.n_places)
            _count_hours(self.hourly, new)
        if "friends" in vars(self) and self.n_users > known_users:
            newcomers = self.log.users.texts[known_users:]
            if (self.log.friends.people.find_all(newcomers) >= 0).any():
                del self.friends
            else:
                start, users = self.friends
                self.friends = FriendLists(grown(start, self.n_users + 1, len(users)), users)


def _count_hours(counts: Ints, rows: Rows) -> None:
    cells = rows.place.astype(np.int64) * 24 + rows.local // HOUR % 24
    np.add.at(counts.reshape(-1), cells, np.int32(1))
