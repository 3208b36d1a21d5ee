"""Whether the place's latest visitors came as the user would: from where, and after what wait."""

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.compiled import nested
from wherenext.models.blend.columns import ONE, ZERO, bump, declare, log2, within
from wherenext.models.blend.ledger import ENTRY, hours_off, read, window
from wherenext.models.blend.pad import PLACE, Now, Pad
from wherenext.models.blend.signals.place import until_now
from wherenext.models.blend.signals.space import offset
from wherenext.models.blend.world import KIND, World

AT, UNITS = declare(
    gap_share=0.05,
    from_nearby=0.03,
    from_nearby_share=0.02,
    from_as_far=0.05,
    from_same_kind=0.02,
    from_next_door=0.03,
    all_alike=0.003,
    new_alike=0.01,
)
_ROWS = 48
_ANY_GAP, _CLOSE = np.float32(0.3), np.float32(0.003)


@nested()
def describe(world: World, pad: Pad, now: Now, chosen: Ints, out: Floats) -> None:
    if now.here < 0:
        return
    ledger, lists = world.arrivals, world.indexes.by_place
    kind, gap, hour = np.float32(world.kind[now.here, KIND]), log2(now.gap), now.hour
    timed, hours = np.float32(now.gap > 0), np.float32(now.hours)
    for column in range(len(chosen)):
        place, signals = pad.slots[PLACE, chosen[column]], out[:, column]
        start, width, foreign = window(lists, place, until_now(world, now, place), _ROWS)
        x, y, z = offset(world, now, place)
        away = x * x + y * y + z * z
        scale, far = ONE / (np.float32(0.01) + np.float32(0.1) * away), log2(away + _CLOSE)
        gaps = nearby = as_far = same_kind = next_door = alike = new = ZERO
        for at in range(width):
            counted, entry = np.float32(at >= foreign), start + at
            east, north = read(ledger, ENTRY.x, entry), read(ledger, ENTRY.y, entry)
            up = read(ledger, ENTRY.z, entry)
            came = east * east + north * north + up * up
            east, north, up = east + x, north + y, up + z
            off = east * east + north * north + up * up
            like = counted * bump(timed * (read(ledger, ENTRY.gap, entry) - gap), 3.0)
            weight, near = counted * _ANY_GAP + like, within(off * scale, 1.0)
            same_way = bump(log2(came + _CLOSE) - far, 4.0)
            gaps, nearby, as_far = gaps + like, nearby + weight * near, as_far + weight * same_way
            same_kind += counted if read(ledger, ENTRY.origin_kind, entry) == kind else ZERO
            next_door += weight * within(off, 0.05)
            close = bump(hours * hours_off(ledger, entry, hour), 3.0)
            alike += like * near * close
            new += like * same_way * close * read(ledger, ENTRY.first, entry)
        count = width - foreign
        stands_for = lists.size[place] / max(count, 1)
        signals[AT.gap_share] = (gaps + 0.5) / (count + 2)
        signals[AT.from_nearby] = nearby * stands_for
        signals[AT.from_nearby_share] = nearby / (count + 2)
        signals[AT.from_as_far] = (as_far + 0.2) / (count + 2)
        signals[AT.from_same_kind] = same_kind / (count + 2)
        signals[AT.from_next_door] = next_door * stands_for
        signals[AT.all_alike], signals[AT.new_alike] = alike * stands_for, new * stands_for
