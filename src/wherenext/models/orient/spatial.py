"""The category-transition model: from a place to its kinds, to the next kinds, to their places."""

import numpy as np

from wherenext.arrays import Floats
from wherenext.compiled import compiled
from wherenext.models.orient.carrying import (
    Surroundings,
    carried_sum,
    positions,
    share_out,
    to_kinds,
    to_places,
)
from wherenext.models.orient.moves import LANES, Steps
from wherenext.models.orient.transitions import Transitions
from wherenext.models.parts.transitions import own_share


def next_places(
    everyone: Transitions, steps: Steps, origin: int, familiar_share: float, beta: float
) -> Floats:
    """The chance of each place after `origin`, with the familiar lane weighing `familiar_share`.

    `steps` are the user's own moves.
    """
    venues = everyone.venues.surroundings
    own, shared = np.zeros((2, *everyone.leaving.shape))
    unplaced = _set_worths(
        venues, everyone.leaving, steps, origin, familiar_share, beta, own, shared
    )
    reached = everyone.reached(shared)
    _add_reached(venues, steps, own, reached)
    if unplaced:
        arrivals = everyone.moves.arrivals
        reached += unplaced / max(arrivals.sum(), 1.0) * to_kinds(venues, arrivals)
    return to_places(venues, reached)


@compiled
def _set_worths(
    venues: Surroundings,
    all_leaving: Floats,
    steps: Steps,
    origin: int,
    familiar_share: float,
    beta: float,
    own: Floats,
    shared: Floats,
) -> float:
    """What one of the user's `steps`, or anyone's, is worth by its lane and the kind it leaves.

    Returns the share of the kinds around the origin that no one has left.
    """
    own_leaving, unplaced = np.zeros(all_leaving.shape), 0.0
    for step in range(len(steps.origin)):
        share_out(venues, steps.origin[step], 1.0, own_leaving[steps.lane[step]])
    for at in positions(venues.carried, origin):
        kind = venues.carried.items[at]
        for lane in range(LANES):
            mass = venues.per_venue[origin] * (familiar_share if lane else 1 - familiar_share)
            personal = mass * own_share(beta, own_leaving[lane, kind])
            if personal:
                own[lane, kind] += personal / own_leaving[lane, kind]
            # Where this lane's row is empty, the pooled row is the other lane's.
            used = lane if all_leaving[lane, kind] else 1 - lane
            if all_leaving[used, kind]:
                shared[used, kind] += (mass - personal) / all_leaving[used, kind]
            else:
                unplaced += mass
    return unplaced


@compiled(allocates=False)
def _add_reached(venues: Surroundings, steps: Steps, worths: Floats, reached: Floats) -> None:
    for step in range(len(steps.origin)):
        origin = steps.origin[step]
        worth = carried_sum(venues, origin, worths[steps.lane[step]]) * venues.per_venue[origin]
        share_out(venues, steps.target[step], worth, reached)
