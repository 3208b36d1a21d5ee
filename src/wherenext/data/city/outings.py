"""Check-ins come in outings: a few visits on one day, each near the one before."""

from typing import NamedTuple

import numpy as np

from wherenext.arrays import Bools, Floats, Ints
from wherenext.data.city.kinds import HOME, hourly_chances
from wherenext.data.city.people import People
from wherenext.data.city.streets import Streets
from wherenext.data.units import DAY, SECOND

LONGEST_OUTING = 6
_DAY = DAY // SECOND
_DRAWS = 1024


class Visits(NamedTuple):
    """By user, then by time."""

    user: Ints
    place: Ints
    second: Ints
    """Since the first day began."""


def live(
    people: People, streets: Streets, count: int, weekdays: Bools, random: np.random.Generator
) -> Visits:
    """Exactly `count` visits, at least one a user. `weekdays` has an entry for each day."""
    users = len(people.home)
    activity = random.lognormal(0, 0.9, users)
    totals = 1 + random.multinomial(count - users, activity / activity.sum())
    user = np.repeat(np.arange(users), totals)
    ordinal = np.arange(count) - np.repeat(totals.cumsum() - totals, totals)
    begins = (ordinal == 0) | (random.random(count) < 0.3)
    step = np.arange(count) - np.flatnonzero(begins)[begins.cumsum() - 1]
    step %= LONGEST_OUTING

    rows = np.flatnonzero(step == 0)
    who = user[rows]
    day = ((ordinal[rows] + random.random(len(rows))) / totals[who] * len(weekdays)).astype(int)
    routine = weekdays[day] & (random.random(len(rows)) < np.where(people.commutes, 0.7, 0.4)[who])
    hour = random.triangular(6, 11, 21, len(rows))
    here: Ints = people.home[who]
    place, second = np.empty((2, count), np.int64)
    for position in range(LONGEST_OUTING):
        if position < 2:
            usual = people.hours[who, position] + random.uniform(-0.4, 0.4, len(rows))
            hour = np.where(routine, usual, hour)
        here = _choose(people, streets, who, here, hour, routine, random)
        if position < 2:
            here = np.where(routine, people.routine[who, position], here)
        place[rows], second[rows] = here, day * _DAY + (hour * 3600).astype(np.int64)

        stay = np.where(streets.kind[here] == HOME, 0.5, 0.2) + random.gamma(2, 0.6, len(rows))
        hour = hour + stay + 2 * (routine & people.commutes[who] & (position == 1))
        going_on = step[(rows + 1) % count] > 0
        rows, who, day = rows[going_on] + 1, who[going_on], day[going_on]
        routine, hour, here = routine[going_on], hour[going_on], here[going_on]
    return _one_at_a_time(Visits(user, place, second))


def _choose(
    people: People,
    streets: Streets,
    who: Ints,
    here: Ints,
    hour: Floats,
    away: Bools,
    random: np.random.Generator,
) -> Ints:
    """A kind that suits the hour; then a favourite, a friend's, or somewhere near."""
    quantiles = (np.arange(_DRAWS) + 0.5) / _DRAWS
    draws = np.array([np.searchsorted(row, quantiles) for row in hourly_chances().cumsum(axis=1)])
    kind = draws[hour.astype(np.int64) % 24, random.integers(0, _DRAWS, len(who))]
    guide = np.where(random.random(len(who)) < 0.1, people.friends[who, 0], who)
    chosen: Ints = people.favourites[guide, away.astype(np.int64), kind]
    curious = random.random(len(who)) < people.curiosity[who]
    chosen[curious] = streets.near(here[curious], kind[curious], 0.6)
    chosen[kind == HOME] = people.home[who[kind == HOME]]
    return chosen


def _one_at_a_time(visits: Visits) -> Visits:
    """Outings may overlap, so put off any visit that falls on the second of the one before."""
    count = len(visits.user)
    span = int(visits.second.max()) + count + 1
    keys = visits.user * span + visits.second
    order = np.argsort(keys, kind="stable")
    keys = np.maximum.accumulate(keys[order] - np.arange(count)) + np.arange(count)
    return Visits(visits.user, visits.place[order], keys - visits.user * span)
