"""What travels to a cluster's workers, and how they run it.

Dask sees only sealed bytes. So its scheduler unpacks no data, and its logs can quote none.
"""

import io
import pickle
import sys
import threading
import traceback
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any

import cloudpickle

from wherenext.errors import InputError
from wherenext.models.registry import FILE_MODULES
from wherenext.version import __version__


class Parcel:
    """An object as bytes. A worker opens it once, and Dask drops it when no task needs it."""

    def __init__(self, content: bytes) -> None:
        self._content, self._opened, self._lock = content, list[Any](), threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[bytes]]:
        return Parcel, (self._content,)

    def __sizeof__(self) -> int:
        return len(self._content)

    def open(self, shared: Mapping[int, "Parcel"]) -> Any:
        with self._lock:
            if not self._opened:
                self._opened.append(_Opener(self._content, shared).load())
        return self._opened[0]


def pack(value: object, shared: Mapping[int, object]) -> tuple[Parcel, set[int]]:
    """The value without the `shared` objects in it, and the `id`s of those."""
    for name, module in list(sys.modules.items()):
        if name.startswith(FILE_MODULES):  # workers lack such a file
            cloudpickle.register_pickle_by_value(module)
    content = io.BytesIO()
    packer = _Packer(content, shared)
    try:
        packer.dump(value)
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(
            f"This work cannot be sent to a cluster: {error}. If the model is your own, put it in "
            "a package that the workers can import."
        ) from error
    return Parcel(content.getvalue()), packer.needs


def unchanged(parcel: Parcel) -> Parcel:
    """As a task's result, a parcel outlives the workers that held it. Scattered data does not."""
    return parcel


def perform(
    tasks: Parcel, shared: Sequence[Parcel], ids: Sequence[int], work: Parcel, version: str
) -> list[Any] | Exception:
    """On a worker. An error is returned, for the caller to raise: Dask would log its message."""
    if version != __version__:
        return InputError(
            f"A worker has wherenext {__version__}, and this is {version}. Install the same on all."
        )
    parcels = dict(zip(ids, shared, strict=True))
    try:
        return list(map(work.open(parcels), tasks.open(parcels)))
    except ModuleNotFoundError as error:
        return InputError(f"A worker of the cluster lacks {error.name}. Install it there.")
    except Exception as error:
        if not isinstance(error, InputError):
            error.add_note(f"On a worker:\n{traceback.format_exc()}")
        return error


class _Packer(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, shared: Mapping[int, object]) -> None:
        super().__init__(file)
        self._shared, self.needs = shared, set[int]()

    def persistent_id(self, value: object) -> int | None:
        if id(value) not in self._shared:
            return None
        self.needs.add(id(value))
        return id(value)

    def reducer_override(self, value: object) -> Any:
        if type(value) is cached_property:  # in Python 3.11 it holds a lock
            return _named_property, (value.func, value.attrname)
        return super().reducer_override(value)


def _named_property(function: Callable[[Any], Any], name: str) -> object:
    made = cached_property(function)
    made.attrname = name
    return made


class _Opener(pickle.Unpickler):
    def __init__(self, content: bytes, shared: Mapping[int, Parcel]) -> None:
        super().__init__(io.BytesIO(content))
        self._shared = shared

    def persistent_load(self, key: Any) -> Any:
        return self._shared[key].open({})
