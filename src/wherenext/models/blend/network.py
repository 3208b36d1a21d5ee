"""A network that scores candidates: layers of rectified units, plus a direct linear path."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from wherenext.arrays import Floats
from wherenext.models.blend.layers import activate
from wherenext.models.parameters import Parameters, Shape


@dataclass(frozen=True)
class Network:
    weights: list[Floats]
    """For each hidden layer, units by inputs."""
    biases: list[Floats]
    output: Floats
    direct: Floats

    @classmethod
    def linear(cls, direct: Floats, widths: tuple[int, ...]) -> "Network":
        """One whose hidden layers add nothing yet."""
        sizes = (len(direct), *widths)
        return cls(
            [np.zeros((units, inputs), np.float32) for inputs, units in pairwise(sizes)],
            [np.zeros(units, np.float32) for units in widths],
            np.zeros(widths[-1], np.float32),
            direct.astype(np.float32),
        )

    @classmethod
    def from_parameters(cls, parameters: Parameters, name: str) -> "Network":
        depth = sum(key.startswith(f"{name}/bias") for key in parameters)
        return cls(
            [parameters[f"{name}/weights{layer}"] for layer in range(depth)],
            [parameters[f"{name}/bias{layer}"] for layer in range(depth)],
            parameters[f"{name}/output"],
            parameters[f"{name}/direct"],
        )

    def to_parameters(self, name: str) -> Parameters:
        return {
            **{f"{name}/weights{layer}": array for layer, array in enumerate(self.weights)},
            **{f"{name}/bias{layer}": array for layer, array in enumerate(self.biases)},
            f"{name}/output": self.output,
            f"{name}/direct": self.direct,
        }

    def shapes(self, name: str) -> dict[str, Shape]:
        return {key: Shape(np.float32, *a.shape) for key, a in self.to_parameters(name).items()}

    def packed(self) -> Floats:
        """One array, which is cheaper to hand to compiled code. It takes two hidden layers."""
        widths = [len(bias) for bias in self.biases]
        rows = [*self.weights[0], *self.weights[1], *self.biases, self.output, self.direct, widths]
        packed = np.zeros((len(rows), max(map(len, rows))), np.float32)
        for target, row in zip(packed, rows, strict=True):
            target[: len(row)] = row
        return packed

    def __call__(self, inputs: Floats) -> Floats:
        """The score of each row."""
        hidden = inputs
        for weights, bias in zip(self.weights, self.biases, strict=True):
            hidden = activate(hidden @ weights.T + bias)
        scores: Floats = hidden @ self.output + inputs @ self.direct
        return scores

    def slopes(self, inputs: Floats, reference: Floats) -> Floats:
        """Times `inputs - reference`, what each input adds. A row then sums to its lead in score.

        Each unit passes on the slope of its own change, as in DeepLIFT's rescale rule.
        """
        ours, theirs, slopes = inputs.astype(np.float64), reference.astype(np.float64), []
        for weights, bias in zip(self.weights, self.biases, strict=True):
            before, their_before = ours @ weights.T + bias, theirs @ weights.T + bias
            ours, theirs = activate(before), activate(their_before)
            change = before - their_before
            slopes.append((ours - theirs) / np.where(change == 0, 1, change))
        multipliers = self.output
        for weights, slope in zip(self.weights[::-1], slopes[::-1], strict=True):
            multipliers = (multipliers * slope) @ weights
        return multipliers + self.direct
