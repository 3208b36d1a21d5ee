"""The indexes over the log, as one tuple that compiled code can take."""

from typing import NamedTuple

import numpy as np

from wherenext.arrays import Array, Bools, Ints, grown
from wherenext.compiled import compiled
from wherenext.history.lists import Lists, count_until, group, inserted, remove, renumbered
from wherenext.history.log import Log, Rows


class Index(NamedTuple):
    # Columns over the rows.
    user: Ints
    place: Ints
    utc: Ints
    local: Ints
    tie: Array
    previous: Ints
    """The same user's row before this one, or -1."""
    following: Ints
    first: Bools
    """Whether this is the user's first check-in at the place."""
    # Rows in time order.
    by_user: Lists
    by_place: Lists
    firsts_by_user: Lists
    """One row for each of the user's places, so `size` counts them."""
    firsts_by_place: Lists
    """One row for each of the place's visitors, so `size` counts them."""


def build_index(log: Log) -> Index:
    """The log's rows are in time order."""
    rows = log.rows
    count, n_users, n_places = len(rows.user), len(log.users), len(log.places)
    every = np.arange(count, dtype=np.int32)
    by_place = group(rows.place, every, n_places)
    previous, following = np.empty((2, count), np.int32)
    _link_all(rows.user, np.full(n_users, -1, np.int32), previous, following)
    first = np.empty(count, np.bool_)
    _find_firsts(by_place, rows.user.take(by_place.items), np.full(n_users, -1, np.int32), first)
    firsts = every[first]
    return Index(
        *rows[:4],
        log.ties(rows.user, rows.place),
        previous,
        following,
        first,
        group(rows.user, every, n_users),
        by_place,
        group(rows.user[firsts], firsts, n_users),
        group(rows.place[firsts], firsts, n_places),
    )


def extended_index(index: Index, log: Log, users: Ints) -> Index:
    """Take up the rows, all of these users, that were appended to the log. It reuses `index`."""
    rows, known = log.rows, len(index.user)
    count, n_users, n_places = len(rows.user), len(log.users), len(log.places)
    new = np.arange(known, count, dtype=np.int32)
    tie = grown(index.tie, count, log.ties(rows.user[known:], rows.place[known:]))
    previous, following, first = [grown(column, count) for column in index[5:8]]

    def add(lists: Lists, n_owners: int, owner_of: Ints, added: Ints) -> Lists:
        return inserted(lists, n_owners, owner_of[added], added, rows.utc, tie)

    by_user = add(index.by_user, n_users, rows.user, new)
    flipped = _relink(users, by_user, rows.place, previous, following, first, n_places)
    gained, lost = flipped[first[flipped]], flipped[~first[flipped]]
    if len(lost):
        remove(index.firsts_by_user, rows.user[lost], lost)
        remove(index.firsts_by_place, rows.place[lost], lost)
    return Index(
        *rows[:4],
        tie,
        previous,
        following,
        first,
        by_user,
        add(index.by_place, n_places, rows.place, new),
        add(index.firsts_by_user, n_users, rows.user, gained),
        add(index.firsts_by_place, n_places, rows.place, gained),
    )


def reduced_index(index: Index, rows: Rows, kept: Bools) -> Index:
    """A new index of the `kept` rows, which are `rows`. Each user keeps all of theirs, or none."""
    new_row = np.full(len(kept) + 1, -1, np.int32)  # -1 reaches the last entry
    new_row[:-1][kept] = np.arange(len(rows.user), dtype=np.int32)
    return Index(
        *rows[:4],
        index.tie[kept],
        new_row.take(index.previous[kept]),
        new_row.take(index.following[kept]),
        index.first[kept],
        *(renumbered(lists, new_row) for lists in index[8:]),
    )


def find_new(index: Index, rows: Rows) -> Bools:
    """Which of these rows the index does not hold yet."""
    new = np.ones(len(rows.user), np.bool_)
    user, place, utc = (np.array(column) for column in rows[:3])  # writable, as compiled for
    _clear_known(index.by_user, index.place, index.utc, user, place, utc, new)
    return new


@compiled(allocates=False)
def _clear_known(
    by_user: Lists, place: Ints, utc: Ints, users: Ints, places: Ints, instants: Ints, new: Bools
) -> None:
    for given in range(len(users)):
        user = users[given]
        if user < len(by_user.size):
            for back in range(count_until(by_user, user, utc, instants[given]) - 1, -1, -1):
                row = by_user.items[by_user.start[user] + back]
                if utc[row] != instants[given]:
                    break
                if place[row] == places[given]:
                    new[given] = False


@compiled(allocates=False)
def _link_all(user: Ints, last_row: Ints, previous: Ints, following: Ints) -> None:
    """With `_find_firsts`, this does for all users what `_relink` does, at a third of the time."""
    for row in range(len(user)):
        previous[row], following[row] = last_row[user[row]], -1
        if previous[row] >= 0:
            following[previous[row]] = row
        last_row[user[row]] = row


@compiled(allocates=False)
def _find_firsts(by_place: Lists, visitors: Ints, last_place: Ints, first: Bools) -> None:
    for place in range(len(by_place.size)):
        for at in range(by_place.start[place], by_place.start[place] + by_place.size[place]):
            first[by_place.items[at]] = last_place[visitors[at]] != place
            last_place[visitors[at]] = place


@compiled
def _relink(
    users: Ints,
    by_user: Lists,
    place: Ints,
    previous: Ints,
    following: Ints,
    first: Bools,
    n_places: int,
) -> Ints:
    """Set the links and first visits of these users. Returns the rows whose `first` changed."""
    total = 0
    for user in users:
        total += by_user.size[user]
    flipped, count = np.empty(total, np.int32), 0
    seen = np.zeros(n_places // 8 + 1, np.uint8)
    for user in users:
        start, end = by_user.start[user], by_user.start[user] + by_user.size[user]
        for at in range(start, end):
            row = by_user.items[at]
            previous[row] = by_user.items[at - 1] if at > start else -1
            following[row] = by_user.items[at + 1] if at + 1 < end else -1
            byte, bit = place[row] >> 3, 1 << (place[row] & 7)
            is_first = seen[byte] & bit == 0
            flipped[count] = row
            count += first[row] != is_first
            first[row] = is_first
            seen[byte] |= bit
        for at in range(start, end):
            seen[place[by_user.items[at]] >> 3] = 0
    return flipped[:count]
