from typing import ClassVar

import numpy as np

from wherenext.arrays import Floats, Ints
from wherenext.executor import Executor
from wherenext.models import wording
from wherenext.models.eligibility import Filter
from wherenext.models.parameters import Parameters, Shape
from wherenext.models.parts import bpr, learned
from wherenext.models.parts.learned import Learned, summed
from wherenext.models.parts.sampling import Negatives, any_other
from wherenext.models.parts.sessions import moves, session_of, sessions, usual_origins
from wherenext.models.parts.vectors import mean_of
from wherenext.models.query import Query
from wherenext.models.scorer import Scores
from wherenext.models.settings import Settings, setting


class FpmcSettings(Settings):
    factors: int = learned.factors_of(64)
    epochs: int = learned.epochs_of(20)
    rate: float = learned.rate_of(0.06)
    decay: float = learned.decay_of(0.01)
    negatives: int = learned.negatives_of(10)
    spread: float = learned.spread_of(0.01)
    basket_hours: float = setting(
        default=0.0,
        help="The basket is the current place and the check-ins of so many hours.",
        ge=0,
        le=8760,
        search=[0.0, 6.0, 24.0],
    )
    transition: bool = learned.switch("the current place")


class Fpmc(Learned):
    """A factorised Markov chain for each user: their taste, plus what follows the current place."""

    name = "fpmc"
    source = "Rendle, Freudenthaler and Schmidt-Thieme, WWW 2010"
    needs = "order"
    settings_type = FpmcSettings
    presets: ClassVar = {"paper": {"factors": 32, "epochs": 15, "rate": 0.01, "decay": 0.001}}
    shapes: ClassVar = {
        "user": Shape(np.float32, "users", "factors"),
        "origin": Shape(np.float32, "places", "factors"),
        "place": Shape(np.float32, 2, "places", "factors"),
    }
    phrases = wording.OF_TERMS
    serves_strangers = True

    def fit(self, executor: Executor) -> Parameters:
        rows, _ = moves(self.history.index)
        return self._train(rows, any_other(self.history.n_places, len(rows)))

    def _train(self, rows: Ints, negatives: Negatives) -> Parameters:
        history, index, settings = self.history, self.history.index, self.settings
        if not len(rows):
            self.notes.append(f"{self.name} found no move from one check-in to the next to learn.")
        examples, basket = sessions(index, rows, settings.basket_hours, at_least_one=True)
        weights = settings.transition / np.bincount(examples)[examples]
        terms = [
            bpr.Term(history.n_users, index.user[rows]),
            bpr.Term(history.n_places, basket, weights, examples),
        ]
        (user, origin), place = bpr.train(
            terms, index.place[rows], negatives, history.n_places, settings, self.seed
        )
        return {"user": user, "origin": origin, "place": place}

    def score(self, query: Query, eligible: Filter) -> Scores | None:
        return summed(self._terms(query))

    def _terms(self, query: Query) -> dict[str, Floats]:
        contexts = {"taste": self.row("user", query.user), "transition": self._basket(query)}
        return learned.products(contexts, self.parameters["place"])

    def _basket(self, query: Query) -> Floats | None:
        if not self.settings.transition:
            return None
        if query.horizon == "someday":
            places = usual_origins(self.history, query.user)
        elif not self.settings.basket_hours:
            return self.row("origin", query.place)
        else:
            places = session_of(self.history, query, self.settings.basket_hours, at_least_one=True)
        return mean_of(self.parameters["origin"], places)
