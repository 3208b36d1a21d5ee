"""Users' visits as moves, and where a query sets out from."""

from typing import NamedTuple

import numpy as np

from wherenext.arrays import Array, Bools, Floats, Ints
from wherenext.compiled import compiled
from wherenext.data.distance import Point, km_between
from wherenext.history.history import History
from wherenext.models.query import NO_VISITS, Query, Visits


class Moves(NamedTuple):
    """One entry for each check-in that has one before it. The times are the later one's."""

    km: Floats
    stayed: Bools
    gap: Ints
    utc: Ints
    local: Ints

    def take(self, which: Array | slice) -> "Moves":
        return Moves._make(column[which] for column in self)


def moves_of(visits: Visits, points: Floats) -> Moves:
    place, utc, local = visits
    km = np.empty(len(place[1:]))
    _measure(points, place, km)
    return Moves(km, place[1:] == place[:-1], utc[1:] - utc[:-1], utc[1:], local[1:])


def everyones_moves(history: History) -> tuple[Moves, Ints]:
    """All moves, user after user, and the edges between users."""
    index = history.index
    rows = index.by_user.of_all(np.arange(history.n_users))
    moves = moves_of(_visits_at(history, rows), history.places.points)
    edges = np.append(0, np.maximum(index.by_user.size - 1, 0).cumsum())
    return moves.take(index.previous[rows[1:]] >= 0), edges


def visits_of(history: History, user: int, recent: Visits = NO_VISITS) -> Visits:
    """All the user's visits in time order, with those of `recent` as if they had been observed."""
    known = _visits_at(history, history.rows_of(user))
    if not len(recent.place):
        return known
    both = Visits(*map(np.concatenate, zip(known, recent, strict=True)))
    distinct = np.unique(np.stack([both.utc, both.place]), axis=1, return_index=True)[1]
    order = distinct[np.lexsort((distinct, both.utc[distinct]))]
    return Visits(*(column[order] for column in both))


def knows_weekday(query: Query) -> bool:
    """A question about some day names an hour, and no day."""
    return query.weekday is not None and query.horizon == "next"


def origin_of(query: Query, visits: Visits, points: Floats) -> Point:
    """Where the user is; where that is unknown or beside the point, their most central place."""
    if query.sets_out:
        return query.point
    theirs = points[visits.place]
    x, y, z = theirs[np.square(theirs - np.median(theirs, axis=0)).sum(axis=1).argmin()].tolist()
    return x, y, z


def next_move(query: Query) -> Moves | None:
    """The times of the move that is asked about, where they are all known."""
    if query.gap is None or not query.sets_out:
        return None
    return Moves(
        np.zeros(1), np.zeros(1, np.bool_), *np.array([[query.gap], [query.utc], [query.local]])
    )


def _visits_at(history: History, rows: Ints) -> Visits:
    index = history.index
    return Visits(index.place[rows], index.utc[rows], index.local[rows])


@compiled(allocates=False)
def _measure(points: Floats, places: Ints, km: Floats) -> None:
    for move in range(len(km)):
        km[move] = km_between(points, places[move], places[move + 1])
