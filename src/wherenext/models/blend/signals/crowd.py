"""Where other people went around their visits to this place, and to the user's other places."""

import math

from wherenext.arrays import Floats, Ints
from wherenext.compiled import nested
from wherenext.data.units import HOUR
from wherenext.models.blend.columns import BRIEF, bump, declare, fade, log2
from wherenext.models.blend.pad import PLACE, POOL, TALLY, Now, Pad, propose
from wherenext.models.blend.world import World
from wherenext.models.eligibility import Filter

AT, UNITS = declare(
    moved=0.1, moved_share=0.005, moved_gap=0.05, moved_back=0.3, covisit=0.2, outing=0.02
)
_ROWS_HERE, _STEPS = 150, 3
_OUTING = 6 * HOUR


@nested()
def follow_moves(world: World, pad: Pad, now: Now, eligible: Filter) -> None:
    if now.here < 0:
        return
    index = world.indexes
    end = index.by_place.start[now.here] + index.by_place.size[now.here]
    for at in range(end - min(index.by_place.size[now.here], _ROWS_HERE), end):
        visit = index.by_place.items[at]
        if index.user[visit] == now.user:
            continue
        # A regular's many visits say little more than a few would.
        weight = 1.0 if index.first[visit] else 0.4
        for ahead in range(2):
            row = visit
            for step in range(_STEPS):
                row = index.following[row] if ahead else index.previous[row]
                if not 0 <= row < now.shown:
                    break
                apart = abs(index.utc[row] - index.utc[visit]) / HOUR + BRIEF
                if step and apart > 72:
                    break
                slot = propose(pad, now, eligible, index.place[row])
                if slot < 0:
                    continue
                pad.pool[POOL.covisit, slot] += weight / (1 + apart / 12)
                if step == 0 and ahead:
                    pad.pool[POOL.moved, slot] += weight
                    like = bump(log2(apart / now.gap), 2.5) if now.gap else fade(apart, 6)
                    pad.tally[TALLY.moved_gap, slot] += weight * like
                elif step == 0:
                    pad.tally[TALLY.moved_back, slot] += weight


@nested()
def follow_outings(world: World, pad: Pad, now: Now, eligible: Filter) -> None:
    """Places that others went to on one outing with one of the user's latest places."""
    index, lists = world.indexes, world.indexes.firsts_by_place
    anchors, most = (80, 60) if now.someday else (8, 30)
    for anchor in range(now.here >= 0, min(now.own, anchors)):
        place = pad.slots[PLACE, anchor]
        count, end = min(lists.size[place], most), lists.start[place] + lists.size[place]
        weight = 1 / math.sqrt(count + 1)
        if not now.someday:
            weight *= 0.3 + 3 * fade(pad.tally[TALLY.since, anchor], 12)
        for at in range(end - count, end):
            visit = lists.items[at]
            if index.user[visit] == now.user:
                continue
            for row in (index.previous[visit], index.following[visit]):
                if 0 <= row < now.shown and abs(index.utc[row] - index.utc[visit]) < _OUTING:
                    slot = propose(pad, now, eligible, index.place[row])
                    if slot >= 0:
                        pad.pool[POOL.outing, slot] += weight


@nested()
def describe(world: World, pad: Pad, now: Now, chosen: Ints, out: Floats) -> None:
    rows = min(world.indexes.by_place.size[now.here], _ROWS_HERE) if now.here >= 0 else 0
    for column in range(len(chosen)):
        slot = chosen[column]
        out[AT.moved, column] = pad.pool[POOL.moved, slot]
        out[AT.moved_share, column] = pad.pool[POOL.moved, slot] / (rows + 2)
        out[AT.moved_gap, column] = pad.tally[TALLY.moved_gap, slot]
        out[AT.moved_back, column] = pad.tally[TALLY.moved_back, slot]
        out[AT.covisit, column] = pad.pool[POOL.covisit, slot]
        out[AT.outing, column] = pad.pool[POOL.outing, slot]
