"""What signals read of each check-in, filed place by place.

A place's latest visits then lie side by side, so a scan of them vectorises and seldom waits for
memory. An entry holds nothing that came after its check-in.
"""

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.compiled import compiled, nested
from wherenext.data.units import DAY, HOUR
from wherenext.history.index import Index
from wherenext.history.lists import Lists
from wherenext.history.times import hour_of, weekday_of
from wherenext.models.blend.columns import BRIEF, declare, log2

# Single precision holds an instant as a day and a time. The last five are of the move that led
# here: the log of its gap, and its origin's kind and offset from the place.
ENTRY, _ = declare(
    user=0, hour=0, day=0, time=0, weekday=0, first=0, gap=0, origin_kind=0, x=0, y=0, z=0
)
OF_NEWCOMERS = ENTRY.weekday
"""How many of the rows are kept for first visits."""
LANES = 8
_NO_MOVE = 1e5


def with_room(ledger: Floats, lists: Lists) -> Floats:
    """Column `LANES + k` is that of `lists.items[k]`."""
    needed, held = LANES + len(lists.items), ledger.shape[1]
    if needed <= held:
        return ledger
    larger = np.zeros((len(ledger), needed + needed // 4), np.float32)
    larger[:, :held] = ledger
    return larger


@compiled(allocates=False)
def enter(
    ledger: Floats,
    lists: Lists,
    places: Ints,
    since: int,
    written: int,
    index: Index,
    points: Floats,
    kinds: Ints,
) -> None:
    """Write these places' entries from an instant on; all of them where a list has moved to
    beyond the first `written` items."""
    for place in places:
        start = lists.start[place]
        for at in range(start + lists.size[place] - 1, start - 1, -1):
            row, entry = lists.items[at], ledger[:, LANES + at]
            if index.utc[row] < since and start < written:
                break
            entry[ENTRY.user] = np.int32(index.user[row]).view(np.float32)
            entry[ENTRY.hour] = hour_of(index.local[row])
            entry[ENTRY.day], entry[ENTRY.time] = day_and_time(index.utc[row])
            if len(entry) == OF_NEWCOMERS:
                continue
            entry[ENTRY.weekday] = weekday_of(index.local[row])
            entry[ENTRY.first] = index.first[row]
            before = index.previous[row]
            origin, moved = index.place[before], before >= 0
            gap = log2((index.utc[row] - index.utc[before]) / HOUR + BRIEF)
            entry[ENTRY.gap] = gap if moved else _NO_MOVE
            entry[ENTRY.origin_kind] = kinds[origin] if moved else -1
            for axis in range(3):
                away = points[origin, axis] - points[place, axis]
                entry[ENTRY.x + axis] = away if moved else _NO_MOVE


@nested(inline=True)
def day_and_time(utc: int) -> tuple[float, float]:
    return np.float32(utc // DAY), np.float32(hour_of(utc))  # type: ignore[return-value]


@nested(inline=True)
def window(lists: Lists, place: int, until: int, most: int) -> tuple[int, int, int]:
    """For the last `most` of a place's first `until` entries: the first column, the columns in
    whole lanes, and how many at the front belong to something else and must count for nothing."""
    count = min(until, most)
    width = (count + LANES - 1) // LANES * LANES
    return LANES + lists.start[place] + until - width, width, width - count


@nested(inline=True)
def read(ledger: Floats, row: int, column: int) -> float:
    return ledger[row, np.uint64(column)]  # type: ignore[no-any-return]


@nested(inline=True)
def user_at(ledger: Floats, column: int) -> int:
    return np.float32(read(ledger, ENTRY.user, column)).view(np.uint32)  # type: ignore[return-value]


@nested(inline=True)
def age_at(ledger: Floats, column: int, instant: tuple[float, float]) -> float:
    """Hours before an instant, which `day_and_time` gives."""
    days = instant[0] - read(ledger, ENTRY.day, column)
    return days * np.float32(24) + (instant[1] - read(ledger, ENTRY.time, column))  # type: ignore[return-value]


@nested(inline=True)
def hours_off(ledger: Floats, column: int, hour: float) -> float:
    """From an hour of the day, the short way round the clock."""
    apart = abs(read(ledger, ENTRY.hour, column) - np.float32(hour))
    return min(apart, np.float32(24) - apart)  # type: ignore[return-value]
