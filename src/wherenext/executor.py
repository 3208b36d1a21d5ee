"""The one way that work is split: among threads here, or among the workers of a cluster."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self, TypeVar

from wherenext.errors import InputError, require_extra
from wherenext.progress import track

Task = TypeVar("Task")
Result = TypeVar("Result")
Cluster = Any
"""The address of a Dask scheduler, or a `distributed.Client`."""

MOST_WORKERS = 1024


@dataclass
class Executor:
    """Runs independent tasks. A task carries its own data and seed, so workers change no result."""

    workers: int = 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def share(self, *values: object) -> None:
        """Name objects that several tasks hold and none changes. A worker gets each only once."""

    def map(
        self, work: Callable[[Task], Result], tasks: Sequence[Task], label: str
    ) -> list[Result]:
        """Results in the order of the tasks. `work` is a module's function, or a partial of one."""
        return list(track(self.stream(work, tasks), label, len(tasks)))

    def stream(self, work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
        """As `map`, but each result as soon as it and those before it are ready."""
        if self.workers == 1 or len(tasks) < 2:
            yield from map(work, tasks)
            return
        pool = ThreadPoolExecutor(self.workers)
        try:
            yield from pool.map(work, tasks)
        finally:
            pool.shutdown(cancel_futures=True)


def cores() -> int:
    """How many this process may use."""
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    return len(usable) if usable else os.cpu_count() or 1


def make_executor(workers: int | None = None, cluster: Cluster = None) -> Executor:
    """So many threads, by default one for each core; or a cluster. Use `with`."""
    if workers is None:
        workers = cores()
    elif type(workers) is not int or not 0 < workers <= MOST_WORKERS:
        raise InputError(f"workers must be a whole number from 1 to {MOST_WORKERS}: {workers!r}.")
    if cluster is None:
        return Executor(workers)
    remote: Executor = require_extra("wherenext.cluster.client", "cluster").DaskExecutor(cluster)
    return remote
