"""Many queries, in tasks that threads or a cluster's workers can take."""

from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any

import numpy as np

from wherenext.executor import Executor
from wherenext.models.eligibility import Filter
from wherenext.models.query import Query
from wherenext.models.scorer import Scorer, Scores
from wherenext.recommender.answers import Answer, answer, consult
from wherenext.recommender.request import Request, for_query
from wherenext.store.model_file import Saved, decode_model, encode_model

Numbered = list[tuple[int, Request]]
Respond = Callable[[Numbered], dict[int, Answer]]
_QUERIES_A_TASK, _TRIAL_QUERIES = 100, 9
_PYTHON_SECONDS = 150e-6
"""About so much of each query holds the GIL. A thread pays only if it can fill the rest."""


def answer_all(
    respond: Respond, requests: list[Request], executor: Executor, sparing: bool
) -> list[Answer]:
    """If `sparing`, the first few answers show how many of the executor's threads will pay."""
    # One user's queries run together, so that what a scorer derives for them is reused.
    numbered = sorted(enumerate(requests), key=lambda pair: pair[1].user)
    found: dict[int, Answer] = {}
    if sparing:
        found, seconds = _timed(respond, numbered[:_TRIAL_QUERIES])
        executor = Executor(min(executor.workers, max(1, int(seconds / _PYTHON_SECONDS))))
    starts = range(len(found), len(numbered), _QUERIES_A_TASK)
    tasks = [numbered[at : at + _QUERIES_A_TASK] for at in starts]
    for some in executor.map(respond, tasks, "Answering"):
        found |= some
    return [found[number] for number in range(len(requests))]


def _timed(respond: Respond, numbered: Numbered) -> tuple[dict[int, Answer], float]:
    """With the median time, as the very first answer may also build caches."""
    found: dict[int, Answer] = {}
    clock = [perf_counter()]
    for one in numbered:
        found |= respond([one])
        clock.append(perf_counter())
    return found, float(np.median(np.diff(clock))) if found else 0.0


def answer_some(
    scorer: Scorer, resolve: Callable[[Request], tuple[Query, Filter]], numbered: Numbered
) -> dict[int, Answer]:
    """Each step for all before the next step, so that its code stays in the processor's caches."""
    asked = {number: for_query(number, resolve, request) for number, request in numbered}
    scores: Iterable[Scores | None] = (
        for_query(number, consult, scorer, *one) for number, one in asked.items()
    )
    if scorer.scores_few:
        scores = list(scores)
    return {
        number: for_query(number, answer, scorer, *one, given)
        for (number, one), given in zip(asked.items(), scores, strict=True)
    }


class Travelling:
    """Leaves for a worker as the bytes of a model file, and arrives as that model's `Respond`."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer

    def __reduce__(self) -> tuple[Any, ...]:
        return _arrive, (b"".join(encode_model(Saved.of(self._scorer, {}))), type(self._scorer))


def _arrive(content: bytes, scorer_type: type[Scorer]) -> Respond:
    from wherenext.recommender.fitting import restore

    writable = np.frombuffer(content, np.uint8).copy()  # the kind of array that is compiled for
    return restore(decode_model(writable, "The model sent"), scorer_type)._answer_some
