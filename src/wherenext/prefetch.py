"""A hint for compiled loops that jump about in arrays too large for the processor's caches."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from wherenext.arrays import Array

AHEAD = 12
"""How many turns of a loop it takes for memory to arrive."""


def _prefetch(_typing: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        entry = builder.gep(context.make_array(array)(context, builder, values[0]).data, values[1:])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        to_read_keep_as_data = map(cgutils.int32_t, (0, 3, 1))
        builder.call(hint, [builder.bitcast(entry, cgutils.voidptr_t), *to_read_keep_as_data])
        return context.get_dummy_value()

    return types.void(array, types.intp), generate


prefetch: Callable[[Array, int], None] = intrinsic(_prefetch)
"""Start loading an entry of a flat array. It changes no result, whatever the index."""
