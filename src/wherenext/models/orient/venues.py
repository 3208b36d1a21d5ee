"""The venues around each place, whose categories it carries."""

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.data.distance import km_from
from wherenext.errors import InputError
from wherenext.history.history import History
from wherenext.history.lists import Lists, group, inserted
from wherenext.models.orient.carrying import Surroundings
from wherenext.models.orient.grid import lists_within

MOST_PAIRS = 100_000_000
_MOST_SCANS = 100  # for more new places than this, a new search is quicker than a scan for each


class Venues:
    def __init__(self, history: History, radius_km: float) -> None:
        self._history, self._radius_km = history, radius_km
        self._describe(self._search())

    def follow(self) -> None:
        """Take up new places."""
        around, n_places = self.surroundings.around, self._history.n_places
        new = range(len(around.size), n_places)
        if len(new) > _MOST_SCANS or (new and not self._radius_km):
            self._describe(self._search())
        elif new:
            owners, venues = _both_ways(np.concatenate([self._scan(place) for place in new]), new)
            unordered = np.zeros(n_places, np.int64), self._history.places.ids.keys
            self._describe(inserted(around, n_places, owners, venues, *unordered))

    def _search(self) -> Lists:
        places = self._history.places
        located = np.flatnonzero(places.located).astype(np.int32)
        if not self._radius_km:
            return group(located, located, len(places))
        around = lists_within(places.points, located, self._radius_km, MOST_PAIRS)
        if around is None:
            raise InputError(
                f"Over {MOST_PAIRS:,} pairs of places lie within {self._radius_km} km of each "
                "other. Lower radius_km; 0 suits places that share one position."
            )
        return around

    def _scan(self, place: int) -> Ints:
        """The pairs of a place with those before it."""
        places = self._history.places
        distances = km_from(tuple(places.points[place]), places.points[:place])
        close = np.flatnonzero(distances <= self._radius_km)
        close = close[places.located[close]]
        return np.column_stack([close, np.full(len(close), place)])

    def _describe(self, around: Lists) -> None:
        category = self._history.places.category
        used = np.bincount(category[category >= 0], minlength=1) > 0
        own_kind = used.sum() + (category < 0).cumsum()
        kind = np.where(category >= 0, used.cumsum()[category], own_kind).astype(np.int32) - 1
        start, size = around.start.copy(), around.size.copy()
        carried = Lists(start, size, size, kind.take(around.items))
        per_venue, per_carrier = map(_inverse, (around.size, np.bincount(kind, around.size)))
        self.surroundings = Surroundings(around, carried, kind, per_venue, per_carrier)


def _both_ways(pairs: Ints, places: range) -> tuple[Ints, Ints]:
    """Each pair in both directions, and each of the places with itself."""
    one, other = pairs.T
    return (
        np.concatenate([places, one, other], dtype=np.int32),
        np.concatenate([places, other, one], dtype=np.int32),
    )


def _inverse(sums: Ints | Floats) -> Floats:
    inverse: Floats = (sums > 0) / np.maximum(sums, 1)
    return inverse
