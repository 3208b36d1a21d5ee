"""Each of the user's visits votes for its place, with a weight that a small network has learned."""

import math

from wherenext.arrays import Floats, Ints
from wherenext.compiled import nested
from wherenext.models.blend.columns import LINEAR, declare
from wherenext.models.blend.layers import run
from wherenext.models.blend.pad import COLUMN, POOL, SLOT, Now, Pad
from wherenext.models.blend.trail import EVENT
from wherenext.models.blend.world import World

GROUNDS = 16
"""The network's last units. Their mean over a place's voters tells the ranker why they voted."""
AT, UNITS = declare(
    vote=0.0005,
    vote_of_best=0.01,
    vote_strongest=0.001,
    **{f"ground{unit}": LINEAR for unit in range(GROUNDS)},
)
WEIGHT = len(EVENT)
"""The row of `events` that takes each one's share of the vote."""


@nested()
def cast_votes(pad: Pad, now: Now, network: Floats) -> None:
    count, weights = now.events + 1, pad.events[WEIGHT]
    run(network, pad.inputs[: len(EVENT)], weights[:0], count, pad.units, weights)
    highest, total = weights[0], 0.0
    for event in range(count):
        highest = max(highest, weights[event])
    for event in range(count):
        weights[event] = math.exp(weights[event] - highest)
        total += weights[event]
    for event in range(now.events):
        weights[event] /= total
        pad.pool[POOL.vote, pad.trail[SLOT, now.visits - 1 - event]] += weights[event]
    now.new_share = weights[now.events] / total


@nested()
def describe(world: World, pad: Pad, now: Now, chosen: Ints, out: Floats) -> None:
    best = 1e-9
    for slot in range(now.own):
        best = max(best, pad.pool[POOL.vote, slot])
    for column in range(len(chosen)):
        out[AT.vote, column] = pad.pool[POOL.vote, chosen[column]]
        out[AT.vote_of_best, column] = pad.pool[POOL.vote, chosen[column]] / best
    for event in range(now.events):
        column = pad.slots[COLUMN, pad.trail[SLOT, now.visits - 1 - event]]
        if column >= 0:
            strongest = max(out[AT.vote_strongest, column], pad.events[WEIGHT, event])
            out[AT.vote_strongest, column] = strongest
            share = pad.events[WEIGHT, event] / (pad.pool[POOL.vote, chosen[column]] + 1e-9)
            for unit in range(GROUNDS):
                out[AT.ground0 + unit, column] += share * pad.units[unit, event]
