"""The one way that hot loops are compiled: by Numba, cached on disk, without the GIL."""

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar, cast, overload

import numba
from numba import types
from numba.extending import models, register_jitable, register_model, typeof_impl

from wherenext.numba_fixes import CalleeAwareCache, SelfContainedCompiler

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T", bound=type)

# Reordering sums lets loops vectorise. NaN and infinity keep their meaning.
REORDER = {"reassoc", "contract", "arcp", "nsz"}


@overload
def compiled(function: F, /) -> F: ...
@overload
def compiled(
    *, inline: bool = False, reorder: bool = False, allocates: bool = True
) -> Callable[[F], F]: ...
def compiled(
    function: F | None = None,
    /,
    *,
    inline: bool = False,
    reorder: bool = False,
    allocates: bool = True,
) -> F | Callable[[F], F]:
    """Compile a function on first use. Division by zero follows NumPy.

    `inline` is for small helpers of inner loops. `allocates=False` promises that the function
    neither makes nor returns an array. That drops reference counting, which otherwise dominates
    both the compile time and the run time of functions that take tuples of arrays.
    """

    def compile_lazily(function: F) -> F:
        options: dict[str, Any] = {"_nrt": allocates, "forceinline": inline}
        dispatcher = numba.njit(
            function,
            nogil=True,
            error_model="numpy",
            fastmath=REORDER if reorder else False,
            no_cfunc_wrapper=True,
            pipeline_class=SelfContainedCompiler,
            **options,
        )
        # With nowhere to write, as in a locked-down container, every process compiles afresh.
        with suppress(RuntimeError):
            dispatcher._cache = CalleeAwareCache(function)
        return cast(F, dispatcher)

    return compile_lazily if function is None else compile_lazily(function)


def nested(*, inline: bool = False) -> Callable[[F], F]:
    """For a function that only compiled code calls; it allocates nothing, and its sums may reorder.

    It gets no entry from Python, which for tuples of many arrays takes a second to compile.
    """

    def register(function: F) -> F:
        options = {"_nrt": False, "forceinline": inline, "fastmath": REORDER}
        register_jitable(
            error_model="numpy",
            no_cfunc_wrapper=True,
            pipeline_class=SelfContainedCompiler,
            **options,
        )(function)
        function.py_func = function  # type: ignore[attr-defined]
        return function

    return register


def settled(function: F) -> F:
    """For a compiled function whose arguments always have the types of its first call's.

    Telling a bundle's type anew takes 15 to 30 µs a call. Nothing checks that it is the same.
    """
    entry = None

    @wraps(function, updated=())
    def call(*arguments: object) -> Any:
        nonlocal entry
        entry = entry or cast(Any, function).compile(tuple(map(numba.typeof, arguments)))
        return entry(*arguments)

    return cast(F, call)


def bundle(kind: T) -> T:
    """For a named tuple of many arrays, which compiled functions then hand on as one value.

    Numba would spell out seven or more arguments for each array, which is slow to compile.
    """
    typeof_impl.register(kind, lambda value, _: _Bundle([*map(numba.typeof, value)], kind))
    return kind


class _Bundle(types.NamedTuple):  # type: ignore[misc]
    pass


@register_model(_Bundle)
class _BundleModel(models.TupleModel):  # type: ignore[misc]
    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, builder: Any, value: Any) -> Any:
        return value

    from_argument = as_argument
