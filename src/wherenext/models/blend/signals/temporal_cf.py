"""From the orientation model: users who share places and times of day vote in the slot asked."""

from wherenext.arrays import Floats, Ints
from wherenext.compiled import nested
from wherenext.models.blend.columns import declare
from wherenext.models.blend.pad import PLACE, Now, Pad
from wherenext.models.blend.world import SLOT_HOURS, World
from wherenext.models.parts import neighbours
from wherenext.models.parts.slots import slot_of

AT, UNITS = declare(in_slot=0.005, any_slot=0.01)


@nested()
def describe(world: World, pad: Pad, now: Now, chosen: Ints, out: Floats) -> None:
    if now.user < 0 or not now.hours:
        return
    index, near = world.indexes, pad.near
    own_rows, most = (200, 200) if now.someday else (20, 24)
    span = neighbours.latest(index.by_user, now.user, own_rows)
    rows = index.by_user.items[span.start : span.stop]
    count = neighbours.add_cell_overlaps(index, world.cell, now.user, rows, most, pad.masks, near)
    neighbours.to_cosines(near, count, min(world.cells[now.user], own_rows), world.cells)
    asked = slot_of(now.local, SLOT_HOURS, False)
    for column in range(len(chosen) if count else 0):
        place = pad.slots[PLACE, chosen[column]]
        in_slot = neighbours.vote_in_slot(index, world.cell, near.weight, place, asked, most)
        out[AT.in_slot, column] = in_slot
        out[AT.any_slot, column] = neighbours.vote(index, near.weight, place, most)
    neighbours.clear(near, count)
