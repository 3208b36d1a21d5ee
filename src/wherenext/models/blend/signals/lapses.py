"""Whether a habit holds: how steady it is, and how many like occasions have passed without it."""

from wherenext.arrays import Floats, Ints
from wherenext.compiled import nested
from wherenext.models.blend.columns import bump, declare
from wherenext.models.blend.pad import COLUMN, SLOT, TALLY, Now, Pad
from wherenext.models.blend.signals.votes import WEIGHT
from wherenext.models.blend.trail import EVENT
from wherenext.models.blend.world import World

AT, UNITS = declare(
    passed_at_hour=0.3,
    passed_from_here=0.5,
    passed_votes=0.05,
    kept_votes=0.01,
    steady=0.2,
    same_origins=0.5,
    soon=0.02,
    later_today=0.02,
)


@nested()
def describe(world: World, pad: Pad, now: Now, chosen: Ints, out: Floats) -> None:
    events, seen, votes_for = pad.events, pad.hidden[0], pad.hidden[1]
    for column in range(len(chosen)):
        seen[column] = votes_for[column] = 0
    at_hour = from_here = votes = 0.0
    for event in range(now.events):
        slot = pad.trail[SLOT, now.visits - 1 - event]
        column = pad.slots[COLUMN, slot]
        if column >= 0:
            if not seen[column]:
                seen[column], out[AT.steady, column] = 1, pad.tally[TALLY.steady, slot]
                out[AT.passed_at_hour, column] = at_hour
                out[AT.passed_from_here, column] = from_here
                out[AT.passed_votes, column] = votes
            votes_for[column] += events[WEIGHT, event]
            out[AT.kept_votes, column] = votes_for[column] / (votes + events[WEIGHT, event] + 0.02)
            out[AT.same_origins, column] += events[EVENT.origin_again, event]
            weight = (0.1 + events[EVENT.ahead_day_type, event]) / (
                1 + events[EVENT.age, event] / 360
            )
            out[AT.soon, column] += weight * bump(events[EVENT.hours_ahead, event] - 1.5, 2.0)
            out[AT.later_today, column] += weight * bump(events[EVENT.hours_ahead, event] - 8, 6.0)
        at_hour += bump(events[EVENT.hours_apart, event], 2.0) * events[EVENT.same_day_type, event]
        from_here += events[EVENT.from_here, event]
        votes += events[WEIGHT, event]
