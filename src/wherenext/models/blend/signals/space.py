"""How far the place is from the user, and from the places where they spend their time."""

import math

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.compiled import nested
from wherenext.data.distance import km_between, point_of
from wherenext.models.blend.columns import ONE, ZERO, bump, declare, fade, within
from wherenext.models.blend.pad import (
    MOST_ANCHORS,
    PLACE,
    POOL,
    SLOT,
    TALLY,
    Now,
    Pad,
)
from wherenext.models.blend.trail import EVENT
from wherenext.models.blend.world import World

AT, UNITS = declare(
    here_km=0.02,
    before_km=0.05,
    home_km=0.1,
    nearest_km=0.02,
    speed=0.3,
    around_block=0.02,
    around_street=0.05,
    around_district=0.1,
    around_at_hour=0.02,
    around_votes=0.002,
    around_votes_widely=0.005,
    around_lately=0.01,
    around_tries=0.02,
)
# Rows of `anchors`, after their three coordinates from the user's position.
_WEIGHT, _AT_HOUR, _VOTE, _LATELY, _TRIED = range(3, 8)
_CUT_ANCHORS = 24


@nested()
def set_anchors(world: World, pad: Pad, now: Now) -> None:
    for event in range(now.events):
        slot = pad.trail[SLOT, now.visits - 1 - event]
        pad.tally[TALLY.at_hour, slot] += bump(pad.events[EVENT.hours_apart, event], 3.0)
        if pad.events[EVENT.first_visit, event]:
            like = bump(pad.events[EVENT.hours_apart, event], 5.0) + 0.2
            like *= pad.events[EVENT.same_day_type, event] + 0.5
            pad.tally[TALLY.tried, slot] = like * fade(pad.events[EVENT.age, event], 2000)
    now.anchors = min(now.own, MOST_ANCHORS)
    for slot in range(now.anchors):
        x, y, z = offset(world, now, pad.slots[PLACE, slot])
        pad.anchors[0, slot], pad.anchors[1, slot], pad.anchors[2, slot] = x, y, z
        pad.anchors[_WEIGHT, slot] = math.sqrt(pad.pool[POOL.fade, slot])
        pad.anchors[_AT_HOUR, slot] = math.sqrt(pad.tally[TALLY.at_hour, slot])
        pad.anchors[_VOTE, slot] = pad.pool[POOL.vote, slot]
        pad.anchors[_LATELY, slot] = fade(pad.tally[TALLY.since, slot], 48)
        pad.anchors[_TRIED, slot] = pad.tally[TALLY.tried, slot]


@nested(inline=True)
def offset(world: World, now: Now, place: int) -> tuple[float, float, float]:
    """From the user's position, which keeps single precision fine enough."""
    x, y, z = point_of(world.points, place)
    return np.float32(x - now.x), np.float32(y - now.y), np.float32(z - now.z)  # type: ignore[return-value]


@nested()
def measure_pool(world: World, pad: Pad, now: Now) -> None:
    if not now.located:
        return
    xs, ys, zs, area = pad.hidden[0], pad.hidden[1], pad.hidden[2], pad.pool[POOL.area]
    home = offset(world, now, now.home) if now.own else (ZERO, ZERO, ZERO)
    for slot in range(now.slots):
        x, y, z = offset(world, now, pad.slots[PLACE, slot])
        xs[slot], ys[slot], zs[slot] = x, y, z
        pad.pool[POOL.here_km, slot] = math.sqrt(x * x + y * y + z * z)
        away = (x - home[0]) ** 2 + (y - home[1]) ** 2 + (z - home[2]) ** 2
        pad.pool[POOL.home_km, slot] = math.sqrt(away)
    for anchor in range(min(now.anchors, MOST_ANCHORS if now.someday else _CUT_ANCHORS)):
        x, y, z = pad.anchors[0, anchor], pad.anchors[1, anchor], pad.anchors[2, anchor]
        weight = pad.anchors[_WEIGHT, anchor]
        for slot in range(now.slots):
            east, north, up = xs[slot] - x, ys[slot] - y, zs[slot] - z
            area[slot] += weight / (ONE + np.float32(10) * (east * east + north * north + up * up))


@nested()
def describe(world: World, pad: Pad, now: Now, chosen: Ints, out: Floats) -> None:
    if not now.located:
        return
    xs, ys, zs, count = pad.hidden[0], pad.hidden[1], pad.hidden[2], len(chosen)
    for column in range(count):
        slot = chosen[column]
        place, away = pad.slots[PLACE, slot], pad.pool[POOL.here_km, slot]
        xs[column], ys[column], zs[column] = offset(world, now, place)
        out[AT.here_km, column], out[AT.home_km, column] = away, pad.pool[POOL.home_km, slot]
        out[AT.before_km, column] = (
            km_between(world.points, now.before, place) if now.before >= 0 else away
        )
        out[AT.speed, column] = away / now.gap if now.gap else 0.0
        nearest = np.float32(1e4)
        block = street = district = at_hour = votes = widely = lately = tried = ZERO
        x, y, z, anchors = xs[column], ys[column], zs[column], pad.anchors
        if slot < now.anchors:  # a place is not its own surroundings
            anchors[0, slot] += np.float32(1e4)
        for anchor in range(now.anchors):
            east, north, up = anchors[0, anchor] - x, anchors[1, anchor] - y, anchors[2, anchor] - z
            squared = east * east + north * north + up * up
            close, middling, wide = (
                within(squared, 0.08),
                within(squared, 0.5),
                within(squared, 2.5),
            )
            block += close * anchors[_WEIGHT, anchor]
            street += middling * anchors[_WEIGHT, anchor]
            district += wide * anchors[_WEIGHT, anchor]
            at_hour += middling * anchors[_AT_HOUR, anchor]
            votes += middling * anchors[_VOTE, anchor]
            widely += wide * anchors[_VOTE, anchor]
            lately += wide * anchors[_LATELY, anchor]
            tried += middling * anchors[_TRIED, anchor]
            pad.hidden[3, anchor] = squared
        for anchor in range(now.anchors):
            nearest = min(nearest, pad.hidden[3, anchor])
        if slot < now.anchors:
            anchors[0, slot] = x
        out[AT.nearest_km, column] = math.sqrt(nearest)
        out[AT.around_block, column], out[AT.around_street, column] = block, street
        out[AT.around_district, column], out[AT.around_at_hour, column] = district, at_hour
        out[AT.around_votes, column], out[AT.around_votes_widely, column] = votes, widely
        out[AT.around_lately, column], out[AT.around_tries, column] = lately, tried
