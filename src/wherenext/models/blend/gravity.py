"""A tree over the catalogue that finds the places with the most visitors for their distance."""

from typing import NamedTuple

import numpy as np

from wherenext.arrays import Array, Floats, Ints, grown
from wherenext.compiled import compiled, nested
from wherenext.data.distance import Point
from wherenext.history.places import Places
from wherenext.models.blend.columns import ZERO

FAN = 8
DAY_PARTS = 6
MASSES = 1 + DAY_PARTS
"""A place's mass is its visitors, or its check-ins in one part of the day if they are fewer."""
FLOOR = 0.5  # added to each mass, so that a public place with no visitor yet can be found
_ROOM = 512
_TIERS = (2, 8, 32, 128, 512)


class Tree(NamedTuple):
    """Node `k` has the children `FAN * k + 1` onwards. The last `len(order)` nodes are places."""

    order: Ints
    """The places, by tier of visitors and along a Z curve; then later ones; then room for more."""
    leaf: Ints
    """Each place's node."""
    boxes: Floats
    """Each node's lowest and highest coordinates."""
    kinds: Array
    """Bit `c % 64` is set if a place of category `c` is under the node; 0 if nothing is."""
    peaks: Floats
    """Each node's highest masses."""


def build_tree(places: Places, visitors: Ints) -> Tree:
    """With no mass yet: `raise_peaks` adds it. `visitors` only shape it, to make searches short."""
    inner, level, leaves = 0, 1, len(places) + _ROOM
    while level < leaves:
        inner, level = inner + level, level * FAN
    tree = Tree(
        np.zeros(leaves, np.int32),
        np.zeros(0, np.int32),
        np.tile(np.repeat(np.array([np.inf, -np.inf], np.float32), 3), (inner + leaves, 1)),
        np.zeros(inner + leaves, np.uint64),
        np.full((MASSES, inner + leaves), FLOOR, np.float32),
    )
    tier = np.searchsorted(_TIERS, visitors, side="right").astype(np.uint64)
    order = np.argsort(tier << np.uint64(60) | _z_curve(places.lat, places.lon) >> np.uint64(4))
    return _planted(tree, places, order)


def with_new_places(tree: Tree, places: Places) -> Tree | None:
    """None if there is no room for them."""
    if len(places) > len(tree.order):
        return None
    new = np.arange(len(tree.leaf), len(places))
    return _planted(tree, places, new) if len(new) else tree


def _planted(tree: Tree, places: Places, new: Ints) -> Tree:
    held = len(tree.leaf)
    tree = tree._replace(leaf=grown(tree.leaf, held + len(new)))
    tree.order[held : held + len(new)] = new
    tree.leaf[new] = len(tree.kinds) - len(tree.order) + held + np.arange(len(new))
    _widen(tree, tree.leaf[new], places.points[new], category_bits(places.category[new]))
    return tree


@compiled(allocates=False)
def _widen(tree: Tree, leaves: Ints, points: Floats, bits: Array) -> None:
    for at in range(len(leaves)):
        node = int(leaves[at])
        while node >= 0:
            tree.kinds[node] |= bits[at]
            for axis in range(3):
                tree.boxes[node, axis] = min(tree.boxes[node, axis], points[at, axis])
                tree.boxes[node, axis + 3] = max(tree.boxes[node, axis + 3], points[at, axis])
            node = (node - 1) // FAN


def category_bits(categories: Ints) -> Array:
    return np.uint64(1) << (categories % 64).astype(np.uint64)


@nested(inline=True)
def _mass_of(place: int, which: int, visitors: Ints, hourly: Ints) -> float:
    mass = int(visitors[place])
    if which:
        hour, count = (which - 1) * (24 // DAY_PARTS), 0
        for step in range(24 // DAY_PARTS):
            count += hourly[place, hour + step]
        mass = min(mass, count)
    return mass + FLOOR


@nested()
def raise_peaks(tree: Tree, place: int, visitors: Ints, hourly: Ints) -> None:
    for which in range(MASSES):
        mass, node = _mass_of(place, which, visitors, hourly), int(tree.leaf[place])
        while node >= 0 and tree.peaks[which, node] < mass:
            tree.peaks[which, node] = mass
            node = (node - 1) // FAN


@nested(inline=True)
def squared_gap(boxes: Floats, node: int, point: Point) -> float:
    """From a point to the nearest that a place under the node can be."""
    total, box = ZERO, boxes[np.uint64(node)]
    for axis in range(3):
        at = np.float32(point[axis])
        below, above = box[axis] - at, at - box[axis + 3]
        gap = below + abs(below) + above + abs(above)  # no branch to guess wrongly
        total += gap * gap
    return total * np.float32(0.25)  # type: ignore[return-value]


def _z_curve(lat: Floats, lon: Floats) -> Array:
    def spread(degrees: Floats) -> Array:
        bits = ((degrees + 180) * (2**31 / 360)).astype(np.uint64)
        for shift, mask in (
            (16, 0x0000FFFF0000FFFF),
            (8, 0x00FF00FF00FF00FF),
            (4, 0x0F0F0F0F0F0F0F0F),
            (2, 0x3333333333333333),
            (1, 0x5555555555555555),
        ):
            bits = (bits | bits << np.uint64(shift)) & np.uint64(mask)
        return bits

    return np.asarray(spread(lat) << np.uint64(1) | spread(lon))
