"""The networks' forward pass, over tables with one row for each signal.

It is compiled here, and not left to BLAS, which would wake its threads for every small query.
"""

from typing import Any

import numpy as np

from wherenext.arrays import Floats
from wherenext.compiled import nested
from wherenext.models.blend.lanes import WIDTH, add_product, load, spread, store

BEND = np.float32(1.5)


@nested(inline=True)
def activate(x: Any) -> Any:
    """A rectifier whose corner is rounded by a parabola. It learns better than a sharp one."""
    inside = np.minimum(np.maximum(x + BEND, np.float32(0)), BEND + BEND)
    return np.maximum(inside * inside * (np.float32(0.25) / BEND), x)


@nested()
def run(
    packed: Floats, inputs: Floats, shared: Floats, count: int, hidden: Floats, out: Floats
) -> None:
    """Score `count` columns by a network as `Network.packed` lays it out.

    `shared` holds the last inputs, which are the same for all and so enter once, as a bias.
    `hidden` is left with the second layer's units, then the first's; its last row is scratch.
    Both tables need `WIDTH` columns to spare.
    """
    first, second = int(packed[-1, 0]), int(packed[-1, 1])
    bias = hidden[-1][:first]
    for unit in range(first):
        weights, total = packed[unit][len(inputs) :], packed[-5, unit]
        for row in range(len(shared)):
            total += weights[row] * shared[row]
        bias[unit] = total
    _layer(inputs, packed, bias, count, hidden[second:])
    _layer(hidden[second : second + first], packed[first:], packed[-4][:second], count, hidden)
    for at in range(count):
        out[at] = 0
    _add_weighted(hidden, packed[-3][:second], count, out)
    _add_weighted(inputs, packed[-2][: len(inputs)], count, out)


@nested()
def _layer(inputs: Floats, weights: Floats, bias: Floats, count: int, out: Floats) -> None:
    """`out = activate(weights @ inputs + bias)`. The units come in fours."""
    for at in range(0, count, WIDTH):
        for unit in range(0, len(bias), 4):
            a, b = spread(bias[unit]), spread(bias[unit + 1])
            c, d = spread(bias[unit + 2]), spread(bias[unit + 3])
            four = weights[unit : unit + 4]
            for row in range(len(inputs)):
                lanes = load(inputs, row, at)
                a = add_product(a, lanes, spread(four[0, row]))
                b = add_product(b, lanes, spread(four[1, row]))
                c = add_product(c, lanes, spread(four[2, row]))
                d = add_product(d, lanes, spread(four[3, row]))
            store(out, unit, at, a)
            store(out, unit + 1, at, b)
            store(out, unit + 2, at, c)
            store(out, unit + 3, at, d)
    for unit in range(len(bias)):
        values = out[unit]
        for at in range((count + WIDTH - 1) // WIDTH * WIDTH):
            values[at] = activate(values[at])


@nested()
def _add_weighted(inputs: Floats, weights: Floats, count: int, out: Floats) -> None:
    for row in range(len(weights)):
        source, weight = inputs[row], weights[row]
        for at in range(count):
            out[at] += weight * source[at]
