"""Friends, and people who check in together with the user: where they go, and where they are."""

import math

from wherenext.arrays import Floats, Ints
from wherenext.compiled import nested
from wherenext.data.units import HOUR
from wherenext.history.lists import count_until
from wherenext.models.blend.columns import bump, declare, fade
from wherenext.models.blend.ledger import (
    ENTRY,
    age_at,
    day_and_time,
    hours_off,
    read,
    user_at,
    window,
)
from wherenext.models.blend.pad import PERSON, PLACE, POOL, TALLY, UTC, Now, Pad, meet, propose
from wherenext.models.blend.world import World
from wherenext.models.eligibility import Filter

AT, UNITS = declare(
    company=0.003,
    company_now=0.002,
    company_just_met=0.005,
    company_been=0.02,
    company_closest=0.02,
    company_at_hour=0.01,
    friends_been=0.5,
    friends_lately=0.01,
    friends_now=0.01,
)
_MEETINGS, _PER_MEETING, _MOST_FRIENDS = 80, 8, 300
_TOGETHER = 2 * HOUR
_FRIENDSHIP, _FAINT = 0.3, 0.02


@nested()
def find_company(world: World, pad: Pad, now: Now) -> None:
    """A bond grows with each check-in at one place and time, and less so in a crowd."""
    index, lists, people = world.indexes, world.indexes.by_place, pad.people
    for steps in range(min(now.visits, 4 * _MEETINGS if now.someday else _MEETINGS)):
        place, utc = (
            pad.trail[PLACE, now.visits - 1 - steps],
            pad.trail[UTC, now.visits - 1 - steps],
        )
        start = lists.start[place]
        low = high = middle = start + count_until(lists, place, index.utc, utc)
        while low > max(start, middle - _PER_MEETING):
            if utc - index.utc[lists.items[low - 1]] > _TOGETHER:
                break
            low -= 1
        while high < min(start + lists.size[place], middle + _PER_MEETING):
            if index.utc[lists.items[high]] - utc > _TOGETHER:
                break
            high += 1
        for at in range(low, high):
            row = lists.items[at]
            other = index.user[row]
            if other != now.user:
                meet(pad, now, other)
                apart = abs(index.utc[row] - utc) / HOUR
                weight = fade(apart, 0.25) / math.sqrt(max(high - low - 1, 1))
                people[other, PERSON.bond] += weight
                people[other, PERSON.with_me] += weight * fade(abs(now.utc - utc) / HOUR, 6)
    if now.user >= 0:
        start = world.friend_start[now.user]
        for at in range(start, min(world.friend_start[now.user + 1], start + _MOST_FRIENDS)):
            meet(pad, now, world.friends[at])
            people[world.friends[at], PERSON.friend] = 1


@nested()
def follow_company(world: World, pad: Pad, now: Now, eligible: Filter) -> None:
    index, lists = world.indexes, world.indexes.by_user
    now.bond = 0.0
    for other in pad.met[: now.met]:
        bond = pad.people[other, PERSON.bond] + _FRIENDSHIP * pad.people[other, PERSON.friend]
        if bond < _FAINT:
            continue
        now.bond = max(now.bond, bond)
        count = lists.size[other] if now.someday else count_until(lists, other, index.utc, now.utc)
        most = int(min(60.0, (40 if now.someday else 10) * bond + 2))
        for back in range(min(count, most)):
            row = lists.items[lists.start[other] + count - 1 - back]
            slot = propose(pad, now, eligible, index.place[row])
            if slot >= 0 and now.someday:
                pad.pool[POOL.company, slot] += bond
            elif slot >= 0:
                age = (now.utc - index.utc[row]) / HOUR
                pad.pool[POOL.company, slot] += bond * (0.02 + fade(age, 6))
                pad.tally[TALLY.lately, slot] += bond * fade(age, 0.3)
                pad.tally[TALLY.together, slot] += pad.people[other, PERSON.with_me] * fade(age, 1)


@nested()
def describe(world: World, pad: Pad, now: Now, chosen: Ints, out: Floats) -> None:
    if not now.bond:
        return
    ledger, lists, instant = world.arrivals, world.indexes.by_place, day_and_time(now.utc)
    for column in range(len(chosen)):
        slot = chosen[column]
        place = pad.slots[PLACE, slot]
        out[AT.company, column] = pad.pool[POOL.company, slot]
        out[AT.company_now, column] = pad.tally[TALLY.lately, slot]
        out[AT.company_just_met, column] = pad.tally[TALLY.together, slot]
        start, width, foreign = window(lists, place, lists.size[place], 300 if now.someday else 48)
        for entry in range(start + foreign, start + width):
            other = pad.people[user_at(ledger, entry)]
            bond, friend = other[PERSON.bond], other[PERSON.friend]
            if not bond + friend:
                continue
            weight = max(read(ledger, ENTRY.first, entry), 0.3)
            close = bump(hours_off(ledger, entry, now.hour) * now.hours, 1.0)
            out[AT.company_been, column] += bond * weight
            out[AT.company_closest, column] = max(out[AT.company_closest, column], bond)
            out[AT.company_at_hour, column] += (bond + _FRIENDSHIP * friend) * close * weight
            out[AT.friends_been, column] += friend * weight
            age = age_at(ledger, entry, instant)
            if friend and age >= 0 and not now.someday:
                out[AT.friends_lately, column] += fade(age, 48)
                out[AT.friends_now, column] += fade(age, 0.5)
