"""What all candidates of one question share: the moment, and what sort of user is asking."""

import math

from wherenext.arrays import Floats
from wherenext.compiled import nested
from wherenext.data.units import HOUR
from wherenext.models.blend.columns import LINEAR, bump, declare, fade, log2
from wherenext.models.blend.pad import POOL, SLOT, UTC, Now, Pad
from wherenext.models.blend.signals.reach import CLOSER, ring_of
from wherenext.models.blend.trail import EVENT, MONTH, age_of
from wherenext.models.blend.world import CHECKINS, FIRSTS, KIND, World

AT, UNITS = declare(
    timed=LINEAR,
    placed=LINEAR,
    backwards=LINEAR,
    located=LINEAR,
    gap=0.01,
    last_gap=0.05,
    last_move_km=0.1,
    hour_cos=LINEAR,
    hour_sin=LINEAR,
    weekend=LINEAR,
    visits=1,
    distinct=0.2,
    pace=0.1,
    today=1,
    new_share=0.05,
    new_lately=0.2,
    new_after_gap=0.1,
    stays=0.02,
    usual_move_km=0.1,
    best_vote=0.05,
    here_visits=1,
    here_visitors=1,
    here_kind_returns=0.3,
    from_home_km=0.2,
    bond=0.05,
    likeness=0.02,
    block_visitors=3,
    district_visitors=10,
    hours_again=0.2,
    origins_again=0.2,
    usual_visitors=LINEAR,
    tenure=24,
)


@nested()
def describe(world: World, pad: Pad, now: Now, out: Floats) -> None:
    events, trail, last = pad.events, pad.trail, now.visits - 1
    for row in range(len(AT)):
        out[row] = 0
    out[AT.timed], out[AT.placed], out[AT.located] = now.timed, now.here >= 0, now.located
    out[AT.backwards] = now.backwards
    out[AT.gap], out[AT.weekend] = now.gap, now.weekdays and now.weekday > 4
    out[AT.hour_cos] = now.hours * math.cos(now.hour * math.pi / 12)
    out[AT.hour_sin] = now.hours * math.sin(now.hour * math.pi / 12)
    out[AT.visits], out[AT.distinct] = now.visits, now.own / (now.visits + 1)
    out[AT.new_share], out[AT.bond], out[AT.likeness] = now.new_share, now.bond, now.likeness
    alike = new = stays = moved = 0.0
    for event in range(now.events):
        age, first = events[EVENT.age, event], events[EVENT.first_visit, event]
        like = bump(events[EVENT.gaps_apart, event], 2.0) * fade(age, MONTH)
        stayed = event < last and trail[SLOT, last - event] == trail[SLOT, last - event - 1]
        alike, new, stays = alike + like, new + like * first, stays + like * stayed
        moved += like * math.sqrt(events[EVENT.move_km, event])
        out[AT.new_lately] += first * fade(event, 20) / 20
        out[AT.pace] += fade(age, 168)
        out[AT.hours_again] += events[EVENT.hour_again, event] / (now.events + 3)
        out[AT.origins_again] += events[EVENT.origin_again, event] / (now.events + 3)
        out[AT.today] += events[EVENT.same_day, event]
    out[AT.new_after_gap], out[AT.stays] = (new + 0.5) / (alike + 1), stays / (alike + 1)
    out[AT.usual_move_km] = (moved / (alike + 0.1)) ** 2
    for slot in range(now.own):
        out[AT.best_vote] = max(out[AT.best_vote], pad.pool[POOL.vote, slot])
        out[AT.usual_visitors] += log2(1 + pad.pool[POOL.visitors, slot]) / now.own
    out[AT.block_visitors] = pad.rings[CLOSER, ring_of(0.2)]
    out[AT.district_visitors] = pad.rings[CLOSER, ring_of(2.0)]
    out[AT.tenure] = age_of(pad, now, 0) if now.visits else 0.0
    if now.here >= 0:
        out[AT.last_gap] = abs(trail[UTC, last] - trail[UTC, max(last - 1, 0)]) / HOUR
        out[AT.here_visits], out[AT.from_home_km] = (
            pad.pool[POOL.visits, 0],
            pad.pool[POOL.home_km, 0],
        )
        out[AT.last_move_km] = events[EVENT.move_km, 0]
        out[AT.here_visitors] = world.indexes.firsts_by_place.size[now.here]
        counts = world.kind_counts[world.kind[now.here, KIND]]
        out[AT.here_kind_returns] = (counts[CHECKINS] - counts[FIRSTS] + 1) / (counts[FIRSTS] + 1)
