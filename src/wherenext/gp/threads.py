"""Holding BLAS to one thread. Its own threads slow small problems down, and change last digits."""

import threading
from collections.abc import Iterable
from functools import cached_property
from typing import Any


class _OneThread:
    """Enter it in each thread that calls BLAS, since MKL and OpenMP keep a limit for each thread.

    Other libraries keep one for the process, so it stands until the last thread inside has left.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._before: list[int] = []

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._before = [library.num_threads for library in self._libraries]
            self._set(1 for _ in self._libraries)
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._set(self._before)

    @cached_property
    def _libraries(self) -> Any:
        import scipy.linalg  # noqa: F401  # only a library that is loaded can be found
        from threadpoolctl import ThreadpoolController

        return ThreadpoolController().select(user_api="blas").lib_controllers

    def _set(self, counts: Iterable[int]) -> None:
        from threadpoolctl import OpenBLASController

        # threadpoolctl gives OpenBLAS to the first thread that sets its limit, and silently ignores
        # the others. So take it from whichever thread has it, and leave it free.
        OpenBLASController.clear_controlling_thread(force=True)
        for library, count in zip(self._libraries, counts, strict=True):
            library.set_num_threads(count)
        OpenBLASController.clear_controlling_thread(force=True)


one_thread = _OneThread()
