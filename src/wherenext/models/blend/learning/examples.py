"""Replaying the log, to describe each training question as serving would have at that moment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.compiled import compiled
from wherenext.models.blend import pipeline
from wherenext.models.blend.columns import LIMIT
from wherenext.models.blend.heads import Head
from wherenext.models.blend.learning.drawing import NEW, TRUE, Draw
from wherenext.models.blend.learning.questions import Lesson
from wherenext.models.blend.pad import POOL, REFUSED, SLOTS, TALLY, Pad, asking, make_pad
from wherenext.models.blend.trail import EVENT
from wherenext.models.blend.world import World, advance, empty_world
from wherenext.models.eligibility import Filter, allows_visited, make_filter
from wherenext.models.query import NO_VISITS

STEP = (LIMIT + 1) / 2**15
"""Squashed signals are kept as 16-bit multiples of this."""
_MOST_DRAWN = 96
_VOTERS = 48


@dataclass
class Examples:
    """Question `q` has the rows `edges[q] : edges[q + 1]`."""

    values: Ints
    offsets: Floats
    """Minus the log of the chance with which the row was drawn."""
    marks: Ints
    shared: Floats
    edges: Ints
    count: int = 0

    @classmethod
    def room_for(cls, questions: int, each: int, width: int, shared: int = 0) -> "Examples":
        rows = questions * each  # what is not filled takes no memory
        return cls(
            np.zeros((rows, width), np.int16),
            np.zeros(rows, np.float32),
            np.zeros(rows, np.uint8),
            np.zeros((questions, shared), np.float32),
            np.zeros(questions + 1, np.int64),
        )

    def add(self, table: Floats, columns: Ints, offsets: Floats, marks: Ints) -> None:
        start = self.edges[self.count]
        _copy(table, columns, offsets, marks, self.values, self.offsets, self.marks, start)
        self.count += 1
        self.edges[self.count] = start + len(columns)


def replay(
    lesson: Lesson, kinds: Ints, head: Head, gather: bool
) -> Iterator[tuple[World, Pad, Filter, int]]:
    """Work each question out on one pad, as far as the user's own places or the whole pool."""
    history = lesson.history
    world, pad = empty_world(history, kinds), make_pad(history.n_users, history.n_places, SLOTS)
    as_it_stood = make_filter(history)._replace(visitors=world.indexes.firsts_by_place.size)
    filters = as_it_stood, as_it_stood._replace(new_only=True)
    voting, cutting, shown = head.votes.packed(), head.cut.packed()[: None if gather else 0], 0
    # As bytes, which NumPy copies much faster than records.
    question, asked = asking(pad).view(np.uint8), lesson.questions[:, None].view(np.uint8)
    steps = (lesson.questions["shown"], lesson.new_only, lesson.truths)
    for number, (until, new_only, truth) in enumerate(
        zip(*map(np.ndarray.tolist, steps), strict=True)
    ):
        if until > shown:
            advance(world, shown, until)
            shown = until
        question[:], eligible = asked[number], filters[new_only]
        pipeline.gather(world, pad, eligible, NO_VISITS, voting, cutting)
        yield world, pad, eligible, truth


def vote_examples(
    lessons: Sequence[Lesson], kinds: Ints, head: Head, random: np.random.Generator
) -> Examples:
    examples, draw = Examples.room_for(_total(lessons), 2 * _VOTERS, len(EVENT)), Draw(random)
    for lesson in lessons:
        for _, pad, _, truth in replay(lesson, kinds, head, gather=False):
            if count := draw.from_events(pad, truth):
                examples.add(pad.inputs, draw.columns[:count], draw.offsets, draw.marks)
    return examples


def cut_examples(
    lessons: Sequence[Lesson], kinds: Ints, head: Head, random: np.random.Generator
) -> Examples:
    examples, draw = Examples.room_for(_total(lessons), _MOST_DRAWN, len(POOL)), Draw(random)
    for lesson in lessons:
        for _, pad, _, truth in replay(lesson, kinds, head, gather=True):
            count = draw.from_pool(pad, truth, 64)
            if (draw.marks[:count] & TRUE).any():
                examples.add(pad.inputs, draw.columns[:count], draw.offsets, draw.marks)
    return examples


def ranking_examples(
    lessons: Sequence[Lesson], kinds: Ints, head: Head, random: np.random.Generator, wanted: int
) -> Examples:
    width = len(pipeline.NAMES)
    examples = Examples.room_for(_total(lessons), wanted + 4, width, pipeline.SHARED)
    draw, in_order = Draw(random), np.arange(_MOST_DRAWN, dtype=np.int32)
    signals = np.zeros((width, _MOST_DRAWN), np.float32)
    shared = np.zeros((pipeline.SHARED, 1), np.float32)
    for lesson in lessons:
        someday = lesson.questions["someday"].any()
        for world, pad, eligible, truth in replay(lesson, kinds, head, gather=True):
            count = draw.from_pool(pad, truth, wanted)
            outcome = _outcome(eligible, pad.slot_of, pad.tally, truth)
            if someday and outcome:
                continue
            pipeline.describe(world, pad, draw.columns[:count], signals, shared)
            if not someday:
                draw.offsets[count : count + 2] = 0
                draw.marks[count : count + 2] = NEW + TRUE * (outcome == 1), TRUE * (outcome == 2)
                count += pipeline.OUTCOMES
            examples.shared[examples.count] = shared[:, 0]
            examples.add(signals, in_order[:count], draw.offsets, draw.marks)
    return examples


def _total(lessons: Sequence[Lesson]) -> int:
    return sum(len(lesson.truths) for lesson in lessons)


@compiled(allocates=False)
def _outcome(eligible: Filter, slot_of: Ints, tally: Floats, truth: int) -> int:
    """0 if the pool holds the truth, 1 if it missed it, and 2 if the truth was not eligible."""
    if slot_of[truth] >= 0:
        return 0 if tally[TALLY.eligible, slot_of[truth]] else 2
    return 1 if slot_of[truth] != REFUSED and allows_visited(eligible, truth, False) else 2


@compiled(allocates=False)
def _copy(
    table: Floats,
    columns: Ints,
    offsets: Floats,
    marks: Ints,
    all_values: Ints,
    all_offsets: Floats,
    all_marks: Ints,
    start: int,
) -> None:
    for at in range(len(columns)):
        all_offsets[start + at], all_marks[start + at] = offsets[at], marks[at]
        for row in range(all_values.shape[1]):
            all_values[start + at, row] = np.int16(np.floor(table[row, columns[at]] / STEP + 0.5))
