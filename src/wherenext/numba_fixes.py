"""Where `compiled` departs from Numba's ways of compiling and caching. It uses its internals."""

import gc
import hashlib
import os
from collections.abc import Callable
from functools import cache
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba.cpython.hashing  # noqa: F401  # defines symbols that cached code may link to
import numpy as np
from llvmlite.binding import Linkage, create_new_module_pass_manager
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.runtime import rtsys

_GENERATION = 3  # raise it when the same source is to compile to other code


class SelfContainedCompiler(Compiler):  # type: ignore[misc]
    """Makes a function run its own copies of its callees, so that its results never vary.

    Numba optimises a callee again inside each caller, which may reorder its sums again. It then
    links every caller to whichever copy the process happened to compile or load first.
    """

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        kind = _Callee if self.state.flags.no_cpython_wrapper else _Library
        self.state.library = kind(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        collecting = gc.isenabled()
        gc.disable()  # it would walk the compiler's millions of live objects over and over
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class _Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Not the entry from Python, which is long, and is optimised with the whole module."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration and not function.name.startswith("_ZN7cpython"):
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)

    def _finalize_final_module(self) -> None:
        # Callers get a module in which copies still merge, or they would multiply at each level.
        self._finalized = True
        self._get_module_for_linking()
        self._hide_functions()
        super()._finalize_final_module()

    def _hide_functions(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal


class _Callee(_Library):
    """Only its callers' copies ever run, so it is spared an optimisation and machine code."""

    def _optimize_final_module(self) -> None:
        pass

    def _hide_functions(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = Linkage.internal
        passes = create_new_module_pass_manager()
        passes.add_global_dead_code_eliminate_pass()
        passes.run(self._final_module, self._codegen._pass_builder())


class CalleeAwareCache(FunctionCache):  # type: ignore[misc]
    """Numba notices a change to a function's own file only, and would run stale callees."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Two processes that compile at once would file different signatures under one number.
        name = f"{self._impl.filename_base}.{os.urandom(4).hex()}"
        self._cache_file._data_name_pattern = name + ".{number:d}.nbc"

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Cached code needs only the runtime. Numba would load its whole compiler, and SciPy."""
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        return super()._index_key(sig, codegen), _fingerprint(self._py_func), _GENERATION


@cache
def _fingerprint(function: FunctionType) -> str:
    """A digest of the function's code, and of the functions and constants that it names."""
    code = function.__code__
    scopes = [function.__globals__] + [
        vars(value)
        for name in code.co_names
        if isinstance(value := function.__globals__.get(name), ModuleType)
        and value.__name__.startswith("wherenext")
    ]
    literals = [c.co_code if isinstance(c, CodeType) else c for c in code.co_consts]
    parts: list[object] = [code.co_code, code.co_names, literals]
    for value in (scope.get(name) for name in code.co_names for scope in scopes):
        callee = getattr(value, "py_func", None)
        if callee is not None and callee is not function:
            parts.append(_fingerprint(callee))
        elif isinstance(value, int | float | str | tuple):
            parts.append(value)
        elif isinstance(value, np.ndarray):
            parts.append(value.tobytes())
    return hashlib.sha256(repr(parts).encode()).hexdigest()
