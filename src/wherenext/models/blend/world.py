"""All that signals read: the history's indexes, and counts that advance one check-in at a time."""

from typing import Any, NamedTuple

import numpy as np

from wherenext.arrays import Floats, Ints, grown
from wherenext.compiled import bundle, compiled, nested, settled
from wherenext.data.units import HOUR
from wherenext.history.history import Change, History
from wherenext.history.index import Index
from wherenext.history.times import weekday_of
from wherenext.models.blend.gravity import Tree, build_tree, raise_peaks, with_new_places
from wherenext.models.blend.ledger import ENTRY, OF_NEWCOMERS, enter, with_room
from wherenext.models.parts.slots import mark_cells
from wherenext.models.parts.transitions import count_move
from wherenext.models.sts.log_distance import default_kernel

KINDS = 400
"""The commonest categories are kinds of their own. Kind 0 is any other, or none."""
KIND, FAMILY = 0, 1
# Columns of `kind_counts`, after the hours of weekdays and then of weekends.
CHECKINS, FIRSTS = 48, 49
EVERY_KIND = KINDS
QUICK = 3 * HOUR
SLOT_HOURS = 2


@bundle
class World(NamedTuple):
    indexes: Index
    points: Floats
    kind: Ints
    """Each place's kind, and its family: the kind of its category's top ancestor."""
    friend_start: Ints
    friends: Ints
    hourly: Ints
    cell: Ints
    """Each row's mark, and each user's number of cells, as `mark_cells` gives them."""
    cells: Ints
    kernel: Floats
    kind_counts: Ints
    kind_moves: Floats
    """From one kind to another: all moves, and those within `QUICK`."""
    tree: Tree
    arrivals: Floats
    """The ledger of `by_place`."""
    newcomers: Floats
    """The ledger of `firsts_by_place`."""


def choose_kinds(history: History) -> Ints:
    """The kind of each category."""
    category = history.places.category
    top = history.categories.at_level(1)[category]
    weights = np.tile(history.checkins, 2)
    counts = np.bincount(np.append(category, top) + 1, weights, len(history.categories) + 1)[1:]
    commonest = np.argsort(-counts, kind="stable")[: min(KINDS - 1, np.count_nonzero(counts))]
    kinds = np.zeros(len(counts), np.int16)
    kinds[commonest] = np.arange(1, len(commonest) + 1)
    return kinds


def empty_world(history: History, kinds: Ints) -> World:
    """The world before the first check-in, for `advance` to fill in. The rows are in time order."""
    index = history.index
    hidden = Index(*index[:8], *(lists.emptied() for lists in index[8:]))
    world = _uncounted(history, kinds)
    return world._replace(indexes=hidden, cells=np.zeros_like(world.cells))


def whole_world(history: History, kinds: Ints) -> World:
    world = _uncounted(history, kinds)
    count_rows(world, np.arange(history.n_rows, dtype=np.int32), 1)
    lift(world, np.arange(history.n_places, dtype=np.int32))
    return world


def refreshed(world: World, history: History, kinds: Ints, change: Change) -> World:
    """The same counts, over a history that has new rows."""
    known, places, index, before = len(world.kind), history.places, history.index, world.indexes
    kind = grown(world.kind, len(places))
    if len(places) > known:
        kind[known:] = _kinds_of(history, kinds, places.category[known:])
    hourly = grown(world.hourly, len(places))
    cell, cells = grown(world.cell, history.n_rows), grown(world.cells, history.n_users)
    world = world._replace(indexes=index, points=places.points, kind=kind, hourly=hourly)
    friend_start, friends = history.friends
    world = world._replace(friend_start=friend_start, friends=friends, cell=cell, cells=cells)
    _mark(world, history, change.users)
    tree = with_new_places(world.tree, places)
    world = world._replace(tree=tree or build_tree(places, history.visitors))
    if tree is None:
        lift(world, np.arange(len(places), dtype=np.int32))
    # A row that arrives late changes the move that led to the one after it.
    rows = change.rows.tolist()
    rows += [row for row in index.following[change.rows].tolist() if row >= 0]
    touched = np.array([*set(index.place[rows].tolist())], np.int32)
    return _entered(world, touched, index.utc.item(rows[0]) if rows else 0, before)


def _uncounted(history: History, kinds: Ints) -> World:
    places = history.places
    world = World(
        history.index,
        places.points,
        _kinds_of(history, kinds, places.category),
        *history.friends,
        np.zeros((len(places), 24), np.int32),
        np.zeros(history.n_rows, np.int8),
        np.zeros(history.n_users, np.int32),
        default_kernel(history.clock),
        np.zeros((KINDS + 1, FIRSTS + 1), np.int32),
        np.zeros((2, KINDS + 1, KINDS + 1)),
        build_tree(places, history.visitors),
        np.zeros((len(ENTRY), 0), np.float32),
        np.zeros((OF_NEWCOMERS, 0), np.float32),
    )
    _mark(world, history, np.arange(history.n_users, dtype=np.int32))
    return _entered(world, np.arange(len(places), dtype=np.int32))


def _entered(world: World, places: Ints, since: int = 0, before: Index | None = None) -> World:
    """With the ledgers of these places written. `before` is the index that they last followed."""
    index, ledgers = world.indexes, dict[str, Any]()
    for name, owners in (("arrivals", "by_place"), ("newcomers", "firsts_by_place")):
        lists, written = getattr(index, owners), len(getattr(before, owners).items) if before else 0
        ledgers[name] = ledger = with_room(getattr(world, name), lists)
        enter(ledger, lists, places, since, written, index, world.points, world.kind[:, KIND])
    return world._replace(**ledgers)


def _mark(world: World, history: History, users: Ints) -> None:
    seen = np.zeros(history.n_places, np.int64)
    mark_cells(history.index, users, SLOT_HOURS, False, seen, world.cell, world.cells)


def _kinds_of(history: History, kinds: Ints, categories: Ints) -> Ints:
    padded = np.zeros(len(history.categories) + 1, np.int16)
    padded[: len(kinds)] = kinds
    top = history.categories.at_level(1)[categories]
    return np.stack([padded[categories], padded[top]], axis=1)


@settled
@compiled(allocates=False)
def advance(world: World, start: int, end: int) -> None:
    """Show these rows of an `empty_world`."""
    index = world.indexes
    for row in range(start, end):
        user, place = index.user[row], index.place[row]
        index.by_user.size[user] += 1
        index.by_place.size[place] += 1
        index.firsts_by_user.size[user] += index.first[row]
        index.firsts_by_place.size[place] += index.first[row]
        world.cells[user] += world.cell[row] >= 0
        _count(index, world.kind, world.hourly, world.kind_counts, world.kind_moves, row, 1)
        raise_peaks(world.tree, place, index.firsts_by_place.size, world.hourly)


@compiled(allocates=False)
def count_rows(world: World, rows: Ints, step: int) -> None:
    for row in rows:
        _count(
            world.indexes, world.kind, world.hourly, world.kind_counts, world.kind_moves, row, step
        )


def lift(world: World, places: Ints) -> None:
    """Tell the tree that these places have gained."""
    _lift(world.tree, places, world.indexes.firsts_by_place.size, world.hourly)


@compiled(allocates=False)
def _lift(tree: Tree, places: Ints, visitors: Ints, hourly: Ints) -> None:
    for place in places:
        raise_peaks(tree, place, visitors, hourly)


@nested(inline=True)
def _count(
    index: Index, kinds: Ints, hourly: Ints, counts: Ints, moves: Floats, row: int, step: int
) -> None:
    place, before = index.place[row], index.previous[row]
    kind, hour = kinds[place, KIND], index.local[row] // HOUR % 24
    hourly[place, hour] += step
    for counted in (np.int64(kind), np.int64(EVERY_KIND)):
        counts[counted, hour + 24 * (weekday_of(index.local[row]) > 4)] += step
        counts[counted, CHECKINS] += step
        counts[counted, FIRSTS] += step * index.first[row]
    if before >= 0:
        origin = kinds[index.place[before], KIND]
        for quick in range(1 + (index.utc[row] - index.utc[before] < QUICK)):
            count_move(moves[quick], origin, kind, step)
