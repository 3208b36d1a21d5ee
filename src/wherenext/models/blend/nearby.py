"""Candidates by gravity: the eligible places with the most mass for their distance."""

import math

import numpy as np

from wherenext.arrays import Ints
from wherenext.compiled import nested
from wherenext.data.distance import Point, chord_squared, point_of
from wherenext.history.rules import PUBLIC
from wherenext.models.blend.gravity import FAN, squared_gap
from wherenext.models.blend.pad import BUCKETS, TALLY, Now, Pad, position, propose
from wherenext.models.blend.world import World
from wherenext.models.eligibility import Filter

_ANYWHERE_KM = 1e5
_ROUNDING_KM = 0.002  # the tree is in single precision


@nested()
def propose_nearby(world: World, pad: Pad, now: Now, eligible: Filter) -> None:
    """Close by; popular in the region at this time of day; and close to the user's base."""
    now.exhausted = False
    here = position(now) if now.located else (0.0, 0.0, 0.0)
    away_from_home = now.own > 0 and chord_squared(here, point_of(world.points, now.home)) > 0.1
    for search in range(3 if away_from_home else 2):
        centre, plateau_km, which, count = here, 0.05, 0, max(150, now.least)
        if search == 1:
            plateau_km, which, count = 5.0, now.day_part, 90
        elif search == 2:
            centre, plateau_km, count = point_of(world.points, now.home), 0.5, 50
        if not now.exhausted:
            plateau_km = plateau_km if now.located else _ANYWHERE_KM
            _search(world, pad, now, eligible, centre, plateau_km**2, which, count)


@nested()
def _search(
    world: World,
    pad: Pad,
    now: Now,
    eligible: Filter,
    centre: Point,
    plateau: float,
    which: int,
    count: int,
) -> None:
    """Best first, through buckets of nodes.

    It stops only between buckets, so what it finds does not depend on the shape of the tree.
    """
    tree, heads, queue = world.tree, pad.heads, pad.queue
    nodes, peaks, visitors = len(tree.kinds), tree.peaks[which], tree.peaks[0]
    inner, reach = nodes - len(tree.order), (eligible.within_km + _ROUNDING_KM) ** 2
    for bucket in range(BUCKETS):
        heads[bucket] = -1
    size = _enqueue(heads, queue, 0, 0.0, 0)
    for bucket in range(BUCKETS):
        if count <= 0 or now.slots == pad.slots.shape[1]:
            return
        while heads[bucket] >= 0:
            node, heads[bucket] = queue[heads[bucket], 0], queue[heads[bucket], 1]
            if node >= inner:
                slot = propose(pad, now, eligible, tree.order[node - inner])
                count -= slot >= 0 and pad.tally[TALLY.eligible, slot] > 0
                continue
            first = FAN * node + 1
            for child in range(np.uint64(first), np.uint64(min(first + FAN, nodes))):
                wanted = tree.kinds[child] & now.kinds != 0
                if first >= inner and visitors[child] < eligible.min_visitors:
                    wanted &= eligible.access[tree.order[np.int64(child) - inner]] == PUBLIC
                if reach < math.inf:
                    wanted &= squared_gap(tree.boxes, child, eligible.centre) <= reach
                if wanted:
                    away = squared_gap(tree.boxes, child, centre) + np.float32(plateau)
                    size = _enqueue(heads, queue, size, away / peaks[child], child)
    now.exhausted = True


@nested(inline=True)
def _enqueue(heads: Ints, queue: Ints, size: int, key: float, node: int) -> int:
    """A bucket is the float's exponent and two more bits: about a fifth of its size wide."""
    bucket = min(max(int(np.float32(key).view(np.int32) >> 21) - 4 * (127 - 32), 0), BUCKETS - 1)
    queue[np.uint64(size), 0], queue[np.uint64(size), 1] = node, heads[bucket]
    heads[bucket] = size
    return size + 1
