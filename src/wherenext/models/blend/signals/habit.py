"""How often and how lately the user has been to the place."""

from wherenext.arrays import Floats, Ints
from wherenext.compiled import nested
from wherenext.data.units import DAY
from wherenext.models.blend.columns import LINEAR, bump, declare, fade
from wherenext.models.blend.pad import COLUMN, LOCAL, POOL, SLOT, Now, Pad
from wherenext.models.blend.trail import EVENT, age_of
from wherenext.models.blend.world import World

AT, UNITS = declare(
    visited=LINEAR,
    visits=1,
    share=0.003,
    fade_day=0.02,
    fade_week=0.05,
    fade_month=0.1,
    fade_steps=0.02,
    since=0.1,
    since_second=2,
    since_first=10,
    steps=1,
    places_since=1,
    overdue=0.2,
    today=1,
    repeats_in_day=0.05,
    day_ago=0.05,
    week_ago=0.05,
    due=0.05,
    due_share=0.05,
    due_anywhere=0.01,
)


_DEPTHS = 6


@nested()
def _count_depths(pad: Pad, now: Now, depths: Floats) -> None:
    """How often, after a wait like this one, the user went back to the place they had left last,
    or last but one, and so on."""
    stack = pad.heads
    for depth in range(_DEPTHS):
        stack[depth], depths[depth] = -1, 0
    for event in range(now.events - 1, -1, -1):
        moving = slot = pad.trail[SLOT, now.visits - 1 - event]
        for depth in range(_DEPTHS - 1):
            stack[depth], moving = moving, stack[depth]
            if moving == slot:
                depths[depth] += bump(pad.events[EVENT.gaps_apart, event], 2.0)
                break


@nested()
def describe(world: World, pad: Pad, now: Now, chosen: Ints, out: Floats) -> None:
    day_seen, depths = pad.hidden[0], pad.hidden[1]
    _count_depths(pad, now, depths)
    for steps in range(now.visits):
        visit = now.visits - 1 - steps
        slot = pad.trail[SLOT, visit]
        column = pad.slots[COLUMN, slot]
        if column < 0:
            continue
        age, day = age_of(pad, now, visit), pad.trail[LOCAL, visit] // DAY
        if out[AT.visits, column] == 0:
            out[AT.visited, column], out[AT.since, column] = 1, age
            out[AT.steps, column], out[AT.places_since, column] = steps, slot
        else:
            out[AT.repeats_in_day, column] += (day == day_seen[column]) / pad.pool[
                POOL.visits, slot
            ]
        if out[AT.visits, column] <= 1:
            out[AT.since_second, column] = age
        day_seen[column] = day
        out[AT.visits, column] += 1
        out[AT.since_first, column] = age
        out[AT.fade_day, column] += fade(age, 24)
        out[AT.fade_week, column] += fade(age, 168)
        out[AT.fade_steps, column] += fade(steps, 20)
        if steps < now.events:
            out[AT.due, column] += bump(pad.events[EVENT.intervals_apart, steps], 0.67)
        if age < 400 and not now.someday:
            out[AT.today, column] += day == now.local // DAY
            out[AT.day_ago, column] += bump(age - 24, 2.0)
            out[AT.week_ago, column] += bump(age - 168, 3.0) + 0.5 * bump(age - 336, 3.0)
    for column in range(len(chosen)):
        visits, since = out[AT.visits, column], out[AT.since, column]
        if visits:
            out[AT.share, column] = visits / now.visits
            out[AT.fade_month, column] = pad.pool[POOL.fade, chosen[column]]
            out[AT.due_share, column] = out[AT.due, column] / (visits + 1)
            out[AT.due_anywhere, column] = depths[min(chosen[column], _DEPTHS - 1)] / (
                now.events + 1
            )
            usual = abs(out[AT.since_first, column] - since) / max(visits - 1, 1)
            out[AT.overdue, column] = since / (usual + 1) if visits > 1 else 0.0
