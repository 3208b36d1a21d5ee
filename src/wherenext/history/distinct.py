"""The distinct texts of a long column, and which of them each row holds."""

from itertools import count

import numpy as np
import polars as pl

from wherenext.arrays import Array, Ints
from wherenext.compiled import compiled


def distinct_texts(column: pl.Series) -> tuple[Ints, Ints]:
    """The rows in which a value, null included, first occurs; and for each row, which of those.

    With a million distinct values, Polars' joins and categoricals take several times as long.
    """
    for seed in count():
        hashes = column.hash(seed).to_numpy(writable=True)
        firsts, which = _distinct_hashes(hashes)
        if column.gather(firsts).gather(which).eq_missing(column).all():  # else two share a hash
            break
    return firsts, which


def _distinct_hashes(hashes: Array) -> tuple[Ints, Ints]:
    firsts, which = np.empty((2, len(hashes)), np.int32)
    table = np.zeros(2 << len(hashes).bit_length(), np.int32)
    found = _enter(hashes, table, np.empty_like(hashes), firsts, which)
    return firsts[:found], which


@compiled(allocates=False)
def _enter(hashes: Array, table: Ints, seen: Array, firsts: Ints, which: Ints) -> int:
    """Open addressing. An entry of the table is a position in `seen` plus one, or 0."""
    found, mask = 0, len(table) - 1
    for row in range(len(hashes)):
        at = np.int64(hashes[row] >> np.uint64(24)) & mask
        while table[at] and seen[table[at] - 1] != hashes[row]:
            at = (at + 1) & mask
        if not table[at]:
            seen[found], firsts[found] = hashes[row], row
            found += 1
            table[at] = found
        which[row] = table[at] - 1
    return found
