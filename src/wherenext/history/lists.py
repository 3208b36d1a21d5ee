"""Many growing lists of rows in one pool, each in time order, readable from compiled code."""

from typing import NamedTuple

import numpy as np

from wherenext.arrays import Array, Ints, grown
from wherenext.compiled import compiled


class Lists(NamedTuple):
    """Owner `o`'s rows are `items[start[o] : start[o] + size[o]]`.

    With smaller sizes, the same pool shows the lists as they stood at an earlier moment.
    """

    start: Ints
    size: Ints
    room: Ints
    items: Ints

    def of(self, owner: int) -> Ints:
        start = self.start[owner]
        return self.items[start : start + self.size[owner]]

    def of_all(self, owners: Ints) -> Ints:
        """One owner's rows after another's."""
        owners = owners.astype(np.int32)
        rows = np.empty(self.size[owners].sum(), np.int32)
        _join(self, owners, rows)
        return rows

    def emptied(self) -> "Lists":
        return self._replace(size=np.zeros_like(self.size))


def group(owners: Ints, rows: Ints, n_owners: int) -> Lists:
    """Lists of `rows`, which are in time order, each under the owner at its position."""
    start, size = np.empty(n_owners, np.int64), np.zeros(n_owners, np.int32)
    items = np.empty(len(rows), np.int32)
    _deal(owners, rows, start, size, items)
    return Lists(start, size, size.copy(), items)


def inserted(lists: Lists, n_owners: int, owners: Ints, rows: Ints, utc: Ints, tie: Array) -> Lists:
    """Add rows where `utc` and `tie`, which are columns over all rows, put them."""
    start, size, room, items = lists
    if n_owners > len(size):
        start, size, room = (grown(column, n_owners) for column in lists[:3])
    elif not len(rows):
        return lists
    # A full list moves to the end of the pool, with twice the room.
    pool = grown(items, len(items) + _room_needed(size, room, owners))
    lists = Lists(start, size, room, pool)
    _insert(lists, len(items), owners, rows, utc, tie)
    return lists


def renumbered(lists: Lists, new_row: Ints) -> Lists:
    """A tight copy with the rows' new numbers, without the rows whose new number is -1."""
    start, size = np.empty_like(lists.start), np.empty_like(lists.size)
    items = np.empty(lists.size.sum(), np.int32)
    # One pass over the whole pool is far quicker than a look-up for each list.
    moved = lists._replace(items=new_row.take(lists.items, mode="clip"))
    count = _pack(moved, start, size, items)
    return Lists(start, size, size.copy(), items[:count])


@compiled(allocates=False)
def remove(lists: Lists, owners: Ints, rows: Ints) -> None:
    for index in range(len(rows)):
        owner = owners[index]
        kept = lists.start[owner]
        for at in range(kept, kept + lists.size[owner]):
            lists.items[kept] = lists.items[at]
            kept += lists.items[at] != rows[index]
        lists.size[owner] = kept - lists.start[owner]


@compiled(inline=True, allocates=False)
def count_until(lists: Lists, owner: int, utc: Ints, instant: int) -> int:
    """How many of the owner's rows are at or before an instant."""
    start = lists.start[owner]
    low, high = 0, int(lists.size[owner])
    while low < high:
        middle = (low + high) // 2
        if utc[lists.items[start + middle]] <= instant:
            low = middle + 1
        else:
            high = middle
    return low


@compiled(allocates=False)
def _deal(owners: Ints, rows: Ints, start: Ints, size: Ints, items: Ints) -> None:
    for owner in owners:
        size[owner] += 1
    end = 0
    for owner in range(len(size)):
        end += size[owner]
        start[owner] = end
    for index in range(len(rows) - 1, -1, -1):
        start[owners[index]] -= 1
        items[start[owners[index]]] = rows[index]


@compiled(allocates=False)
def _join(lists: Lists, owners: Ints, rows: Ints) -> None:
    count = 0
    for owner in owners:
        for at in range(lists.start[owner], lists.start[owner] + lists.size[owner]):
            rows[count] = lists.items[at]
            count += 1


@compiled(allocates=False)
def _pack(lists: Lists, start: Ints, size: Ints, items: Ints) -> int:
    count = 0
    for owner in range(len(start)):
        start[owner] = count
        for at in range(lists.start[owner], lists.start[owner] + lists.size[owner]):
            items[count] = lists.items[at]
            count += lists.items[at] >= 0
        size[owner] = count - start[owner]
    return count


@compiled(allocates=False)
def _room_needed(size: Ints, room: Ints, owners: Ints) -> int:
    """A dry run of `_insert`'s moves. A list that outgrew its room is full at powers of two."""
    needed = 0
    for owner in owners:
        filled = size[owner]
        if filled == room[owner] or (filled > room[owner] and filled & (filled - 1) == 0):
            needed += _larger_room(filled)
        size[owner] += 1
    for owner in owners:
        size[owner] -= 1
    return needed


@compiled(inline=True, allocates=False)
def _larger_room(filled: int) -> int:
    room = 1
    while room <= filled:
        room *= 2
    return room


@compiled(allocates=False)
def _insert(lists: Lists, end: int, owners: Ints, rows: Ints, utc: Ints, tie: Array) -> None:
    start, size, room, items = lists
    for index in range(len(rows)):
        owner, row = owners[index], rows[index]
        if size[owner] == room[owner]:
            for offset in range(size[owner]):
                items[end + offset] = items[start[owner] + offset]
            start[owner], room[owner] = end, _larger_room(size[owner])
            end += room[owner]
        at = start[owner] + size[owner]
        while at > start[owner]:
            other = items[at - 1]
            if utc[other] < utc[row] or (utc[other] == utc[row] and tie[other] < tie[row]):
                break
            items[at] = other
            at -= 1
        items[at] = row
        size[owner] += 1
