"""POI2Vec's binary tree: halves of the map above, and a Huffman tree of each region's places below.

A place owns a square around it, and has a leaf in each of the up to four regions that it meets.
"""

import heapq
from typing import NamedTuple

import numpy as np

from wherenext.arrays import Array, Floats, Ints

CORNERS = 4


class Tree(NamedTuple):
    """Nodes are the forks, each numbered below its parent. The last is the root."""

    parent: Ints
    """-1 for the root."""
    turn: Array
    """At the parent, towards this node: +1 for left and -1 for right."""
    leaf_parent: Ints
    """By place and corner, as are the next two."""
    leaf_turn: Array
    leaf_share: Floats
    """Of the place's square; 0 where there is no such leaf."""


def build_tree(lat: Floats, lon: Floats, checkins: Ints, side: float) -> Tree:
    """`side` is that of a place's square, in degrees. A region's is at most twice that."""
    region, share = regions(np.stack([lat, lon], axis=1), side)
    leaves = np.flatnonzero(share)
    leaves = leaves[np.argsort(region.flat[leaves], kind="stable")]
    codes, starts = np.unique(region.flat[leaves], return_index=True)
    # Leaves are numbered first, and then each fork as it is made.
    forks: list[tuple[int, int]] = []

    def join(left: int, right: int) -> int:
        forks.append((left, right))
        return share.size + len(forks) - 1

    def huffman(members: Ints) -> int:
        heap = list(zip(checkins[members // CORNERS].tolist(), members.tolist(), strict=True))
        heapq.heapify(heap)
        while len(heap) > 1:
            (count, left), (other_count, right) = heapq.heappop(heap), heapq.heappop(heap)
            heapq.heappush(heap, (count + other_count, join(left, right)))
        return int(heap[0][1])

    tops = dict(zip(codes.tolist(), map(huffman, np.split(leaves, starts[1:])), strict=True))
    while len(tops) > 1:  # undo one halving; a half with no place needs no fork
        halves, tops = tops, {}
        for code, top in halves.items():
            tops[code >> 1] = join(tops[code >> 1], top) if code >> 1 in tops else top

    n_nodes = share.size + len(forks)
    parent, turn = np.full(n_nodes, -1, np.int32), np.zeros(n_nodes, np.int8)
    children = np.array(forks, np.int64).reshape(-1, 2)
    parent[children], turn[children] = np.arange(len(forks))[:, None], (1, -1)
    leaf_parent, leaf_turn = (nodes[: share.size].reshape(share.shape) for nodes in (parent, turn))
    return Tree(
        parent[share.size :], turn[share.size :], leaf_parent, leaf_turn, share.astype(np.float32)
    )


def regions(positions: Floats, side: float) -> tuple[Ints, Floats]:
    """The region at each corner of each place's square, and its share of the square.

    A region's bits say which half it is in at each halving, the first halving highest.
    """
    offsets = positions - positions.min(axis=0)
    size, halved = np.maximum(offsets.max(axis=0), side), []
    whole = size.copy()
    while size.max() > 2 * side:
        halved.append(int(size.argmax()))
        size[halved[-1]] /= 2
    low, high = (offsets - side / 2).clip(0), np.minimum(offsets + side / 2, whole)
    first = (low // size).astype(np.int64)
    in_first = (((first + 1) * size - low) / (high - low)).clip(0, 1)
    in_first[in_first > 1 - 1e-9] = 1

    steps = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])
    cells = first[:, None] + steps
    share = np.where(steps, 1 - in_first[:, None], in_first[:, None]).prod(axis=2)
    region = np.zeros(share.shape, np.int64)
    for bit, axis in enumerate(reversed(halved)):
        region |= (cells[..., axis] & 1) << bit
        cells[..., axis] >>= 1
    return region, share
