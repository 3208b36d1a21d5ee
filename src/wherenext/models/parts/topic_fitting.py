"""Fitting TRM: sweeps of the sampler, with the densities of time and position fitted in between."""

from typing import Protocol

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.data.units import DAY, MINUTE
from wherenext.history.history import History
from wherenext.models.parameters import Parameters
from wherenext.models.parts import topic_sampler as sampler
from wherenext.models.parts.learned import passes
from wherenext.models.parts.plane import axes_at_centre, flattened
from wherenext.models.parts.sampling import stream_of
from wherenext.models.parts.topic_sampler import MINUTES, Counts, Visits, relative

_LLOYD_ROUNDS = 10


class Priors(Protocol):
    @property
    def topics(self) -> int: ...
    @property
    def regions(self) -> int: ...
    @property
    def user_prior(self) -> float: ...
    @property
    def word_prior(self) -> float: ...
    @property
    def place_prior(self) -> float: ...


def fit_topics(history: History, priors: Priors, sweeps: int, timed: bool, seed: int) -> Parameters:
    index, random = history.index, np.random.default_rng(seed)
    rows = np.argsort(index.place, kind="stable")
    place = index.place[rows]
    axes = axes_at_centre(history.places.points[history.places.located])
    flat = flattened(history.places.points, axes)
    visits = Visits(
        np.searchsorted(place, np.arange(history.n_places + 1)),
        index.user[rows],
        index.local[rows] % DAY // MINUTE,
        random.integers(priors.topics, size=len(rows)),
        _k_means(flat, history.checkins, priors.regions, random)[place],
    )
    categories, kind = np.unique(history.places.category, return_inverse=True)
    words_of_kind = words_of(categories, history.categories.parents)
    words, stream = words_of_kind[kind], stream_of(random)
    counts = count_visits(visits, words, history.n_users, priors)
    minutes = sampler.share_of_day(np.arange(MINUTES) / 60)
    times, positions = minutes[visits.minute], flat[place]

    def densities() -> tuple[Floats, Floats]:
        betas = sampler.fit_betas(times, visits.topic, priors.topics)
        normals = sampler.fit_normals(positions, visits.region, priors.regions)
        return betas if timed else np.ones_like(betas), normals

    for _ in passes(sweeps):
        betas, normals = densities()
        timing = relative(sampler.log_betas(minutes, betas))
        siting = relative(sampler.log_normals(flat, normals))
        sampler.sweep(visits, words, counts, timing, siting, float(priors.place_prior), stream)

    betas, normals = densities()
    user_topic, user_region = (
        table / table.sum(axis=1, keepdims=True)
        for table in (counts.user_topic, counts.user_region)
    )
    logs = np.vstack([np.log(counts.word_topic / counts.words_of_topic), np.zeros(priors.topics)])
    lengths = (words_of_kind >= 0).sum(axis=1, keepdims=True)
    cells, times_in_cell = np.unique(
        (place.astype(np.int64) * priors.topics + visits.topic) * priors.regions + visits.region,
        return_counts=True,
    )
    in_cell = np.unravel_index(cells, (history.n_places, priors.topics, priors.regions))
    return {
        "axes": axes,
        "user_topic": user_topic,
        "user_region": user_region,
        "region_share": np.average(user_region, axis=0, weights=index.by_user.size),
        "topic_time": betas,
        "region_site": normals,
        "kind_topic": np.exp(logs[words_of_kind].sum(axis=1) / lengths),
        "kind_of_place": kind.astype(np.int32),
        "topic_region": counts.topic_region,
        "cell_visits": times_in_cell.astype(np.int32),
    } | {
        f"cell_{name}": numbers.astype(np.int32)
        for name, numbers in zip(("place", "topic", "region"), in_cell, strict=True)
    }


def words_of(categories: Ints, parents: list[int]) -> Ints:
    """Each category's words, padded with -1: itself and all above it. Having none is a word too."""
    above = np.array([*parents, -1, -1])
    levels = [np.where(categories < 0, len(parents), categories)]
    while (above[levels[-1]] >= 0).any():
        levels.append(above[levels[-1]])
    paths = np.stack(levels, axis=1)
    return np.where(paths >= 0, np.searchsorted(np.unique(paths[paths >= 0]), paths), -1)


def count_visits(visits: Visits, words: Ints, n_users: int, priors: Priors) -> Counts:
    def table(rows: Ints, columns: Ints, shape: tuple[int, int], prior: float) -> Floats:
        codes = rows.astype(np.int64) * shape[1] + columns
        return np.bincount(codes, minlength=shape[0] * shape[1]).reshape(shape) + float(prior)

    topics, regions = priors.topics, priors.regions
    spoken = words.repeat(np.diff(visits.start), axis=0)
    speakers = visits.topic[np.nonzero(spoken >= 0)[0]]
    word_topic = table(spoken[spoken >= 0], speakers, (words.max() + 1, topics), priors.word_prior)
    return Counts(
        table(visits.user, visits.topic, (n_users, topics), priors.user_prior / topics),
        table(visits.user, visits.region, (n_users, regions), priors.user_prior / regions),
        word_topic,
        word_topic.sum(axis=0),
        table(visits.topic, visits.region, (topics, regions), len(words) * priors.place_prior),
    )


def _k_means(flat: Floats, weights: Ints, count: int, random: np.random.Generator) -> Ints:
    """Each place's cluster, weighing it by its check-ins."""
    from scipy.spatial import KDTree

    centres = random.choice(flat, count, p=weights / weights.sum())
    for _ in range(_LLOYD_ROUNDS):
        nearest = np.asarray(KDTree(centres).query(flat)[1], np.int64)
        mass, sums = np.bincount(nearest, weights, count), np.zeros_like(centres)
        np.add.at(sums, nearest, flat * weights[:, None])
        centres[mass > 0] = sums[mass > 0] / mass[mass > 0, None]
    return nearest
