"""How popular the place is: ever, lately, right now, and at this hour."""

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.compiled import nested
from wherenext.history.lists import count_until
from wherenext.models.blend.columns import ZERO, bump, declare, fade
from wherenext.models.blend.ledger import (
    ENTRY,
    LANES,
    age_at,
    day_and_time,
    hours_off,
    read,
    user_at,
    window,
)
from wherenext.models.blend.pad import PLACE, POOL, Now, Pad
from wherenext.models.blend.world import World

AT, UNITS = declare(
    checkins=1,
    visitors=1,
    returns=0.5,
    age=10,
    idle=0.05,
    busy_now=0.02,
    busy_today=0.05,
    busy_week=0.1,
    pace=0.0003,
    newcomer_pace=0.0003,
    at_hour=0.5,
    hour_share=0.02,
    newcomers_at_hour=0.1,
    newcomers_hour_share=0.05,
    weekday_share=0.05,
    day_type_share=0.1,
    usual_share=0.03,
    usual_lately=0.02,
    weekly=0.1,
    own_share=0.1,
)
_ROWS, _NEVER, _FRIDAY = 32, 1e4, np.float32(4)


@nested(inline=True)
def until_now(world: World, now: Now, place: int) -> int:
    """How many check-ins the place had by the clock of the question."""
    lists, utc = world.indexes.by_place, world.indexes.utc
    size: int = lists.size[place]
    if now.someday or now.latest <= now.utc or not size:
        return size
    if utc[lists.items[lists.start[place] + size - 1]] <= now.utc:
        return size
    return count_until(lists, place, utc, now.utc)


@nested()
def measure_pool(world: World, pad: Pad, now: Now) -> None:
    index, lists, pool, hour = world.indexes, world.indexes.by_place, pad.pool, int(now.hour)
    earlier, later, instant = (hour + 23) % 24, (hour + 1) % 24, day_and_time(now.utc)
    for slot in range(now.slots):
        place = pad.slots[PLACE, slot]
        pool[POOL.visitors, slot] = index.firsts_by_place.size[place]
        pool[POOL.checkins, slot] = lists.size[place]
        if now.hours:
            around = world.hourly[place, earlier] + world.hourly[place, later]
            pool[POOL.at_hour, slot] = world.hourly[place, hour] + 0.6 * around
        count = until_now(world, now, place)
        age = abs(age_at(world.arrivals, LANES + lists.start[place] + count - 1, instant))
        pool[POOL.idle, slot] = age if count else _NEVER


@nested()
def describe(world: World, pad: Pad, now: Now, chosen: Ints, out: Floats) -> None:
    pool, lists, instant = pad.pool, world.indexes.by_place, day_and_time(now.utc)
    for column in range(len(chosen)):
        slot = chosen[column]
        place, signals = pad.slots[PLACE, slot], out[:, column]
        checkins, visitors = pool[POOL.checkins, slot], pool[POOL.visitors, slot]
        signals[AT.checkins], signals[AT.visitors] = checkins, visitors
        signals[AT.returns] = (checkins - visitors) / (visitors + 1)
        signals[AT.idle], signals[AT.at_hour] = pool[POOL.idle, slot], pool[POOL.at_hour, slot]
        signals[AT.hour_share] = (pool[POOL.at_hour, slot] + 0.2) / (checkins + 2)
        if checkins:
            signals[AT.age] = abs(age_at(world.arrivals, LANES + lists.start[place], instant))
            _describe_times(world, now, place, instant, signals)
            _describe_newcomers(world, now, place, instant, signals)


@nested(inline=True)
def _describe_times(
    world: World, now: Now, place: int, instant: tuple[float, float], signals: Floats
) -> None:
    ledger, lists = world.arrivals, world.indexes.by_place
    start, width, foreign = window(lists, place, until_now(world, now, place), _ROWS)
    weekday, hour, user, count = np.float32(now.weekday), now.hour, now.user, width - foreign
    busy_now = today = week = weekdays = day_types = usual = lately = weekly = own = ZERO
    for at in range(width):
        counted, theirs = np.float32(at >= foreign), user_at(ledger, start + at) == user
        other = ZERO if theirs else counted
        age, day = abs(age_at(ledger, start + at, instant)), read(ledger, ENTRY.weekday, start + at)
        same_day = counted if day == weekday else ZERO
        same_type = counted if (day > _FRIDAY) == (weekday > _FRIDAY) else ZERO
        close, fresh = bump(hours_off(ledger, start + at, hour), 2.0), other * fade(age, 168)
        busy_now, today = busy_now + other * fade(age, 1), today + other * fade(age, 12)
        week, weekdays, day_types = week + fresh, weekdays + same_day, day_types + same_type
        usual, lately = usual + close * same_type, lately + close * same_type * fresh
        weekly, own = weekly + close * same_day * other, own + counted - other
    signals[AT.busy_now], signals[AT.busy_today], signals[AT.busy_week] = busy_now, today, week
    signals[AT.own_share] = own / (count + 1)
    if count:
        signals[AT.pace] = count / (abs(age_at(ledger, start + foreign, instant)) + 24)
    if now.weekdays:
        signals[AT.weekday_share] = (weekdays + 2 / 7) / (count + 2)
        signals[AT.day_type_share] = (day_types + 1) / (count + 2)
        signals[AT.usual_share] = now.hours * (usual + 0.15) / (count + 2)
        signals[AT.usual_lately], signals[AT.weekly] = now.hours * lately, now.hours * weekly


@nested(inline=True)
def _describe_newcomers(
    world: World, now: Now, place: int, instant: tuple[float, float], signals: Floats
) -> None:
    ledger, visitors = world.newcomers, world.indexes.firsts_by_place.size[place]
    most = 200 if now.someday else 2 * _ROWS
    start, width, foreign = window(world.indexes.firsts_by_place, place, visitors, most)
    at_hour, hour, count = ZERO, now.hour, width - foreign
    for at in range(width):
        at_hour += np.float32(at >= foreign) * bump(hours_off(ledger, start + at, hour), 2.0)
    oldest = abs(age_at(ledger, start + width - min(count, 8), instant))
    signals[AT.newcomer_pace] = min(count, 8) / (oldest + 24)
    signals[AT.newcomers_at_hour] = now.hours * at_hour * visitors / count
    signals[AT.newcomers_hour_share] = now.hours * (at_hour + 0.26) / (count + 2)
