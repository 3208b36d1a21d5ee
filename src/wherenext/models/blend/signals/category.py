"""Whether this kind of place suits the user, and people in general at this hour."""

from wherenext.arrays import Floats, Ints
from wherenext.compiled import nested
from wherenext.models.blend.columns import LINEAR, bump, declare, fade
from wherenext.models.blend.pad import PLACE, POOL, TALLY, Now, Pad
from wherenext.models.blend.signals.votes import WEIGHT
from wherenext.models.blend.trail import EVENT, MONTH
from wherenext.models.blend.world import CHECKINS, EVERY_KIND, FAMILY, FIRSTS, KIND, KINDS, World

AT, UNITS = declare(
    kind_share=0.005,
    kind_tried=0.005,
    kind_votes=0.003,
    kind_today=0.05,
    family_share=0.02,
    family_at_hour=0.02,
    same_kind=LINEAR,
    same_family=LINEAR,
    kind_size=0.001,
    kind_returns=0.3,
    kind_hour=0.01,
    kind_tries=0.1,
    kind_week=0.05,
    kind_loyalty=0.3,
)
# Rows of `by_kind`.
_SHARE, _TRIED, _VOTES, _TODAY, _FAMILY_SHARE, _FAMILY_HOUR, _TRIES, _WEEK, _HOUR = range(9)


@nested()
def measure_pool(world: World, pad: Pad, now: Now) -> None:
    sums, events = pad.by_kind, pad.events
    for row in range(_HOUR + 1):
        for kind in range(KINDS):
            sums[row, kind] = 0
    share = 1 / (now.events + 1)
    for event in range(now.events):
        place = pad.trail[PLACE, now.visits - 1 - event]
        kind, family = world.kind[place, KIND], world.kind[place, FAMILY]
        age = events[EVENT.age, event]
        sums[_SHARE, kind] += share * (0.5 + fade(age, MONTH))
        sums[_VOTES, kind] += events[WEIGHT, event]
        sums[_TODAY, kind] += fade(age, 6)
        sums[_WEEK, kind] += fade(age, 100)
        sums[_FAMILY_SHARE, family] += share
        sums[_FAMILY_HOUR, family] += share * bump(events[EVENT.hours_apart, event], 3.0)
    for slot in range(now.own):
        sums[_TRIED, world.kind[pad.slots[PLACE, slot], KIND]] += 1 / (now.own + 1)
        sums[_TRIES, world.kind[pad.slots[PLACE, slot], KIND]] += pad.tally[TALLY.tried, slot]
    for slot in range(now.slots):
        kind = world.kind[pad.slots[PLACE, slot], KIND]
        if now.hours and not sums[_HOUR, kind]:
            sums[_HOUR, kind] = _share_at_hour(world.kind_counts, kind, now)
        pad.pool[POOL.kind_share, slot] = sums[_TRIED, kind]
        pad.pool[POOL.kind_hour, slot] = sums[_HOUR, kind]


@nested(inline=True)
def _share_at_hour(counts: Ints, kind: int, now: Now) -> float:
    """The share of the kind's check-ins at this hour, on this kind of day if that is known."""
    hour, total = int(now.hour), 1.0
    for weekend in range(2):
        if not now.weekdays or weekend == (now.weekday > 4):
            start = 24 * weekend
            around = counts[kind, start + (hour + 23) % 24] + counts[kind, start + (hour + 1) % 24]
            total += (counts[kind, start + hour] + 0.5 * around) * (2.5 if weekend else 1.0)
    return total / (counts[kind, CHECKINS] + 12)  # type: ignore[no-any-return]


@nested()
def describe(world: World, pad: Pad, now: Now, chosen: Ints, out: Floats) -> None:
    sums, counts = pad.by_kind, world.kind_counts
    for column in range(len(chosen)):
        place = pad.slots[PLACE, chosen[column]]
        kind, family = world.kind[place, KIND], world.kind[place, FAMILY]
        if not kind + family:
            continue
        out[AT.kind_share, column], out[AT.kind_tried, column] = (
            sums[_SHARE, kind],
            sums[_TRIED, kind],
        )
        out[AT.kind_votes, column], out[AT.kind_today, column] = (
            sums[_VOTES, kind],
            sums[_TODAY, kind],
        )
        out[AT.kind_tries, column], out[AT.kind_week, column] = (
            sums[_TRIES, kind],
            sums[_WEEK, kind],
        )
        out[AT.kind_loyalty, column] = (
            sums[_SHARE, kind] * now.events / (sums[_TRIED, kind] * now.own + 0.5)
        )
        out[AT.family_share, column] = sums[_FAMILY_SHARE, family]
        out[AT.family_at_hour, column] = sums[_FAMILY_HOUR, family]
        if now.here >= 0:
            out[AT.same_kind, column] = kind == world.kind[now.here, KIND]
            out[AT.same_family, column] = family == world.kind[now.here, FAMILY]
        checkins, firsts = counts[kind, CHECKINS], counts[kind, FIRSTS]
        out[AT.kind_size, column] = checkins / (counts[EVERY_KIND, CHECKINS] + 1)
        out[AT.kind_returns, column] = (checkins - firsts + 1) / (firsts + 1)
        out[AT.kind_hour, column] = sums[_HOUR, kind]
