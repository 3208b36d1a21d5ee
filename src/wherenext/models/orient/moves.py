"""Every check-in's label, and the moves between consecutive ones."""

from typing import NamedTuple

import numpy as np

from wherenext.arrays import Array, Bools, Floats, Ints, grown
from wherenext.data.units import DAY, HOUR
from wherenext.history.history import History
from wherenext.models.orient.familiar import label_pairs
from wherenext.models.orient.settings import Options

LANES = 2
"""Moves are counted apart by their target's label: lane 0 is unfamiliar, and lane 1 familiar."""
_AT_ONCE = 50_000  # rows; so many stay in the processor's cache while they are sorted


class Onward(NamedTuple):
    """For each row, the move that leaves it."""

    target: Ints
    """A place, or -1 where there is no move."""
    lane: Ints


class Steps(NamedTuple):
    """The moves that leave some rows."""

    origin: Ints
    target: Ints
    """A place, or -1 where there is no move."""
    lane: Ints

    def take(self, which: Array) -> "Steps":
        return Steps(self.origin[which], self.target[which], self.lane[which])


class Moves:
    def __init__(self, history: History, settings: Options) -> None:
        self._history, self._settings = history, settings
        self.familiar: Bools = np.zeros(0, np.bool_)
        self.onward = Onward(np.zeros(0, np.int32), np.zeros(0, np.int8))
        self.departures: Floats = np.zeros((0, LANES))
        self.arrivals: Floats = np.zeros(0)
        self._grow()
        for users in np.array_split(np.arange(history.n_users), history.n_rows // _AT_ONCE + 1):
            self._label(history.index.by_user.of_all(users))
        self._connect(np.arange(history.n_rows))

    def steps(self, rows: Ints) -> Steps:
        """As they were last labelled: a row that has come since has no move."""
        self._grow()
        return Steps(self._history.index.place, *self.onward).take(rows)

    def made(self, rows: Ints) -> Steps:
        """Those of the steps that are moves."""
        return self.steps(rows[self.onward.target[rows] >= 0])

    def relabel(self, rows: Ints) -> None:
        """`rows` are all those of some users, as one check-in can change any of their labels."""
        self._grow()
        self._count(rows, -1.0)
        self._label(rows)
        self._connect(rows)

    def _label(self, rows: Ints) -> None:
        pairs = label_pairs(self._history, rows, self._settings.familiar_rule)
        self.familiar[rows] = pairs.familiar[pairs.of_row]

    def _connect(self, rows: Ints) -> None:
        history, index, settings = self._history, self._history.index, self._settings
        after = index.following[rows]
        moved = after >= 0
        if settings.max_gap_hours is not None:
            moved &= index.utc[after] - index.utc[rows] <= settings.max_gap_hours * HOUR
        if not history.clock.calendar:  # the order of the days is unknown
            moved &= index.local[after] // DAY == index.local[rows] // DAY
        self.onward.target[rows] = np.where(moved, index.place[after], -1)
        self.onward.lane[rows] = self.familiar[after] & (settings.orientation == "mixture")
        self._count(rows, 1.0)

    def _count(self, rows: Ints, amount: float) -> None:
        origin, target, lane = self.made(rows)
        np.add.at(self.departures.reshape(-1), origin * LANES + lane, amount)
        np.add.at(self.arrivals, target, amount)

    def _grow(self) -> None:
        n_rows, n_places = self._history.n_rows, self._history.n_places
        if n_rows > len(self.familiar) or n_places > len(self.arrivals):
            target, lane = self.onward
            self.onward = Onward(grown(target, n_rows, -1), grown(lane, n_rows))
            self.familiar = grown(self.familiar, n_rows)
            self.departures = grown(self.departures, n_places)
            self.arrivals = grown(self.arrivals, n_places)
