"""What is learned, in what order, from how many questions."""

from collections.abc import Sequence

import numpy as np

from wherenext.arrays import Ints
from wherenext.gp.threads import one_thread
from wherenext.history.history import History
from wherenext.models.blend.heads import PRIOR, TASKS, Head
from wherenext.models.blend.learning import examples
from wherenext.models.blend.learning.questions import Lesson, next_lessons, someday_lessons
from wherenext.models.blend.learning.training import Course, train

FEWEST = 300
"""With fewer usable questions, a network stays as it began."""
_FOR_VOTES, _FOR_CUT = 100_000, 10_000
_DRAWN = 28
_VOTING, _CUTTING, RANKING = Course(3), Course(8, batch=64, discovery=1.0), Course(4, decay=0.08)


def learn(history: History, kinds: Ints, questions: int, seed: int, task: str) -> Head:
    random = np.random.default_rng([seed, TASKS.index(task)])
    with one_thread:
        head, described = prepare(history, kinds, questions, task, random)
        if described is None:
            return head
        return head._replace(ranker=train(head.ranker, described, RANKING, random))


def prepare(
    history: History, kinds: Ints, questions: int, task: str, random: np.random.Generator
) -> tuple[Head, examples.Examples | None]:
    """Learn the votes, then the first cut on those, and describe the ranker's examples by both."""
    head = PRIOR
    if task != "someday":
        timed = task == "next"
        lessons = next_lessons(history, questions if timed else questions // 2, timed, random)
        voted = examples.vote_examples(_some(lessons[:1], _FOR_VOTES, random), kinds, head, random)
        if voted.count >= FEWEST:
            head = head._replace(votes=train(head.votes, voted, _VOTING, random))
    else:
        lessons = list(someday_lessons(history, questions // 3, random))
    for_cut = _some(lessons, min(_FOR_CUT, max(questions // 12, 4 * FEWEST)), random)
    pooled = examples.cut_examples(for_cut, kinds, head, random)
    if pooled.count < FEWEST:
        return head, None
    head = head._replace(cut=train(head.cut, pooled, _CUTTING, random))
    return head, examples.ranking_examples(lessons, kinds, head, random, _DRAWN)


def _some(lessons: Sequence[Lesson], most: int, random: np.random.Generator) -> list[Lesson]:
    return [lesson.some(most // len(lessons), random) for lesson in lessons]
