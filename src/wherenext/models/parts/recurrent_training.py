"""Training Distance2Pre with PyTorch: BPR at every step, back through windows of check-ins.

Windows are taken in random order. Each starts from the state in which the one before it last
ended, so the network learns on states like those that it answers from.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch.nn import functional

from wherenext.arrays import Array, Bools, Ints
from wherenext.compiled import compiled
from wherenext.history.history import History
from wherenext.models.parameters import Parameters
from wherenext.models.parts.learned import passes
from wherenext.models.parts.recurrent import Bins
from wherenext.models.parts.sampling import Negatives, draw, other_places, stream_of

Tensor = Any
Weights = dict[str, Tensor]
_LONGEST_GRADIENT = 5.0
_MOST_NUMBERS = 1 << 26  # in one of a step's arrays


class Batch(NamedTuple):
    """By step and window. `rivals` have a third axis, which starts with the true next place."""

    place: Ints
    bin: Ints
    rivals: Ints
    rival_bins: Ints
    counted: Bools
    """By step, window and negative."""


def train(history: History, bins: Bins, settings: Any, seed: int) -> Parameters:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # the arrays are small, and more threads would change the sums
    try:
        weights = _descend(history, bins, settings, np.random.default_rng(seed))
    finally:
        torch.set_num_threads(threads)
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}


def _descend(history: History, bins: Bins, settings: Any, random: np.random.Generator) -> Weights:
    weights = first_weights(history.n_places, bins.last + 1, settings, random)
    shared = [tensor for name, tensor in weights.items() if name != "place"]
    optimiser = torch.optim.SGD(weights.values(), settings.rate)
    if settings.optimiser == "adagrad":
        # Its first steps move every weight by the whole rate, which would saturate the gates.
        gentler = {"params": shared, "lr": settings.rate / settings.factors**0.5}
        optimiser = torch.optim.Adagrad([{"params": weights["place"]}, gentler], settings.rate)
    windows = Windows(history, bins, settings, random)
    starts = torch.zeros(len(windows.start) + 1, settings.factors)
    with torch.enable_grad(), torch.sparse.check_sparse_tensor_invariants(False):
        for _ in passes(settings.epochs):
            for numbers, batch in windows.epoch():
                states = run_cell(weights, batch.place, batch.bin, starts[numbers])
                starts[windows.following[numbers]] = states[-1].detach()
                optimiser.zero_grad()
                _loss(weights, states, batch, settings).backward()
                torch.nn.utils.clip_grad_norm_(shared, _LONGEST_GRADIENT * len(numbers))
                optimiser.step()
    return weights


def first_weights(
    n_places: int, n_bins: int, settings: Any, random: np.random.Generator
) -> Weights:
    size = settings.factors
    shapes = {"place": (n_places, size), "bin": (n_bins, size), "reach": (n_bins, size)}
    shapes_and_gates = shapes | {"gate": (3, 3, size, size), "fusion": (3, size)}
    arrays = {
        name: random.uniform(-settings.spread, settings.spread, shape)
        for name, shape in shapes_and_gates.items()
    }
    arrays |= {"gate_bias": np.zeros((3, size)), "reach_bias": np.zeros(n_bins)}
    arrays["distance_weight"] = np.ones(1)
    return {
        name: torch.tensor(array, dtype=torch.float32, requires_grad=True)
        for name, array in arrays.items()
    }


def run_cell(weights: Weights, places: Ints, bins: Ints, state: Tensor) -> Tensor:
    """The state after each step. Unlike in PyTorch's GRU, the reset gate acts before its matrix."""
    size, gate = state.shape[1], weights["gate"]
    of_place, of_bin, of_state = (gate[:, part].reshape(3 * size, size).T for part in range(3))
    inputs = _rows(weights, "place", places) @ of_place + _rows(weights, "bin", bins) @ of_bin
    gating, proposing = (inputs + weights["gate_bias"].ravel()).split(2 * size, dim=2)
    to_gates, to_candidate = of_state.split(2 * size, dim=1)
    states = []
    for gates, proposal in zip(gating, proposing, strict=True):
        update, reset = torch.addmm(gates, state, to_gates).sigmoid().chunk(2, dim=1)
        state = state.lerp(torch.addmm(proposal, reset * state, to_candidate).tanh(), update)
        states.append(state)
    return torch.stack(states)


def scores(weights: Weights, states: Tensor, places: Tensor, bins: Ints, fusion: str) -> Tensor:
    """Of the places with these vectors, which are at these distances."""
    sequence = (places * states[..., None, :]).sum(dim=-1)
    reach = (_rows(weights, "reach", bins) * states[..., None, :]).sum(dim=-1)
    distance = functional.softplus(reach + weights["reach_bias"][torch.from_numpy(bins)])
    # As in an answer. Otherwise the fusion may learn that less is better, and far places win.
    distance = distance * torch.from_numpy(bins < len(weights["reach"]) - 1)
    if fusion == "linear":
        return sequence + weights["distance_weight"] * distance
    both = torch.stack([sequence, distance], dim=-1)
    return (both @ weights["fusion"][1:]).tanh() @ weights["fusion"][0]


def _loss(weights: Weights, states: Tensor, batch: Batch, settings: Any) -> Tensor:
    places, counted = _rows(weights, "place", batch.rivals), torch.from_numpy(batch.counted)
    values = scores(weights, states, places, batch.rival_bins, settings.fusion)
    sizes = places.square().sum(dim=-1)
    pairs = functional.softplus(values[..., 1:] - values[..., :1])
    pairs = pairs + settings.decay / 2 * (sizes[..., 1:] + sizes[..., :1])
    others = sum(weights[name].square().sum() for name in weights if name != "place")
    return (pairs * counted).sum() + settings.decay / 2 * others * len(states[0])


def _rows(weights: Weights, name: str, numbers: Ints) -> Tensor:
    """A sparse gradient keeps the cost of a step apart from the number of places."""
    return functional.embedding(torch.from_numpy(numbers), weights[name], sparse=name == "place")


class Windows:
    """Each user's check-ins that have a next one, cut into runs."""

    def __init__(
        self, history: History, bins: Bins, settings: Any, random: np.random.Generator
    ) -> None:
        index, self.points = history.index, history.places.points
        self.bins, self.settings = bins, settings
        self.random, self.stream = random, stream_of(random)
        rows = np.argsort(index.user, kind="stable")
        rows = rows[index.following[rows] >= 0]
        user, previous = index.user[rows], index.previous[rows]
        self.place, self.next = index.place[rows], index.place[index.following[rows]]
        self.bin = bins.between(
            self.points, np.where(previous >= 0, index.place[previous], -1), self.place
        )
        self.negatives = other_places(history, user, settings.unvisited_negatives)
        steps = np.arange(len(rows)) - np.searchsorted(user, user)
        self.start = np.flatnonzero(steps % settings.window == 0)
        self.length = np.diff(self.start, append=len(rows))
        # A user's last window hands its state to a spare row, which no window starts from.
        goes_on = np.append(steps[self.start[1:]] > 0, False)[: len(self.start)]
        self.following = np.where(goes_on, np.arange(len(self.start)) + 1, len(self.start))

    def epoch(self) -> Iterator[tuple[Ints, Batch]]:
        """Windows of like length go together, so that little is padding."""
        order = np.argsort(self.length + self.random.random(len(self.length)))
        each = self.length.max(initial=1) * (1 + self.settings.negatives) * self.settings.factors
        size = max(1, min(self.settings.batch, _MOST_NUMBERS // each))
        for first in self.random.permutation(range(0, len(order), size)):
            yield order[first : first + size], self._batch(order[first : first + size])

    def _batch(self, numbers: Ints) -> Batch:
        steps, length = np.arange(self.length[numbers].max())[:, None], self.length[numbers]
        at = self.start[numbers] + np.minimum(steps, length - 1)
        rivals = np.empty((*at.shape, 1 + self.settings.negatives), np.int32)
        _draw_rivals(
            self.negatives, at.ravel(), self.next, self.stream, rivals.reshape(at.size, -1)
        )
        counted = (rivals[..., 1:] >= 0) & (steps < length)[..., None]
        rivals = rivals.clip(0)
        origins = self.place[at].ravel().repeat(rivals.shape[2])
        bins = self.bins.between(self.points, origins, rivals.ravel()).reshape(rivals.shape)
        return Batch(self.place[at], self.bin[at], rivals, bins, counted)


@compiled(allocates=False)
def _draw_rivals(
    negatives: Negatives, examples: Ints, truths: Ints, stream: Array, rivals: Ints
) -> None:
    for row, example in enumerate(examples):
        rivals[row, 0] = truths[example]
        for column in range(1, rivals.shape[1]):
            rivals[row, column] = draw(negatives, example, truths[example], stream)
