"""`blend` as the recommender sees it."""

import math
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from wherenext.arrays import Ints
from wherenext.executor import Executor
from wherenext.history.history import Change
from wherenext.models.blend.answering import Desk, Ready
from wherenext.models.blend.asking import to_question
from wherenext.models.blend.explaining import to_reason, to_terms
from wherenext.models.blend.heads import PRIOR, TASKS, Head
from wherenext.models.blend.pad import SLOTS, make_pad
from wherenext.models.blend.pipeline import gather
from wherenext.models.blend.world import (
    KINDS,
    World,
    choose_kinds,
    count_rows,
    lift,
    refreshed,
    whole_world,
)
from wherenext.models.eligibility import Filter
from wherenext.models.parameters import Parameters, Shape
from wherenext.models.parts.slots import rows_of_users
from wherenext.models.query import Query
from wherenext.models.scorer import Scorer, Scores
from wherenext.models.settings import Settings, setting


class BlendSettings(Settings):
    questions: int = setting(
        default=100_000, ge=0, le=2_000_000, help="the most check-ins to learn from"
    )


class Blend(Scorer):
    """Learns to rank a few hundred candidates on habits, time, distance, category and company."""

    name = "blend"
    needs = "times, coordinates; categories and friends optional"
    settings_type = BlendSettings
    settings: BlendSettings
    version = 2
    serves_strangers = True
    gives_probabilities = True
    scores_few = True
    shapes = {  # noqa: RUF012
        "kinds": Shape(np.int16, "categories"),
        **{
            key: Shape(np.float32, *array.shape)
            for task in TASKS
            for key, array in PRIOR.to_parameters(task).items()
        },
    }

    def fit(self, executor: Executor) -> Parameters:
        from wherenext.models.blend.learning.curriculum import learn

        kinds = choose_kinds(self.history)
        work = partial(learn, self.history, kinds, self.settings.questions, self.seed)
        heads = dict(zip(TASKS, executor.map(work, TASKS, "Learning"), strict=True))
        parameters: Parameters = {"kinds": kinds}
        for task, head in heads.items():
            parameters |= head.to_parameters(task)
        if untrained := [task for task, head in heads.items() if not head.ranker.output.any()]:
            self.notes.append(
                "There are too few check-ins to learn from, so blend answers some questions "
                f"({', '.join(untrained)}) by fixed rules of habit, nearness and popularity. "
                "Those scores are only rough probabilities."
            )
        return parameters

    @cached_property
    def _kinds(self) -> Ints:
        return np.clip(self.parameters["kinds"], 0, KINDS - 1)

    @cached_property
    def world(self) -> World:
        return whole_world(self.history, self._kinds)

    @cached_property
    def _latest(self) -> int:
        return int(self.history.index.utc.max()) if self.history.n_rows else 0

    @cached_property
    def _heads(self) -> dict[str, Ready]:
        return {name: Ready(Head.from_parameters(self.parameters, name)) for name in TASKS}

    @cached_property
    def _desks(self) -> deque[Desk]:
        return deque(maxlen=8)

    def score(self, query: Query, eligible: Filter) -> Scores:
        if query.user < 0 and not len(query.recent.place):
            query = replace(query, horizon="next")  # only those heads have met people with no past
        untimed = query.horizon == "next" and not query.timed
        ready = self._heads["untimed" if untimed else query.horizon]
        desk, world = self._take_desk(query.n), self.world
        desk.question[0] = to_question(self.history, query, eligible, self._latest)
        gather(world, desk.pad, eligible, query.recent, ready.voting, ready.cutting)
        desk.shortlist(world)
        chances = desk.probabilities(ready, *_outcomes(query, eligible, desk))
        terms = None
        if query.explain and len(chances):
            terms = to_terms(ready.head, desk.inputs(), desk.rough_inputs(), chances)
        scores = Scores(chances, desk.places(), terms=terms)
        self._desks.append(desk)
        return scores

    def reason(self, query: Query, place: int, terms: Mapping[str, float]) -> str:
        return to_reason(self.history, query, place, terms)

    def profile(self, user: int) -> dict[str, Any]:
        from wherenext.models.blend.profile import describe_habits

        return describe_habits(self.history, user)

    def before_observe(self, users: Ints) -> None:
        if self.has_cached("world"):
            count_rows(self.world, rows_of_users(self.history, users), -1)

    def after_observe(self, change: Change) -> None:
        index = self.history.index
        if self.has_cached("_latest") and len(change.rows):
            self._latest = max(self._latest, index.utc.item(change.rows[-1]))
        if self.has_cached("world"):
            self.world = refreshed(self.world, self.history, self._kinds, change)
            count_rows(self.world, rows_of_users(self.history, change.users), 1)
            lift(self.world, index.place[change.rows])

    def _take_desk(self, wanted: int) -> Desk:
        users, places = self.history.n_users, self.history.n_places
        slots = SLOTS if wanted <= SLOTS // 4 else SLOTS + wanted
        with suppress(IndexError):
            desk = self._desks.pop()
            pad = desk.pad
            if len(pad.met) >= users and len(pad.slot_of) >= places and len(desk.slots) == slots:
                return desk
        return Desk(make_pad(users + users // 8 + 64, places + places // 8 + 64, slots))


def _outcomes(query: Query, eligible: Filter, desk: Desk) -> tuple[float, float]:
    """How much of "an eligible place that we missed" and of "any other place" stays possible."""
    if query.horizon == "someday":
        return 0.0, 0.0
    if len(eligible.categories) or eligible.within_km < math.inf:
        now = desk.pad.now[0]
        return float(now["slots"] / (now["slots"] + now["refused"] + 1)), 0.0
    return 1.0, float(not eligible.new_only and not len(eligible.excluded))
