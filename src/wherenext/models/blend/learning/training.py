"""Training a network by a softmax over each question's rows."""

import math
from dataclasses import dataclass

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.compiled import compiled
from wherenext.models.blend.layers import BEND, activate
from wherenext.models.blend.learning.drawing import NEW, TRUE
from wherenext.models.blend.learning.examples import STEP, Examples
from wherenext.models.blend.learning.optimiser import Optimiser
from wherenext.models.blend.network import Network


@dataclass(frozen=True)
class Course:
    epochs: float
    batch: int = 128
    rate: float = 0.02
    decay: float = 0.05
    discovery: float = 0.5
    """The weight of a second softmax, over new places alone, where the truth is one."""


def train(
    prior: Network, examples: Examples, course: Course, random: np.random.Generator
) -> Network:
    """Learn what to add to the prior's direct path."""
    batches = _Batches(examples, course.batch, random)
    widths = [len(bias) for bias in prior.biases]
    # The first layer's bias is the weight of an input that is always 1.
    sizes = [len(batches.used) + 1, *widths]
    weights = [
        (random.standard_normal((inputs, units)) * math.sqrt(1 / inputs)).astype(np.float32)
        for inputs, units in zip(sizes, widths, strict=False)
    ]
    biases = [np.zeros(units, np.float32) for units in widths]
    output, direct = np.zeros(widths[-1], np.float32), np.zeros(sizes[0], np.float32)
    given = np.append(prior.direct[batches.used] * batches.spread, 0).astype(np.float32)
    steps = max(1, round(course.epochs * examples.count / course.batch))
    optimiser = Optimiser([*weights, *biases, output, direct], steps, course.rate, course.decay)
    for _ in range(steps):
        inputs, questions = batches.next()
        layers = forward(inputs, weights, biases)
        slopes = layers[-1] @ output + inputs @ (direct + given)
        to_slopes(
            slopes, questions, examples.edges, examples.offsets, examples.marks, course.discovery
        )
        optimiser.step(backward(layers, weights, output, slopes))

    def unscaled(array: Floats) -> Floats:
        """Weights on standardised inputs, as weights on all squashed signals."""
        full = np.zeros((*array.shape[:-1], len(prior.direct)), np.float32)
        full[..., batches.used] = array[..., :-1] / batches.spread
        return full

    first = unscaled(weights[0].T)
    biases[0] += weights[0][-1] - first[:, batches.used] @ batches.mean
    later = [np.ascontiguousarray(array.T) for array in weights[1:]]
    return Network([first, *later], biases, output, prior.direct + unscaled(direct))


def forward(inputs: Floats, weights: list[Floats], biases: list[Floats]) -> list[Floats]:
    layers = [inputs]
    for matrix, bias in zip(weights, biases, strict=True):
        layers.append(layers[-1] @ matrix)
        _activate(layers[-1], bias)
    return layers


def backward(
    layers: list[Floats], weights: list[Floats], output: Floats, slopes: Floats
) -> list[Floats]:
    """The gradients of the weights, the biases, the output and the direct path."""
    of_weights, of_biases = [], []
    errors = np.empty_like(layers[-1])
    _spread(slopes, output, errors)
    for depth in reversed(range(len(weights))):
        of_biases.append(np.zeros(errors.shape[1], errors.dtype))
        _gate(errors, layers[depth + 1], of_biases[-1])
        of_weights.append(layers[depth].T @ errors)
        if depth:
            errors = errors @ weights[depth].T
    return [*of_weights[::-1], *of_biases[::-1], slopes @ layers[-1], slopes @ layers[0]]


class _Batches:
    """Shuffled questions as rows of standardised inputs, less those that never vary."""

    def __init__(self, examples: Examples, size: int, random: np.random.Generator) -> None:
        self.examples, self.size, self.random = examples, min(size, examples.count), random
        rows = examples.edges[examples.count]
        sample = examples.values[: rows : max(1, rows // 30_000) | 1] * np.float64(STEP)
        parts = sample, examples.shared[: examples.count].astype(np.float64)
        mean = np.concatenate([part.mean(axis=0) for part in parts])
        spread = np.concatenate([part.std(axis=0) for part in parts])
        self.used = np.flatnonzero(spread > 1e-6)
        self.mean = mean[self.used].astype(np.float32)
        self.spread = (spread[self.used] + 0.2).astype(np.float32)  # keeps rare flags in bounds
        longest = np.diff(examples.edges[: examples.count + 1]).max()
        self.inputs = np.ones((self.size * longest, len(self.used) + 1), np.float32)
        self.waiting = np.zeros(0, np.int64)

    def next(self) -> tuple[Floats, Ints]:
        if len(self.waiting) < self.size:
            self.waiting = self.random.permutation(self.examples.count)
        questions, self.waiting = self.waiting[: self.size], self.waiting[self.size :]
        given = self.examples.values, self.examples.shared, self.examples.edges
        rows = _assemble(*given, questions, self.used, self.mean, 1 / self.spread, self.inputs)
        return self.inputs[:rows], questions


@compiled(reorder=True, allocates=False)
def _assemble(
    values: Ints,
    shared: Floats,
    edges: Ints,
    questions: Ints,
    used: Ints,
    mean: Floats,
    scale: Floats,
    inputs: Floats,
) -> int:
    count = own = 0
    for column in used:
        own += column < values.shape[1]
    for question in questions:
        first = count
        for at in range(own, len(used)):
            value = shared[question, used[at] - values.shape[1]]
            inputs[first, at] = (value - mean[at]) * scale[at]
        common = inputs[first][own:]
        for row in range(edges[question], edges[question + 1]):
            source, target = values[row], inputs[count]
            if own == len(source):
                for at in range(own):
                    target[at] = (np.float32(source[at]) * np.float32(STEP) - mean[at]) * scale[at]
            else:
                for at in range(own):
                    value = np.float32(source[np.uint64(used[at])]) * np.float32(STEP)
                    target[at] = (value - mean[at]) * scale[at]
            rest = target[own:]
            for at in range(len(common)):
                rest[at] = common[at]
            count += 1
    return count


@compiled(allocates=False)
def to_slopes(
    scores: Floats, questions: Ints, edges: Ints, offsets: Floats, marks: Ints, discovery: float
) -> float:
    """Overwrite a batch's scores with the mean loss's slope in each. Returns that loss."""
    at, loss = 0, 0.0
    for question in questions:
        start, size = edges[question], edges[question + 1] - edges[question]
        highest = -math.inf
        for row in range(size):
            highest = max(highest, scores[at + row] + offsets[start + row])
        total = true = new = 1e-30
        weight = 0.0
        for row in range(size):
            mass = math.exp(scores[at + row] + offsets[start + row] - highest)
            scores[at + row], mark = mass, marks[start + row]
            total, true, new = total + mass, true + mass * (mark & TRUE), new + mass * (mark >= NEW)
            weight = discovery if mark == TRUE + NEW else weight
        loss += math.log(total / true) + weight * math.log(new / true)
        for row in range(size):
            mark = marks[start + row]
            slope = 1 / total + weight * (mark >= NEW) / new - (1 + weight) * (mark & TRUE) / true
            scores[at + row] *= slope / len(questions)
        at += size
    return loss / len(questions)


@compiled(reorder=True, allocates=False)
def _activate(layer: Floats, bias: Floats) -> None:
    for row in range(len(layer)):
        for unit in range(len(bias)):
            layer[row, unit] = activate(layer[row, unit] + bias[unit])


@compiled(reorder=True, allocates=False)
def _spread(slopes: Floats, output: Floats, errors: Floats) -> None:
    for row in range(len(errors)):
        slope = slopes[row]
        for unit in range(len(output)):
            errors[row, unit] = slope * output[unit]


@compiled(reorder=True, allocates=False)
def _gate(errors: Floats, layer: Floats, sums: Floats) -> None:
    for row in range(len(errors)):
        for unit in range(len(sums)):
            error = errors[row, unit] * math.sqrt(min(layer[row, unit], BEND) / BEND)
            errors[row, unit] = error
            sums[unit] += error
