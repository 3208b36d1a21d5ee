"""Whether people who share the user's places go to this one, and at this hour."""

import math

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.compiled import nested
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
from wherenext.models.blend.pad import PERSON, PLACE, POOL, Now, Pad, meet, propose
from wherenext.models.blend.world import World
from wherenext.models.eligibility import Filter

AT, UNITS = declare(
    alike=0.003,
    liked=0.003,
    liked_mean=0.1,
    liked_most=0.003,
    liked_sharply=0.00003,
    overlap=0.02,
    overlap_mean=0.005,
    liked_at_hour=0.002,
    liked_lately=0.0005,
    liked_often=0.003,
)
_MOST_NEIGHBOURS = 60


@nested()
def find_neighbours(world: World, pad: Pad, now: Now) -> None:
    """`likeness` counts a shared place for more when it is rare; `overlap` is the plain cosine."""
    index, lists, people = world.indexes, world.indexes.firsts_by_place, pad.people
    anchors, most = (200, 300) if now.someday else (50, 80)
    for anchor in range(min(now.own, anchors)):
        place = pad.slots[PLACE, anchor]
        end = lists.start[place] + lists.size[place]
        weight = (1 if now.someday else 0.5 + 1.5 * fade(anchor, 10)) / math.sqrt(lists.size[place])
        for at in range(end - min(lists.size[place], most), end):
            other = user_at(world.newcomers, LANES + at)
            if other != now.user:
                meet(pad, now, other)
                people[other, PERSON.likeness] += weight
                people[other, PERSON.overlap] += 1
    now.likeness = 0.0
    for other in pad.met[: now.met]:
        places = index.firsts_by_user.size[other]
        people[other, PERSON.likeness] /= math.sqrt((5.0 + places) * min(now.own, anchors))
        people[other, PERSON.overlap] /= math.sqrt(places * min(now.own, anchors))
        now.likeness += people[other, PERSON.likeness]


@nested()
def follow_neighbours(world: World, pad: Pad, now: Now, eligible: Filter) -> None:
    index, lists = world.indexes, world.indexes.firsts_by_user
    wanted, most = (_MOST_NEIGHBOURS, 80) if now.someday else (16, 32)
    best, likeness, count = pad.heads, pad.hidden[0], 0
    for other in pad.met[: now.met]:
        value, at = pad.people[other, PERSON.likeness], count
        while at and likeness[at - 1] < value:
            best[at], likeness[at] = best[at - 1], likeness[at - 1]
            at -= 1
        best[at], likeness[at] = other, value
        count = min(count + 1, wanted)
    for rank in range(count):
        size = lists.size[best[rank]]
        end = lists.start[best[rank]] + size
        for at in range(end - min(size, most), end):
            slot = propose(pad, now, eligible, index.place[lists.items[at]])
            if slot >= 0:
                pad.pool[POOL.alike, slot] += likeness[rank]


@nested()
def describe(world: World, pad: Pad, now: Now, chosen: Ints, out: Floats) -> None:
    usual = (now.likeness + 1e-9) / max(now.met, 1)
    for column in range(len(chosen)):
        place, signals = pad.slots[PLACE, chosen[column]], out[:, column]
        signals[AT.alike] = pad.pool[POOL.alike, chosen[column]]
        _describe_visitors(world, pad, now, place, usual, signals)
        _describe_visits(world, pad, now, place, signals)


@nested(inline=True)
def _describe_visitors(
    world: World, pad: Pad, now: Now, place: int, usual: float, signals: Floats
) -> None:
    firsts = world.indexes.firsts_by_place
    start, width, foreign = window(firsts, place, firsts.size[place], 304 if now.someday else 64)
    liked = sharply = best = overlap = ZERO
    for entry in range(start + foreign, start + width):
        other = pad.people[user_at(world.newcomers, entry)]
        likeness = other[PERSON.likeness]
        liked, sharply, best = liked + likeness, sharply + likeness * likeness, max(best, likeness)
        overlap += other[PERSON.overlap]
    count = width - foreign
    stands_for = firsts.size[place] / max(count, 1)
    signals[AT.liked], signals[AT.liked_most] = liked * stands_for, best
    signals[AT.liked_mean] = liked / (count + 1) / usual
    signals[AT.liked_sharply] = sharply * stands_for
    signals[AT.overlap], signals[AT.overlap_mean] = overlap * stands_for, overlap / (count + 1)


@nested(inline=True)
def _describe_visits(world: World, pad: Pad, now: Now, place: int, signals: Floats) -> None:
    ledger, visits, weights = world.arrivals, world.indexes.by_place, pad.hidden[0]
    start, width, foreign = window(visits, place, visits.size[place], 304 if now.someday else 32)
    for at in range(width):
        weights[at] = pad.people[user_at(ledger, start + at), PERSON.likeness]
    at_hour = lately = often = ZERO
    hour, hours, instant = now.hour, np.float32(now.hours), day_and_time(now.utc)
    for at in range(width):
        likeness = weights[at] * np.float32(at >= foreign)
        close = bump(hours_off(ledger, start + at, hour) * hours, 2.5)
        at_hour += likeness * close * max(read(ledger, ENTRY.first, start + at), np.float32(0.3))
        lately += likeness * fade(abs(age_at(ledger, start + at, instant)), 72)
        often += likeness
    signals[AT.liked_at_hour] = at_hour * visits.size[place] / max(width - foreign, 1)
    signals[AT.liked_lately], signals[AT.liked_often] = lately, often
