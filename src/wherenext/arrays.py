"""Short names for array types, and growth at amortised constant cost."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Bools = NDArray[np.bool_]
Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]


def grown(array: Array, length: int, fill: float | Array = 0) -> Array:
    """`array` with `length` rows, the new ones set to `fill`.

    The result is the front of a larger buffer, which the next call goes on using.
    """
    old = len(array)
    if length <= old:
        return array
    buffer = array.base
    reusable = (
        isinstance(buffer, _Buffer)
        and len(buffer) >= length
        and buffer.used == old
        and (buffer.strides, buffer.shape[1:]) == (array.strides, array.shape[1:])
    )
    if not reusable:
        buffer = _Buffer((length + length // 4 + 16, *array.shape[1:]), array.dtype)
        buffer[:old] = array
    assert isinstance(buffer, _Buffer)
    buffer.used = length
    longer = np.ndarray((length, *array.shape[1:]), array.dtype, buffer)
    longer[old:] = fill
    return longer


class _Buffer(np.ndarray):
    """Memory owned by `grown`, of which the first `used` rows are handed out."""

    used: int
