"""Values passed between places and the kinds that they carry."""

from typing import NamedTuple

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.compiled import compiled
from wherenext.history.lists import Lists

_FEW = 4  # places for each kind, from which kinds count as few


class Surroundings(NamedTuple):
    """The matrix A of places by kinds. A kind is a category, or one place that has none."""

    around: Lists
    """Each place's venues, itself included, in no set order. The relation is symmetric."""
    carried: Lists
    """The kinds of those venues. Unlike `around`, it never changes in place."""
    kind: Ints
    per_venue: Floats
    """One over each row's sum, or 0."""
    per_carrier: Floats
    """One over each column's sum, or 0."""


@compiled(inline=True, allocates=False)
def positions(lists: Lists, place: int) -> range:
    start = np.uint64(lists.start[place])  # unsigned indices need no test for wrapping
    return range(start, start + np.uint64(lists.size[place]))


@compiled(inline=True, allocates=False)
def share_out(venues: Surroundings, place: int, value: float, of_kinds: Floats) -> None:
    """Share a place's value among the kinds that it carries."""
    share = value * venues.per_venue[place]
    for at in positions(venues.carried, place):
        of_kinds[np.uint32(venues.carried.items[at])] += share


@compiled(inline=True, allocates=False)
def carried_sum(venues: Surroundings, place: int, of_kinds: Floats) -> float:
    total = 0.0
    for at in positions(venues.carried, place):
        total += of_kinds[np.uint32(venues.carried.items[at])]
    return total


@compiled
def to_kinds(venues: Surroundings, of_places: Floats) -> Floats:
    """P^T x: each place shares its value among the kinds around it."""
    of_kinds = np.zeros(len(venues.per_carrier))
    for place in range(len(of_places)):
        if of_places[place]:
            share_out(venues, place, of_places[place], of_kinds)
    return of_kinds


def to_places(venues: Surroundings, of_kinds: Floats) -> Floats:
    """Q y: each kind shares its value among the places that carry it."""
    of_places = np.zeros(len(venues.kind))
    add = _add_from_few_kinds if _FEW * len(of_kinds) <= len(of_places) else _add_from_few_venues
    add(venues, of_kinds * venues.per_carrier, of_places)
    return of_places


@compiled(allocates=False)
def _add_from_few_kinds(venues: Surroundings, shares: Floats, of_places: Floats) -> None:
    """Nearly every place gets something, so all lists are read, in order."""
    for place in range(len(of_places)):
        of_places[place] += carried_sum(venues, place, shares)


@compiled(allocates=False)
def _add_from_few_venues(venues: Surroundings, shares: Floats, of_places: Floats) -> None:
    for venue in range(len(of_places)):
        share = shares[np.uint32(venues.kind[venue])]
        if share:
            for at in positions(venues.around, venue):
                of_places[np.uint32(venues.around.items[at])] += share
