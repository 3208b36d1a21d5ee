from concurrent.futures import ThreadPoolExecutor

import pytest
import scipy.linalg  # noqa: F401
from threadpoolctl import threadpool_info, threadpool_limits

from wherenext.gp.threads import one_thread


def threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture
def elsewhere():
    """Calls a function in a second thread, while BLAS is set to two by this one."""
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as pool:
        yield lambda function: pool.submit(function).result()


def test_any_thread_can_set_the_limit_whichever_set_it_last(elsewhere):
    def inside():
        with one_thread:
            return threads()

    assert [elsewhere(inside), inside(), elsewhere(inside)] == [{1}] * 3
    assert threads() == {2}


def test_the_limit_stands_until_the_last_thread_leaves(elsewhere):
    with one_thread:
        elsewhere(one_thread.__enter__)
    assert elsewhere(threads) == {1}
    elsewhere(one_thread.__exit__)
    assert threads() == {2}
