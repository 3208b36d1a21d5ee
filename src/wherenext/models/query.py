"""A checked question on integer ids, as scorers get it."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from wherenext.arrays import Ints
from wherenext.data.distance import Point
from wherenext.history.history import History

Horizon = Literal["next", "someday"]
NOWHERE: Point = (math.nan, math.nan, math.nan)


class Visits(NamedTuple):
    """Visits in time order."""

    place: Ints
    utc: Ints
    local: Ints


NO_VISITS = Visits(np.zeros(0, np.int32), np.zeros(0, np.int64), np.zeros(0, np.int64))


@dataclass(slots=True)
class Query:
    user: int
    """-1 for a stranger."""
    n: int
    horizon: Horizon
    explain: bool

    timed: bool
    """False for "whenever it comes". The clock below then stands at the current check-in."""
    utc: int
    local: int
    hour: float | None
    """Local hours since midnight; None if not timed, or if the data has dates only."""
    weekday: int | None
    """Monday is 0; None if not timed, or if the data has no calendar."""

    place: int
    """The current place; -1 if the user has been nowhere by this time."""
    place_utc: int
    place_local: int
    point: Point
    """Where the user is, which `near` overrides; NaN if unknown."""
    past: int
    """How many of the user's rows lead up to this moment, or to the first of `recent`."""
    recent: Visits
    """Visits that the caller gave. They follow the `past` rows."""

    @property
    def located(self) -> bool:
        return not math.isnan(self.point[0])

    @property
    def sets_out(self) -> bool:
        """Whether the question is about a move from a known position."""
        return self.horizon == "next" and self.located

    def is_at_place(self, history: History) -> bool:
        """Whether the position is the current place's, and not another that `near` gave."""
        return self.place >= 0 and self.point == tuple(history.places.points[self.place].tolist())

    @property
    def gap(self) -> int | None:
        """Microseconds since the current check-in, where both times are known."""
        return max(0, self.utc - self.place_utc) if self.timed and self.place >= 0 else None

    def trail(self, history: History, most: int) -> Visits:
        """The last visits up to and including the current one."""
        index = history.index
        rows = history.rows_of(self.user)[: self.past][-most:] if self.past else NO_VISITS.place
        known = Visits(index.place[rows], index.utc[rows], index.local[rows])
        if not len(self.recent.place):
            return known
        return Visits(
            *(np.concatenate(two)[-most:] for two in zip(known, self.recent, strict=True))
        )
