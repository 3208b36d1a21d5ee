"""The user's own visits, and how like the present each of the latest was."""

import math

from wherenext.arrays import Floats
from wherenext.compiled import nested
from wherenext.data.distance import chord_squared, point_of
from wherenext.data.units import DAY, HOUR, WEEK
from wherenext.history.times import hour_of, hours_apart, weekday_of
from wherenext.models.blend.columns import BRIEF, LINEAR, bump, declare, fade, log2
from wherenext.models.blend.gravity import DAY_PARTS
from wherenext.models.blend.pad import (
    COLUMN,
    LOCAL,
    MOST_EVENTS,
    MOST_VISITS,
    PLACE,
    POOL,
    SLOT,
    TALLY,
    UTC,
    Now,
    Pad,
    open_slot,
    position,
)
from wherenext.models.blend.world import KIND, World
from wherenext.models.eligibility import Filter, allows_visited
from wherenext.models.query import Visits

MONTH = 720.0  # hours, as all ages and gaps here are
FAR_KM = 100.0
UNLIKE = 12.0

# Event 0 is the latest visit. After the last comes one that stands for any new place.
EVENT, EVENT_UNITS = declare(
    age=0.5,
    steps=1,
    hours_apart=0.15,
    same_weekday=LINEAR,
    same_day_type=LINEAR,
    same_day=LINEAR,
    from_here=LINEAR,
    same_route=LINEAR,
    same_origin_kind=LINEAR,
    origin_km=0.05,
    origin_hours_apart=0.3,
    gap=0.05,
    gaps_apart=0.3,
    here_km=0.05,
    then_here=LINEAR,
    place_visits=1,
    place_since=0.5,
    first_visit=LINEAR,
    intervals_apart=0.3,
    hours_ahead=0.3,
    hours_behind=0.3,
    ahead_weekday=LINEAR,
    ahead_day_type=LINEAR,
    hour_again=LINEAR,
    origin_again=LINEAR,
    place_steady=LINEAR,
    same_outing=0.1,
    move_km=0.1,
    gap_now=0.02,
    timed=LINEAR,
    placed=LINEAR,
    new_place=LINEAR,
)


@nested()
def load_trail(world: World, pad: Pad, now: Now, recent: Visits) -> None:
    """Rows later than the question count too. They go first, so that the trail ends at present."""
    index, trail = world.indexes, pad.trail
    size = index.by_user.size[now.user] if now.user >= 0 else 0
    given = min(len(recent.place), MOST_VISITS)
    later = min(size - now.past, (MOST_VISITS - given) // 2)
    earlier = min(now.past, MOST_VISITS - given - later)
    for at in range(later + earlier):
        offset = now.past + (at if at < later else at - later - earlier)
        row = index.by_user.items[index.by_user.start[now.user] + offset]
        trail[PLACE, at], trail[UTC, at] = index.place[row], index.utc[row]
        trail[LOCAL, at] = index.local[row]
    for step in range(given):
        at, source = later + earlier + step, len(recent.place) - given + step
        trail[PLACE, at], trail[UTC, at] = recent.place[source], recent.utc[source]
        trail[LOCAL, at] = recent.local[source]
    now.visits = later + earlier + given
    now.events = min(now.visits, MOST_EVENTS)
    now.cut_short = now.visits < size + len(recent.place)
    _set_clock(pad, now)


@nested(inline=True)
def _set_clock(pad: Pad, now: Now) -> None:
    last = pad.trail[UTC, now.visits - 1] if now.visits else now.latest
    now.hour, now.weekday = hour_of(now.local), weekday_of(now.local)
    now.day_part = 1 + int(now.hour) * DAY_PARTS // 24 if now.hours and now.timed else 0
    if now.someday or not (now.timed or now.visits):
        now.utc = last
    else:
        # Training saw no question long after everyone's last check-in, so skip the empty weeks.
        now.utc -= max(0, now.utc - max(now.latest, last)) // WEEK * WEEK
    now.gap = max(0, now.utc - last) / HOUR + BRIEF if now.timed and now.here >= 0 else 0.0
    now.before = pad.trail[PLACE, now.visits - 2] if now.here >= 0 and now.visits > 1 else -1


@nested(inline=True)
def age_of(pad: Pad, now: Now, visit: int) -> float:
    return abs(now.utc - pad.trail[UTC, visit]) / HOUR  # type: ignore[no-any-return]


@nested()
def open_own(world: World, pad: Pad, now: Now, eligible: Filter) -> None:
    """Give the user's places the first slots, the latest first, and find their base."""
    pool, best = pad.pool, 0
    for visit in range(now.visits - 1, -1, -1):
        place, age = pad.trail[PLACE, visit], age_of(pad, now, visit)
        slot = int(pad.slot_of[place])
        if slot < 0:
            slot = open_slot(pad, now, place, allows_visited(eligible, place, True))
            pad.tally[TALLY.since, slot] = age
        pad.trail[SLOT, visit] = slot
        pool[POOL.visits, slot] += 1
        pool[POOL.fade, slot] += fade(age, 12 * MONTH if now.someday else MONTH)
        if pool[POOL.fade, slot] > pool[POOL.fade, best]:
            best = slot
    now.own = now.slots
    now.home = pad.slots[PLACE, best] if now.own else -1
    if now.own and (now.someday or math.isnan(now.x)):
        now.x, now.y, now.z = point_of(world.points, now.home)
    now.located = not math.isnan(now.x)
    for slot in range(now.own):
        away = chord_squared(position(now), point_of(world.points, pad.slots[PLACE, slot]))
        pool[POOL.here_km, slot] = math.sqrt(away)


@nested()
def _describe_recurrence(pad: Pad, now: Now) -> None:
    """Was the place as long unvisited then as it is now, and had the same places just come?"""
    trail, events, last, seen_at = pad.trail, pad.events, now.visits - 1, pad.slots[COLUMN]
    lately, outing = pad.hidden[0], 0.0
    for slot in range(now.own):
        seen_at[slot], lately[slot] = -1, 0
    for steps in range(min(now.visits, 6) if now.here >= 0 else 0):
        lately[trail[SLOT, last - steps]] += fade(age_of(pad, now, last - steps), 12) * 0.8**steps
    for visit in range(now.visits):
        slot, event = trail[SLOT, visit], last - visit
        if event < now.events:
            before, apart, hour_again, origin_again = seen_at[slot], UNLIKE, 0.0, False
            if before >= 0:
                cue = trail[UTC, visit if now.timed else visit - 1]
                interval = abs(cue - trail[UTC, before]) / HOUR
                apart = abs(log2((interval + 0.1) / (pad.tally[TALLY.since, slot] + 0.1)))
                shift = hours_apart(hour_of(trail[LOCAL, visit]), hour_of(trail[LOCAL, before]))
                hour_again = bump(shift, 2.0)
                origin_again = before > 0 and trail[SLOT, before - 1] == trail[SLOT, visit - 1]
            events[EVENT.first_visit, event] = before < 0
            events[EVENT.intervals_apart, event] = apart
            events[EVENT.hour_again, event] = hour_again
            events[EVENT.origin_again, event] = origin_again
            pad.tally[TALLY.steady, slot] += 0.25 * (hour_again - pad.tally[TALLY.steady, slot])
            events[EVENT.same_outing, event] = outing
            outing *= 0.8 * fade(events[EVENT.gap, event], 12)
        outing, seen_at[slot] = outing + lately[slot], visit
    for event in range(now.events):
        events[EVENT.place_steady, event] = pad.tally[TALLY.steady, trail[SLOT, last - event]]


@nested(inline=True)
def _describe_recurring_hour(events: Floats, event: int, local: int, now: Now) -> None:
    """When the visit's time of day next comes round, and whether on a day like the visit's."""
    hour, weekday = hour_of(local), weekday_of(local)
    tomorrow = hour < now.hour
    ahead, then = hour - now.hour + 24 * tomorrow, (now.weekday + tomorrow) % 7
    events[EVENT.hours_ahead, event] = ahead * now.hours
    events[EVENT.hours_behind, event] = (24 - ahead) * now.hours
    events[EVENT.ahead_weekday, event] = not now.weekdays or weekday == then
    events[EVENT.ahead_day_type, event] = not now.weekdays or (weekday > 4) == (then > 4)


@nested()
def describe_events(world: World, pad: Pad, now: Now) -> None:
    trail, events, pool, last = pad.trail, pad.events, pad.pool, now.visits - 1
    placed = now.here >= 0
    here_hour = hour_of(trail[LOCAL, last]) if placed else 0.0
    here_kind = world.kind[now.here, KIND] if placed else -1
    for event in range(now.events):
        visit = last - event
        origin = max(visit - 1, 0)
        moved = placed and visit > 0
        slot, origin_place = trail[SLOT, visit], trail[PLACE, origin]
        # With no time given, a visit is matched by the time of the check-in before it.
        cue = trail[LOCAL, visit if now.timed else origin]
        weekday, gap = weekday_of(cue), abs(trail[UTC, visit] - trail[UTC, origin]) / HOUR + BRIEF
        from_here = moved and origin_place == now.here
        events[EVENT.age, event] = age_of(pad, now, visit)
        events[EVENT.steps, event] = event
        events[EVENT.hours_apart, event] = hours_apart(now.hour, hour_of(cue)) * now.hours
        events[EVENT.same_weekday, event] = not now.weekdays or weekday == now.weekday
        events[EVENT.same_day_type, event] = not now.weekdays or (weekday > 4) == (now.weekday > 4)
        today = trail[LOCAL, visit] // DAY == now.local // DAY
        events[EVENT.same_day, event] = today and not now.someday
        events[EVENT.from_here, event] = from_here
        route = from_here and visit > 1 and trail[PLACE, visit - 2] == now.before
        events[EVENT.same_route, event] = route
        events[EVENT.same_origin_kind, event] = (
            moved and world.kind[origin_place, KIND] == here_kind
        )
        events[EVENT.origin_km, event] = (
            pool[POOL.here_km, trail[SLOT, origin]] if visit else FAR_KM
        )
        apart = hours_apart(here_hour, hour_of(trail[LOCAL, origin])) if moved else UNLIKE
        events[EVENT.origin_hours_apart, event] = apart * now.hours
        events[EVENT.gap, event] = gap
        apart = abs(log2(gap / now.gap)) if now.gap else 0.0
        events[EVENT.gaps_apart, event] = apart if visit else UNLIKE
        events[EVENT.here_km, event] = pool[POOL.here_km, slot]
        events[EVENT.then_here, event] = (
            event > 0 and trail[PLACE, min(visit + 1, last)] == now.here
        )
        events[EVENT.place_visits, event] = pool[POOL.visits, slot]
        events[EVENT.place_since, event] = pad.tally[TALLY.since, slot]
        _describe_recurring_hour(events, event, trail[LOCAL, visit], now)
        step = chord_squared(
            point_of(world.points, origin_place), point_of(world.points, trail[PLACE, visit])
        )
        events[EVENT.move_km, event], events[EVENT.new_place, event] = math.sqrt(step), 0
    _describe_recurrence(pad, now)
    for row in range(len(EVENT)):
        events[row, now.events] = 0
    events[EVENT.new_place, now.events] = 1
    events[EVENT.steps, now.events], events[EVENT.place_visits, now.events] = now.own, now.visits
    for event in range(now.events + 1):
        events[EVENT.gap_now, event] = now.gap
        events[EVENT.timed, event], events[EVENT.placed, event] = now.timed, placed
