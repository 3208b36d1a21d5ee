"""Putting an exam's questions to a model, through the calls that users make."""

from collections.abc import Iterator
from time import perf_counter

import numpy as np
import polars as pl

from wherenext.data.checkins import Checkins
from wherenext.evaluation.exam import Exam
from wherenext.progress import track
from wherenext.recommender import Recommender

_BATCH = 4000  # lists are marked and dropped, so that memory does not grow with the exam

Batch = tuple[pl.DataFrame, float]
"""Answers as `recommend_many` gives them, numbered by question, and the seconds they took."""


def ask(model: Recommender, exam: Exam) -> Iterator[Batch]:
    return (_at_once if exam.protocol.name in ("sts", "slots") else _in_turn)(model, exam)


def _at_once(model: Recommender, exam: Exam) -> Iterator[Batch]:
    if exam.waypoints.height:
        model.update_places(exam.waypoints)
    if exam.protocol.name == "slots":
        queries = exam.questions.select("user", "at", new_only=True, horizon=pl.lit("someday"))
    else:
        queries = exam.questions.select("user", "at", "recent")
    for first in range(0, queries.height, _BATCH):
        start = perf_counter()
        answers = model.recommend_many(
            queries.slice(first, _BATCH), n=exam.protocol.depth, workers=1
        )
        yield answers.with_columns(pl.col("query") + first), perf_counter() - start


def _in_turn(model: Recommender, exam: Exam) -> Iterator[Batch]:
    protocol, count = exam.protocol, exam.questions.height
    questions = enumerate(exam.questions.select("user", "at", "moment").iter_rows(), start=1)
    shown, seconds, answers = 0, 0.0, []
    for asked, (user, at, moment) in track(questions, "Replaying", count):
        if moment > shown:
            model.observe(Checkins(exam.later[shown:moment], clock=exam.train.clock))
            shown = moment
        start = perf_counter()
        answers.append(model.recommend(user, at, protocol.depth, new_only=protocol.new_only))
        seconds += perf_counter() - start
        if len(answers) == _BATCH or asked == count:
            numbers = np.repeat(np.arange(asked - len(answers), asked), list(map(len, answers)))
            yield pl.concat(answers, rechunk=True).with_columns(query=numbers), seconds
            seconds, answers = 0.0, []
