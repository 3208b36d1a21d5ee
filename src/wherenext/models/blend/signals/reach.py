"""The distance to the place, as against the user's usual moves and all that lies closer."""

from wherenext.arrays import Floats, Ints
from wherenext.compiled import nested
from wherenext.models.blend.columns import bump, clear, declare, fade, log2
from wherenext.models.blend.pad import POOL, RINGS, Now, Pad
from wherenext.models.blend.trail import EVENT, MONTH
from wherenext.models.blend.world import World

AT, UNITS = declare(
    closer=3, closer_places=1, as_far=3, usual_move=0.02, usual_new_move=0.02, detour_km=0.1
)
CLOSER, _PLACES, _MOVES, _NEW_MOVES = range(4)


@nested(inline=True)
def ring_of(km: float) -> int:
    """Two rings to each doubling of the distance, from 1."""
    return min(1 + int(2 * log2(1 + km / 0.03)), RINGS - 2)


@nested()
def describe(world: World, pad: Pad, now: Now, chosen: Ints, out: Floats) -> None:
    """It leaves `pad.rings` filled, for the question's own signals."""
    rings, pool, events = pad.rings, pad.pool, pad.events
    clear(rings, RINGS)
    if not now.located:
        return
    for slot in range(now.slots):
        ring = ring_of(pool[POOL.here_km, slot])
        rings[CLOSER, ring] += pool[POOL.visitors, slot]
        rings[_PLACES, ring] += 1
    for ring in range(1, RINGS):
        rings[CLOSER, ring] += rings[CLOSER, ring - 1]
        rings[_PLACES, ring] += rings[_PLACES, ring - 1]
    moves = new_moves = 1.0
    for event in range(now.events):
        like = bump(events[EVENT.gaps_apart, event], 2.0) * fade(
            events[EVENT.age, event], 3 * MONTH
        )
        ring, new = ring_of(events[EVENT.move_km, event]), like * events[EVENT.first_visit, event]
        rings[_MOVES, ring] += like
        rings[_NEW_MOVES, ring] += new
        moves, new_moves = moves + like, new_moves + new
    for column in range(len(chosen)):
        km = pool[POOL.here_km, chosen[column]]
        ring = ring_of(km)
        out[AT.closer, column] = rings[CLOSER, ring - 1]
        out[AT.closer_places, column] = rings[_PLACES, ring - 1]
        out[AT.as_far, column] = rings[CLOSER, ring + 1] - rings[CLOSER, ring - 1]
        out[AT.usual_move, column] = _around(rings[_MOVES], ring) / moves
        out[AT.usual_new_move, column] = _around(rings[_NEW_MOVES], ring) / new_moves
        if now.here >= 0:
            detour = km + pool[POOL.home_km, chosen[column]] - pool[POOL.home_km, 0]
            out[AT.detour_km, column] = max(detour, 0)


@nested(inline=True)
def _around(sums: Floats, ring: int) -> float:
    return sums[ring] + 0.5 * (sums[ring - 1] + sums[ring + 1])  # type: ignore[no-any-return]
