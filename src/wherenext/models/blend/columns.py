"""Named rows of a table of signals, and their squashing into a range that a network likes."""

from collections import namedtuple
from typing import Any

import numpy as np

from wherenext.arrays import Floats
from wherenext.compiled import nested

LINEAR = 0.0
"""The unit of a flag or a logarithm, which goes to the network as it is."""
LIMIT = 31.0
BRIEF = 0.02
"""Hours added to a gap, so that it has a logarithm."""
# Numba widens single precision where it meets a Python number, which halves a vector's lanes.
ZERO, ONE = np.float32(0), np.float32(1)
Number = Any  # of either precision


def declare(**units: float) -> tuple[Any, Floats]:
    """The signals' row numbers by name, and their units.

    A signal is about linear below its unit and logarithmic above it.
    """
    numbers = namedtuple("numbers", units)(*range(len(units)))
    return numbers, np.array(list(units.values()), np.float32)


@nested(inline=True)
def log2(x: Number) -> Number:
    """Within 0.01, from the bits of the float. Unlike the library's, it vectorises."""
    rough = np.float32(np.float32(x).view(np.int32)) * np.float32(2.0**-23) - np.float32(127)
    part = rough - np.floor(rough)
    return rough + np.float32(0.346607) * part * (ONE - part)


@nested(inline=True)
def bump(x: Number, width: float) -> Number:
    """1 at 0, a quarter at `width`, and a heavier tail than a Gaussian's."""
    return within(np.float32(x) * np.float32(x), width)


@nested(inline=True)
def within(squared: Number, width: float) -> Number:
    """`bump`, given the square."""
    near = ONE / (ONE + np.float32(squared) * np.float32(1 / (width * width)))
    return near * near


@nested(inline=True)
def fade(age: Number, span: float) -> Number:
    """1 when new, and a quarter after `span`."""
    ratio = np.float32(span) / (np.float32(span) + np.float32(age))
    return ratio * ratio


@nested()
def squash(raw: Floats, units: Floats, count: int, out: Floats) -> None:
    """The first `count` columns. All but linear signals are at least 0."""
    limit = np.float32(LIMIT)
    for row in range(len(units)):
        source, target = raw[row], out[row]
        if units[row] == LINEAR:
            for at in range(count):
                target[at] = max(-limit, min(limit, source[at]))
        else:
            scale = ONE / units[row]
            for at in range(count):
                target[at] = min(limit, log2(ONE + source[at] * scale))


@nested()
def clear(table: Floats, count: int) -> None:
    for row in range(len(table)):
        for at in range(count):
            table[row, at] = 0
