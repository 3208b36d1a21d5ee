"""Handing tasks to a Dask scheduler, and waiting for them."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack
from typing import Any, Self

import dask.config
import distributed

from wherenext.cluster.parcels import Parcel, pack, perform, unchanged
from wherenext.errors import InputError
from wherenext.executor import Cluster, Executor, Result, Task
from wherenext.version import __version__

CONNECT_SECONDS = 10.0
IDLE_SECONDS = 60.0
"""How long work waits while the cluster has no worker."""
_PARCELS_A_THREAD = 16  # enough to even out the load; each costs the scheduler milliseconds
_UNMET = {"wherenext-keeps-copies": 1}  # a resource that no worker has

logger = logging.getLogger("wherenext")


class DaskExecutor(Executor):
    """Connected inside `with`. What it sent leaves the cluster's memory afterwards."""

    def __init__(self, cluster: Cluster) -> None:
        if not (isinstance(cluster, distributed.Client | str) and str(cluster).strip()):
            raise InputError(
                "cluster must be a scheduler's address, such as tcp://127.0.0.1:8786, or a Dask "
                f"Client, not {cluster!r:.100}."
            )
        self._cluster, self._closing = cluster, ExitStack()
        self._shared: dict[int, object] = {}
        self._sent: dict[int, Any] = {}

    def __enter__(self) -> Self:
        self._client: Any = self._cluster
        try:
            if isinstance(self._cluster, str):
                self._client = distributed.Client(
                    self._cluster, timeout=CONNECT_SECONDS, set_as_default=False
                )
                self._closing.callback(self._client.close)
            self.workers = max(1, self._threads())
        except (OSError, ValueError, RuntimeError) as error:
            self._closing.close()
            raise InputError(
                f"No Dask scheduler answers at {self._cluster!s:.100} ({error!s:.200}). Give the "
                "address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
            ) from None
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.close()

    def share(self, *values: object) -> None:
        self._shared |= {id(value): value for value in values}

    def stream(self, work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterator[Result]:
        if not tasks:
            return
        size = max(1, len(tasks) // (self.workers * _PARCELS_A_THREAD))
        sealed, common = pack(work, self._shared)
        packed = [pack(tasks[at : at + size], self._shared) for at in range(0, len(tasks), size)]
        needs = [sorted(own | common) for _, own in packed]
        try:
            # Dask would warn of large tasks and advise scattering, which a worker's death undoes.
            with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 PB"}):
                futures = self._client.map(
                    perform,
                    [parcel for parcel, _ in packed],
                    [[self._stored(key) for key in keys] for keys in needs],
                    needs,
                    work=self._send(sealed),
                    version=__version__,
                    pure=False,
                )
            for future in futures:
                self._closing.callback(future.release)
            for future in futures:
                yield from self._results(future)
        except distributed.KilledWorker:
            raise InputError(
                "One task ended several of the cluster's workers. Give them more memory."
            ) from None
        except (OSError, CancelledError, distributed.client.ClosedClientError) as error:
            raise InputError(
                f"The cluster's scheduler was lost ({type(error).__name__}). Start it again."
            ) from None

    def _stored(self, key: int) -> Any:
        if key not in self._sent:
            self._sent[key] = self._send(pack(self._shared[key], {})[0])
            self._keep_copies(self._sent[key])
        return self._sent[key]

    def _keep_copies(self, stored: Any) -> None:
        """Dask drops copies beyond one for each waiting task, so a worker would fetch and open the
        data again after any pause. These tasks wait until the end, as no worker can run them."""
        keepers = self._client.map(
            unchanged, [stored] * len(self._client.nthreads()), resources=_UNMET, pure=False
        )
        for keeper in keepers:
            self._closing.callback(keeper.release)

    def _send(self, parcel: Parcel) -> Any:
        future = self._client.submit(unchanged, parcel, pure=False)
        self._closing.callback(future.release)
        return future

    def _results(self, future: Any) -> list[Any]:
        done, manned, said = threading.Event(), time.monotonic(), False
        future.add_done_callback(lambda _: done.set())
        while not done.wait(1):
            if self._threads():
                manned = time.monotonic()
            elif time.monotonic() - manned > IDLE_SECONDS:
                raise InputError(
                    f"The cluster has had no worker for {IDLE_SECONDS:g} s. "
                    "Start some with `dask worker ADDRESS`."
                )
            elif not said:
                logger.warning("Waiting for the cluster to have a worker.")
                said = True
        results: list[Any] | Exception = future.result()
        future.release()
        if isinstance(results, Exception):
            raise results
        return results

    def _threads(self) -> int:
        return sum(self._client.nthreads().values())
