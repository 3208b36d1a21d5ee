"""The best eligible places of a scorer's, in an order that never depends on chance."""

import math

import numpy as np

from wherenext.arrays import Array, Floats, Ints
from wherenext.compiled import compiled, nested
from wherenext.models.eligibility import NO_PLACES, Filter, allows
from wherenext.models.scorer import Scores

_NO_VALUES = np.zeros(0)
Key = tuple[float, int]


def best(scores: Scores, eligible: Filter, n: int, keys: Array, seed: int) -> Ints:
    """Positions in `scores`: by value, then second key, then a seeded hash of the place's id."""
    values = _plain(scores.values, np.float64)
    places = NO_PLACES if scores.places is None else _plain(scores.places, np.int32)
    second = _NO_VALUES if scores.second is None else _plain(scores.second, np.float64)
    if (
        len(values) > len(keys)
        or (scores.places is not None and len(places) != len(values))
        or (scores.second is not None and len(second) != len(values))
    ):
        raise ValueError("A scorer gave arrays whose lengths do not fit each other or the places.")
    chosen = np.empty(min(n, len(values)), np.int64)
    count = _select(values, places, second, keys, seed, eligible, chosen)
    if count < 0:
        raise ValueError("A scorer gave a place that does not exist.")
    return chosen[:count]


def _plain(array: Array, dtype: type) -> Array:
    """The one kind of array that `_select` is compiled for."""
    array = np.ascontiguousarray(array, dtype)
    return array if array.flags.writeable else array.copy()


@compiled(allocates=False)
def _select(
    values: Floats,
    places: Ints,
    second: Floats,
    keys: Array,
    seed: int,
    eligible: Filter,
    heap: Ints,
) -> int:
    """Keep the best in a heap whose root is the worst of them; then sort it in place."""
    given = values, places, second, keys, seed
    count, floor = 0, -math.inf
    for position in range(len(values)):
        if not values[position] >= floor or not math.isfinite(values[position]):
            continue
        place = places[position] if len(places) else position
        if not 0 <= place < len(keys):
            return -1
        full = count == len(heap)
        if (full and not _is_worse(given, heap[0], position)) or not allows(eligible, place):
            continue
        if full:
            _sink(given, heap, count, 0, position)
        else:
            heap[count] = position
            count += 1
            if count < len(heap):
                continue
            _heapify(given, heap, count)
        floor = values[heap[0]]
    if count < len(heap):
        _heapify(given, heap, count)
    for size in range(count - 1, 0, -1):
        last, heap[size] = heap[size], heap[0]
        _sink(given, heap, size, 0, last)
    return count


Given = tuple[Floats, Ints, Floats, Array, int]


@nested(inline=True)
def _is_worse(given: Given, one: int, other: int) -> bool:
    value, other_value = given[0][np.uint64(one)], given[0][np.uint64(other)]
    if value == other_value:
        return _key(given, one) < _key(given, other)
    return value < other_value  # type: ignore[no-any-return]


@nested(inline=True)
def _key(given: Given, position: int) -> Key:
    """What orders equal values."""
    _, places, second, keys, seed = given
    mixed = keys[places[position] if len(places) else position] ^ np.uint64(seed)
    mixed *= np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0xD6E8FEB86659FD93)
    return second[position] if len(second) else 0.0, mixed


@nested()
def _heapify(given: Given, heap: Ints, size: int) -> None:
    for at in range(size // 2 - 1, -1, -1):
        _sink(given, heap, size, at, heap[at])


@nested()
def _sink(given: Given, heap: Ints, size: int, at: int, position: int) -> None:
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size:
            child += _is_worse(given, heap[child + 1], heap[child])  # no branch to guess wrongly
        if not _is_worse(given, heap[child], position):
            break
        heap[at] = heap[child]
        at = child
    heap[at] = position
