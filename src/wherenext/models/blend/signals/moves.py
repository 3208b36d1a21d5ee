"""Where the user went on from here before, and after a wait like this one."""

from wherenext.arrays import Floats, Ints
from wherenext.compiled import nested
from wherenext.data.units import HOUR
from wherenext.models.blend.columns import LINEAR, bump, declare, fade
from wherenext.models.blend.pad import COLUMN, PLACE, SLOT, UTC, Now, Pad
from wherenext.models.blend.trail import EVENT, MONTH
from wherenext.models.blend.world import World

AT, UNITS = declare(
    is_here=LINEAR,
    is_before=LINEAR,
    from_here=0.05,
    from_here_share=0.02,
    from_here_gap=0.02,
    last_from_here=LINEAR,
    same_route=0.5,
    back=0.05,
    from_near=0.02,
    after_gap=0.02,
    after_here=0.05,
    after_before=0.05,
    before_here=0.05,
)
_OUTING = 4.0  # hours


@nested()
def describe(world: World, pad: Pad, now: Now, chosen: Ints, out: Floats) -> None:
    if now.here < 0:
        return
    events, trail, departures = pad.events, pad.trail, 0.0
    for event in range(now.events):
        column = pad.slots[COLUMN, trail[SLOT, now.visits - 1 - event]]
        fresh, from_here = fade(events[EVENT.age, event], MONTH), events[EVENT.from_here, event]
        if column >= 0:
            like = bump(events[EVENT.gaps_apart, event], 2.0) * fresh
            out[AT.from_here, column] += from_here * fresh
            out[AT.from_here_gap, column] += from_here * bump(events[EVENT.gaps_apart, event], 1.0)
            out[AT.last_from_here, column] += from_here * (departures == 0)
            out[AT.same_route, column] += events[EVENT.same_route, event]
            out[AT.back, column] += events[EVENT.then_here, event] * fresh
            out[AT.from_near, column] += bump(events[EVENT.origin_km, event], 1.0) * like
            out[AT.after_gap, column] += like * bump(events[EVENT.hours_apart, event], 4.0)
        departures += from_here * fresh
    for column in range(len(chosen)):
        place = pad.slots[PLACE, chosen[column]]
        out[AT.is_here, column], out[AT.is_before, column] = place == now.here, place == now.before
        out[AT.from_here_share, column] = out[AT.from_here, column] / (departures + 0.3)
    _add_outings(pad, now, now.here, 1, out[AT.after_here])
    _add_outings(pad, now, now.before, 1, out[AT.after_before])
    _add_outings(pad, now, now.here, -1, out[AT.before_here])


@nested()
def _add_outings(pad: Pad, now: Now, anchor: int, direction: int, sums: Floats) -> None:
    """Visits that soon followed, or soon preceded, one to the anchor, whatever came between."""
    trail, marked, mark = pad.trail, False, 0
    for step in range(now.events):
        event = now.events - 1 - step if direction > 0 else step
        visit = now.visits - 1 - event
        column = pad.slots[COLUMN, trail[SLOT, visit]]
        if marked and column >= 0:
            apart = abs(trail[UTC, visit] - mark) / HOUR
            sums[column] += bump(apart, _OUTING) * fade(pad.events[EVENT.age, event], MONTH)
        if trail[PLACE, visit] == anchor and event > 1:
            marked, mark = True, trail[UTC, visit]
