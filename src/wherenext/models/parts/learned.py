"""What the baselines with learned parameters share: a base class and their usual settings."""

from collections.abc import Iterable, Mapping
from typing import ClassVar, Protocol

import numpy as np

from wherenext.arrays import Floats
from wherenext.history.history import Change
from wherenext.models.parts.vectors import dots
from wherenext.models.query import Query
from wherenext.models.scorer import Scorer, Scores
from wherenext.models.settings import setting
from wherenext.progress import track


class Learned(Scorer):
    """Scores the places known at the fit. Its caches hold nothing that new check-ins change."""

    phrases: ClassVar[Mapping[str, str]] = {}
    """For each term that can be the reason for a place, that reason."""

    def after_observe(self, change: Change) -> None:
        """Parameters wait for the next fit."""

    def row(self, name: str, number: int) -> Floats | None:
        """A parameter's row for a user or place, if the fit knew them."""
        rows = self.parameters[name]
        return rows[number] if 0 <= number < len(rows) else None

    def reason(self, query: Query, place: int, terms: Mapping[str, float]) -> str:
        """The phrases of the largest term and of any that adds half as much."""
        names = sorted(self.phrases.keys() & terms, key=lambda name: (-terms[name], name))
        others = [name for name in names[1:] if terms[name] > terms[names[0]] / 2]
        return "; ".join(self.phrases[name] for name in names[:1] + others)


def products(contexts: Mapping[str, Floats | None], items: Floats) -> dict[str, Floats]:
    """The terms whose context is known. `items` holds vectors for each context, in its order."""
    pairs = zip(contexts.items(), items, strict=True)
    return {name: dots(rows, context) for (name, context), rows in pairs if context is not None}


def summed(terms: Mapping[str, Floats]) -> Scores | None:
    return Scores(sum(terms.values()), terms=terms) if terms else None  # type: ignore[arg-type]


def moves_on(query: Query) -> bool:
    """Whether the query asks for a move from a known place."""
    return query.horizon == "next" and query.place >= 0


def passes(count: int) -> Iterable[int]:
    return track(range(count), "Training", count)


def shuffles(random: np.random.Generator, n_examples: int, count: int) -> Iterable[np.ndarray]:
    """The order of the examples in each epoch."""
    return (random.permutation(n_examples) for _ in passes(count))


class Descent(Protocol):
    """The settings of stochastic gradient descent."""

    @property
    def factors(self) -> int: ...
    @property
    def epochs(self) -> int: ...
    @property
    def rate(self) -> float: ...
    @property
    def decay(self) -> float: ...
    @property
    def negatives(self) -> int: ...
    @property
    def spread(self) -> float: ...


def factors_of(default: int) -> int:
    return setting(
        default=default, help="Length of a latent vector.", ge=1, le=512, search=[16, 32, 64, 128]
    )


def epochs_of(default: int) -> int:
    return setting(
        default=default, help="Passes over the data.", ge=1, le=2000, search=(5, 100), log=True
    )


def rate_of(default: float) -> float:
    search = default / 5, default * 3
    return setting(default=default, help="Learning rate.", gt=0, le=1, search=search, log=True)


def decay_of(default: float) -> float:
    text = "L2 penalty on the vectors that a step touches."
    search = default / 30, min(1.0, default * 10)
    return setting(default=default, help=text, ge=0, le=1, search=search, log=True)


def negatives_of(default: int, least: int = 1) -> int:
    text = "Negatives drawn for each example in each epoch."
    return setting(default=default, help=text, ge=least, le=100, search=[1, 2, 5, 10, 20])


def spread_of(default: float) -> float:
    return setting(default=default, help="Scale of the first, random values.", gt=0, le=10)


def unvisited_negatives_of(default: bool) -> bool:
    text = "Draw negatives only from places that the user never visited."
    return setting(default=default, help=text, search=[False, True])


def switch(what: str) -> bool:
    return setting(default=True, help=f"Use {what}.")
