"""Whether the user comes to the place at this hour, and on this kind of day."""

from wherenext.arrays import Floats, Ints
from wherenext.compiled import nested
from wherenext.models.blend.columns import bump, declare, fade
from wherenext.models.blend.pad import COLUMN, SLOT, Now, Pad
from wherenext.models.blend.trail import EVENT, MONTH
from wherenext.models.blend.world import World

AT, UNITS = declare(
    at_minute=0.02,
    at_hour=0.05,
    at_hours=0.05,
    at_day_type=0.03,
    at_weekday=0.05,
    at_lately=0.02,
    at_share=0.005,
    on_weekday=0.5,
    on_day_type=0.5,
    hour_miss=0.1,
    last_hour_miss=0.2,
)


@nested()
def describe(world: World, pad: Pad, now: Now, chosen: Ints, out: Floats) -> None:
    events, total = pad.events, 0.1
    for event in range(now.events - 1, -1, -1):
        apart, age = events[EVENT.hours_apart, event], events[EVENT.age, event]
        fresh, close = fade(age, MONTH), bump(apart, 2.0)
        usual = close * (0.1 + 0.9 * events[EVENT.same_day_type, event])
        total += usual * fresh
        column = pad.slots[COLUMN, pad.trail[SLOT, now.visits - 1 - event]]
        if column < 0:
            continue
        nearest = out[AT.hour_miss, column] if out[AT.at_hour, column] else apart
        out[AT.hour_miss, column], out[AT.last_hour_miss, column] = min(nearest, apart), apart
        out[AT.at_minute, column] += bump(apart, 0.33) * fresh
        out[AT.at_hour, column] += close
        out[AT.at_hours, column] += bump(apart, 6.0) * fresh
        out[AT.at_day_type, column] += usual * fresh
        out[AT.at_weekday, column] += bump(apart, 4.0) * events[EVENT.same_weekday, event]
        out[AT.at_lately, column] += usual * fade(age, 168)
        out[AT.on_weekday, column] += events[EVENT.same_weekday, event]
        out[AT.on_day_type, column] += events[EVENT.same_day_type, event]
    for column in range(len(chosen)):
        out[AT.at_share, column] = out[AT.at_day_type, column] / total
