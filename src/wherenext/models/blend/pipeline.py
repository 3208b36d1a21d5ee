"""The two steps that training and serving share: gather a pool, then describe some of it."""

import math
from collections import namedtuple
from typing import Any

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.compiled import compiled, settled
from wherenext.models.blend.columns import LINEAR, clear, declare, squash
from wherenext.models.blend.layers import run
from wherenext.models.blend.nearby import propose_nearby
from wherenext.models.blend.pad import COLUMN, POOL, POOL_UNITS, TALLY, Pad, wipe
from wherenext.models.blend.signals import (
    arrivals,
    category,
    company,
    crowd,
    habit,
    hour,
    lapses,
    moves,
    orientation,
    place,
    question,
    reach,
    space,
    sts,
    taste,
    temporal_cf,
    votes,
)
from wherenext.models.blend.trail import EVENT_UNITS, describe_events, load_trail, open_own
from wherenext.models.blend.world import World
from wherenext.models.eligibility import Filter
from wherenext.models.query import Visits

GROUPS = {
    "votes": votes,
    "habit": habit,
    "hour": hour,
    "moves": moves,
    "crowd": crowd,
    "taste": taste,
    "company": company,
    "space": space,
    "place": place,
    "category": category,
    "arrivals": arrivals,
    "reach": reach,
    "lapses": lapses,
    "sts": sts,
    "orientation": orientation,
    "temporal_cf": temporal_cf,
}
# After the groups come the first cut's score, and a flag for each of the two outcomes that
# follow the candidates: an eligible place that is not in the pool, and any other place.
_LAST, _LAST_UNITS = declare(first_cut=LINEAR, missed=LINEAR, unknown=LINEAR)
OUTCOMES = 2
NAMES = [f"{group}.{name}" for group, part in GROUPS.items() for name in part.AT._fields]
NAMES += _LAST._fields
UNITS = np.concatenate([*(group.UNITS for group in GROUPS.values()), _LAST_UNITS])
FIRST_CUT, MISSED, UNKNOWN = (NAMES.index(name) for name in _LAST._fields)
_EDGES = np.cumsum([0, *(len(group.UNITS) for group in GROUPS.values())])
ROWS = {group: slice(*_EDGES[at : at + 2].tolist()) for at, group in enumerate(GROUPS)}
_FIRST: Any = namedtuple("_FIRST", GROUPS)(*_EDGES[:-1].tolist())
SHARED = len(question.UNITS)


@settled
@compiled(allocates=False)
def gather(
    world: World, pad: Pad, eligible: Filter, recent: Visits, voting: Floats, cutting: Floats
) -> None:
    """Fill the pool for the question in `pad.now`, and give each eligible place a rough score.

    With an empty `cutting`, it stops when the user's own visits are described.
    """
    now = pad.now[0]
    wipe(pad, now)
    load_trail(world, pad, now, recent)
    open_own(world, pad, now, eligible)
    describe_events(world, pad, now)
    squash(pad.events, EVENT_UNITS, now.events + 1, pad.inputs)
    if not len(cutting):
        return
    votes.cast_votes(pad, now, voting)
    propose_nearby(world, pad, now, eligible)
    crowd.follow_moves(world, pad, now, eligible)
    taste.find_neighbours(world, pad, now)
    company.find_company(world, pad, now)
    company.follow_company(world, pad, now, eligible)
    taste.follow_neighbours(world, pad, now, eligible)
    crowd.follow_outings(world, pad, now, eligible)
    space.set_anchors(world, pad, now)
    space.measure_pool(world, pad, now)
    place.measure_pool(world, pad, now)
    category.measure_pool(world, pad, now)
    for slot in range(now.slots):
        pad.pool[POOL.gap, slot], pad.pool[POOL.placed, slot] = now.gap, now.here >= 0
        pad.pool[POOL.new_share, slot] = now.new_share
    squash(pad.pool, POOL_UNITS, now.slots, pad.inputs)
    cut = pad.tally[TALLY.cut]
    run(cutting, pad.inputs[: len(POOL)], cut[:0], now.slots, pad.hidden, cut)
    for slot in range(now.slots):
        if not pad.tally[TALLY.eligible, slot]:
            pad.tally[TALLY.cut, slot] = -math.inf


@settled
@compiled(allocates=False)
def describe(world: World, pad: Pad, chosen: Ints, out: Floats, shared: Floats) -> None:
    """Squashed signals: a column for each chosen slot and outcome, and those that all share."""
    now, count = pad.now[0], len(chosen)
    for slot in range(now.own):
        pad.slots[COLUMN, slot] = -1
    clear(out, count + OUTCOMES)
    for column in range(count):
        pad.slots[COLUMN, chosen[column]] = column
        out[FIRST_CUT, column] = pad.tally[TALLY.cut, chosen[column]]
    out[MISSED, count] = out[UNKNOWN, count + 1] = 1
    votes.describe(world, pad, now, chosen, out[_FIRST.votes :])
    habit.describe(world, pad, now, chosen, out[_FIRST.habit :])
    hour.describe(world, pad, now, chosen, out[_FIRST.hour :])
    moves.describe(world, pad, now, chosen, out[_FIRST.moves :])
    crowd.describe(world, pad, now, chosen, out[_FIRST.crowd :])
    taste.describe(world, pad, now, chosen, out[_FIRST.taste :])
    company.describe(world, pad, now, chosen, out[_FIRST.company :])
    space.describe(world, pad, now, chosen, out[_FIRST.space :])
    place.describe(world, pad, now, chosen, out[_FIRST.place :])
    category.describe(world, pad, now, chosen, out[_FIRST.category :])
    arrivals.describe(world, pad, now, chosen, out[_FIRST.arrivals :])
    reach.describe(world, pad, now, chosen, out[_FIRST.reach :])
    lapses.describe(world, pad, now, chosen, out[_FIRST.lapses :])
    sts.describe(world, pad, now, chosen, out[_FIRST.sts :])
    orientation.describe(world, pad, now, chosen, out[_FIRST.orientation :])
    temporal_cf.describe(world, pad, now, chosen, out[_FIRST.temporal_cf :])
    squash(out, UNITS, count + OUTCOMES, out)
    question.describe(world, pad, now, pad.hidden[0])
    for row in range(SHARED):
        shared[row, 0] = pad.hidden[0, row]
    squash(shared, question.UNITS, 1, shared)
