import os
import subprocess
import sys

CALLER = """
import sys
from callee import step
from wherenext.compiled import compiled

@compiled
def total(x):
    return step(x) + 1

print(total(1), sum(total.stats.cache_hits.values()), "numba.np.linalg" in sys.modules)
"""
CALLEE = """
from wherenext.compiled import compiled

SIZE = {}

@compiled
def step(x):
    return x * SIZE
"""


def python(folder, *arguments):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(folder / "cache")}
    command = [sys.executable, "-B", *arguments]
    return subprocess.check_output(command, env=environment, text=True).strip()


def test_the_cache_is_used_without_the_compiler_until_a_callee_elsewhere_changes(tmp_path):
    def run():
        return python(tmp_path, tmp_path / "caller.py")

    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "callee.py").write_text(CALLEE.format(10))
    assert run() == "11 0 True"
    assert run() == "11 1 False"
    (tmp_path / "callee.py").write_text(CALLEE.format(200))
    assert run() == "201 0 True"


GRADIENT = """
import numpy as np
from wherenext.gp.kernel import make_kernel
from wherenext.gp.likelihood import Sample, Workspace, loss_and_gradient

points, gradient = np.random.default_rng(0).normal(size=(5, 100)), np.empty(7)
sample, kernel = Sample.of(points[1:], points[0], 512), make_kernel(1, 0.1, [1, 0.3, 0.2, 0.7])
loss_and_gradient(kernel, sample, Workspace.for_sample(sample), gradient)
print(gradient.tolist())
"""


def test_cached_code_gives_the_same_bits_as_freshly_compiled_code(tmp_path):
    fresh, cached = (python(tmp_path, "-c", GRADIENT) for _ in range(2))
    assert fresh == cached


NESTED = """
import gc
from wherenext.compiled import compiled, nested

@nested()
def checked(x):
    if x < 0:
        raise ValueError("below zero")
    return 2 * x

@compiled
def caller(x):
    return checked(x) + 1

try:
    caller(-1)
except ValueError as error:
    print(caller(3), error, gc.isenabled())
"""


def test_a_nested_function_runs_and_raises_inside_its_caller_fresh_or_cached(tmp_path):
    (tmp_path / "program.py").write_text(NESTED)
    fresh, cached = (python(tmp_path, tmp_path / "program.py") for _ in range(2))
    assert fresh == cached == "7 below zero True"
