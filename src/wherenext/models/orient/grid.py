"""Finding the places around every place, on a grid of cubes as wide as the radius."""

import math

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.compiled import compiled
from wherenext.data.distance import EARTH_KM, chord_squared, point_of
from wherenext.history.lists import Lists

_BITS = 21  # of a cube's key, for each axis
_SMALLEST_KM = 0.01  # the Earth is then under 2**21 cubes wide
# From a cube to the nine rows of three cubes around it. A row's keys are consecutive.
_ROWS = np.array([(x << 2 * _BITS) + (y << _BITS) for x in (-1, 0, 1) for y in (-1, 0, 1)])


def lists_within(points: Floats, places: Ints, radius_km: float, most: int) -> Lists | None:
    """For each of these places, those of them within the radius; None if over `most` in all."""
    x, y, z = (points[places].T // max(radius_km, _SMALLEST_KM)).astype(np.int64) + (1 << _BITS - 1)
    keys = x << 2 * _BITS | y << _BITS | z
    order = keys.argsort()
    keys, places = keys[order], places[order]
    chord = 2 * EARTH_KM * math.sin(radius_km / (2 * EARTH_KM))
    start, size = np.zeros(len(points), np.int64), np.zeros(len(points), np.int32)
    room = min(most, 16 * len(places))
    while True:
        found = Lists(start, size, size, np.empty(room + len(places) + 1, np.int32))
        if _sweep(keys, points[places], places, chord**2, room, found):
            break
        if room == most:
            return None
        room = min(most, 4 * room)
    items = found.of_all(np.arange(len(points)))
    return Lists(np.cumsum(size, dtype=np.int64) - size, size, size.copy(), items)


@compiled
def _sweep(keys: Ints, points: Floats, places: Ints, limit: float, room: int, found: Lists) -> bool:
    """Whether the lists fit in `room`. Beyond it, `found` has space for one more list."""
    firsts, count = np.zeros(len(_ROWS), np.int64), 0
    for one in range(len(keys)):
        start, origin = count, point_of(points, one)
        for row in range(len(_ROWS)):
            middle, other = keys[one] + _ROWS[row], firsts[row]
            while other < len(keys) and keys[other] < middle - 1:
                other += 1
            firsts[row] = other
            while other < len(keys) and keys[other] <= middle + 1:
                found.items[count] = places[other]
                count += chord_squared(origin, point_of(points, other)) <= limit
                other += 1
        found.start[places[one]], found.size[places[one]] = start, count - start
        if count > room:
            return False
    return True
