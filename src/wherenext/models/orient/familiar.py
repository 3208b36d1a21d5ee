"""Familiar and unfamiliar check-ins, and the simple orientation that follows from them."""

from typing import Any, NamedTuple

import numpy as np

from wherenext.arrays import Bools, Ints
from wherenext.compiled import compiled
from wherenext.data.units import DAY
from wherenext.history.history import History

EPSILON = 14
DELTA = 0.1


class Rule(NamedTuple):
    epsilon: int = EPSILON
    delta: float = DELTA
    either: bool = False


@compiled(inline=True, allocates=False)
def is_familiar(
    visits: Any, days: Any, user_days: Any, epsilon: int, delta: float, either: bool
) -> Any:
    """Whether a place is familiar to a user, who was there on `days` of their `user_days` dates."""
    often, regularly = visits >= epsilon, days / user_days >= delta
    return often | regularly if either else often & regularly


@compiled(inline=True, allocates=False)
def simple_orientation(familiar: Any, checkins: Any) -> Any:
    """Of a user or a place: 1 if all check-ins are familiar, -1 if none is, 0 if there are none."""
    return (2 * familiar - checkins) / (checkins + (checkins == 0))


class Pairs(NamedTuple):
    """Who has been where, sorted by user and place."""

    user: Ints
    place: Ints
    visits: Ints
    days: Ints
    familiar: Bools
    of_row: Ints
    """The pair of each of the rows that were given."""


def label_pairs(history: History, rows: Ints | slice, rule: Rule) -> Pairs:
    """`rows` are all the rows of some users."""
    index = history.index
    users, day = index.user[rows].astype(np.int64), index.local[rows] // DAY
    day -= day.min(initial=0)
    span = day.max(initial=0) + 1
    keys = users * history.n_places + index.place[rows]
    keys, of_row, visits = np.unique(keys, return_inverse=True, return_counts=True)
    user, place = np.divmod(keys, history.n_places)

    def dates_of(owners: Ints) -> Ints:
        dated = np.concatenate([[-1], owners * span + day])
        dated.sort()
        return np.bincount(dated[1:][dated[1:] != dated[:-1]] // span)

    days = dates_of(of_row)
    familiar = is_familiar.py_func(visits, days, dates_of(users)[user], *rule)  # type: ignore[attr-defined]
    return Pairs(user, place, visits, days, familiar, of_row)
