"""Slots of the day, and the cells (user, place, slot) in which there are check-ins."""

from typing import NamedTuple

import numpy as np

from wherenext.arrays import Ints, grown
from wherenext.compiled import compiled
from wherenext.data.checkins import Clock
from wherenext.data.units import DAY, HOUR
from wherenext.history.history import History
from wherenext.history.index import Index
from wherenext.history.lists import group, inserted, remove
from wherenext.history.times import weekday_of
from wherenext.models.query import Query
from wherenext.models.settings import setting
from wherenext.prefetch import AHEAD, prefetch


def slot_hours_setting() -> int:
    return setting(default=1, ge=1, le=24, search=[1, 2, 3, 4, 6], help="hours in a time slot")


class Slots(NamedTuple):
    """At most 48 slots: a day's from midnight, then the weekend's where `weekends` are apart."""

    hours: int
    """Where this does not divide 24, the day's last slot is shorter."""
    weekends: bool

    @classmethod
    def on(cls, clock: Clock, hours: int, weekends: bool = True) -> "Slots":
        """As fine as asked for, where the data's times can tell."""
        return cls(hours if clock.time_of_day else 24, weekends and clock.calendar)

    @property
    def total(self) -> int:
        return -(-24 // self.hours) * (1 + self.weekends)

    def asked(self, query: Query) -> int:
        """The query's slot, or -1 for "whenever it comes"."""
        return slot_of(query.local, self.hours, self.weekends) if query.timed else -1


@compiled(inline=True, allocates=False)
def slot_of(local: int, hours: int, weekends: bool) -> int:
    slot = local % DAY // (hours * HOUR)
    return slot + (23 + hours) // hours if weekends and weekday_of(local) >= 5 else slot


@compiled(allocates=False)
def mark_cells(
    index: Index, users: Ints, hours: int, weekends: bool, seen: Ints, slot: Ints, cells: Ints
) -> None:
    """Set `slot` (int8) for these users' rows, and `cells` (int32), how many each user has marked.

    A row is marked with its slot if it is the user's first at that place in that slot, else -1.
    That depends on no later row, so the marks hold for any earlier moment too.
    `seen` is scratch: an int64 for each place, zero before and after.
    """
    lists = index.by_user
    for user in users:
        start, end = lists.start[user], lists.start[user] + lists.size[user]
        cells[user] = 0
        for at in range(start, end):
            prefetch(index.local, lists.items[min(at + AHEAD, len(lists.items) - 1)])
            prefetch(index.place, lists.items[min(at + 2 * AHEAD, len(lists.items) - 1)])
            prefetch(seen, index.place[lists.items[min(at + AHEAD, end - 1)]])
            row = lists.items[at]
            own = slot_of(index.local[row], hours, weekends)
            repeated = seen[index.place[row]] >> own & 1
            seen[index.place[row]] |= 1 << own
            slot[row] = -1 if repeated else own
            cells[user] += 1 - repeated
        for at in range(start, end):
            seen[index.place[lists.items[at]]] = 0


class Cells:
    """The marks of `mark_cells` over a whole history, with the marked rows of each slot."""

    def __init__(self, history: History, slots: Slots) -> None:
        self.history, self.slots = history, slots
        self.slot = np.empty(history.n_rows, np.int8)
        self.of_user = np.empty(history.n_users, np.int32)
        self._seen: Ints = np.zeros(history.n_places, np.int64)
        self._mark(np.arange(history.n_users, dtype=np.int32))
        rows = np.flatnonzero(self.slot >= 0).astype(np.int32)
        self._by_slot = group(self._owners(rows), rows, slots.total)
        self._gathered: dict[int, tuple[Ints, Ints]] = {}

    def in_slot(self, slot: int) -> tuple[Ints, Ints]:
        """The users and places of a slot's cells, in no set order."""
        if slot not in self._gathered:
            index, rows = self.history.index, self._by_slot.of(slot)
            self._gathered[slot] = index.user.take(rows), index.place.take(rows)
        return self._gathered[slot]

    def follow(self, users: Ints) -> None:
        """Take up the new rows of these users."""
        history, index = self.history, self.history.index
        self.slot = grown(self.slot, history.n_rows, -1)
        self.of_user = grown(self.of_user, history.n_users)
        rows = rows_of_users(history, users)
        before = self.slot[rows]
        self._mark(users)
        after = self.slot[rows]
        gained, lost = rows[after > before], after < before
        if lost.any():
            remove(self._by_slot, before[lost].astype(np.int32), rows[lost])
        owners = self._owners(gained)
        for slot in {*owners.tolist(), *before[lost].tolist()}:
            self._gathered.pop(slot, None)
        self._by_slot = inserted(
            self._by_slot, self.slots.total, owners, gained, index.utc, index.tie
        )

    def _mark(self, users: Ints) -> None:
        self._seen = grown(self._seen, self.history.n_places)
        mark_cells(self.history.index, users, *self.slots, self._seen, self.slot, self.of_user)

    def _owners(self, rows: Ints) -> Ints:
        return self.slot[rows].astype(np.int32)


def rows_of_users(history: History, users: Ints) -> Ints:
    """One user's rows after another's, each in time order."""
    return history.index.by_user.of_all(users)
