"""Fitting a kernel by plain gradient descent on its height, length, noise and weights.

k(a, b) = h² exp(-sum(weight[i] * (a[i] - b[i])**2) / 2λ²), with σ² on the diagonal
"""

import math

import numpy as np

from wherenext.arrays import Floats
from wherenext.compiled import compiled
from wherenext.gp.kernel import NOISE, OFFSET, SIGNAL, WEIGHTS
from wherenext.gp.likelihood import Sample, Workspace, loss_and_gradient

# The parameters are laid out as a kernel is, with the length where it has its offset.
HEIGHT, DEVIATION, LENGTH = SIGNAL, NOISE, OFFSET
CONVERGED = 1e-9


@compiled
def descend(sample: Sample, start: Floats, rate: float, steps: int, work: Workspace) -> Floats:
    """The best kernel met in so many steps. Weights stay at or above 0."""
    count = len(start)
    parameters, slope = start.copy(), np.empty(count)
    kernel, best = np.empty(count), np.empty(count)
    _to_kernel(start, best)
    lowest = previous = math.inf
    for _ in range(steps + 1):
        loss = loss_and_slope(parameters, sample, work, kernel, slope)
        if loss < lowest:
            lowest = loss
            _to_kernel(parameters, best)
        if not abs(previous - loss) > CONVERGED * abs(loss):
            break
        previous = loss
        for entry in range(count):
            moved = parameters[entry] - rate * slope[entry]
            parameters[entry] = 0.0 if entry >= WEIGHTS and moved < 0 else moved
    return best


@compiled(allocates=False)
def loss_and_slope(
    parameters: Floats, sample: Sample, work: Workspace, kernel: Floats, slope: Floats
) -> float:
    """The loss; writes the kernel that the parameters stand for, and the slope along each."""
    _to_kernel(parameters, kernel)
    loss = loss_and_gradient(kernel, sample, work, slope)
    length = parameters[LENGTH]
    slope[HEIGHT] *= 2 * parameters[HEIGHT]
    slope[DEVIATION] *= 2 * parameters[DEVIATION]
    slope[LENGTH] = 0.0
    for entry in range(WEIGHTS, len(kernel)):
        slope[LENGTH] -= 2 * slope[entry] * kernel[entry] / length
        slope[entry] /= length * length
    return loss


@compiled(allocates=False)
def _to_kernel(parameters: Floats, kernel: Floats) -> None:
    kernel[SIGNAL] = parameters[HEIGHT] * parameters[HEIGHT]
    kernel[NOISE] = parameters[DEVIATION] * parameters[DEVIATION]
    kernel[OFFSET] = 0.0
    for entry in range(WEIGHTS, len(kernel)):
        kernel[entry] = parameters[entry] / (parameters[LENGTH] * parameters[LENGTH])
