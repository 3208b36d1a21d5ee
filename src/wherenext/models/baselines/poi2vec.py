from typing import ClassVar

import numpy as np

from wherenext.arrays import Bools, Ints
from wherenext.executor import Executor
from wherenext.models import wording
from wherenext.models.eligibility import Filter
from wherenext.models.parameters import Parameters, Shape
from wherenext.models.parts import learned, tree_softmax
from wherenext.models.parts.learned import Learned, summed
from wherenext.models.parts.region_tree import CORNERS, Tree, build_tree
from wherenext.models.parts.sampling import any_other, sets_by, stream_of
from wherenext.models.parts.sessions import session_of, sessions
from wherenext.models.parts.vectors import dots, normal
from wherenext.models.query import Query
from wherenext.models.scorer import Scores
from wherenext.models.settings import Settings, setting


def _leads_upwards(parent: Ints) -> Bools:
    """Or a walk to the root would never end."""
    return (parent < 0) | (parent > np.arange(len(parent)))


class Poi2VecSettings(Settings):
    factors: int = learned.factors_of(64)
    epochs: int = learned.epochs_of(15)
    rate: float = learned.rate_of(0.03)
    decay: float = learned.decay_of(0.003)
    negatives: int = learned.negatives_of(10)
    spread: float = learned.spread_of(0.1)
    square_degrees: float = setting(
        default=0.02,
        help="Side of the square around a place (theta). A region's is up to twice that.",
        ge=0.0001,
        le=360,
        search=(0.003, 0.3),
        log=True,
    )
    context_hours: float = setting(
        default=6.0,
        help="The context is the check-ins of so many hours (tau); 0 leaves it out.",
        ge=0,
        le=8760,
        search=[3.0, 6.0, 12.0, 24.0],
    )


class Poi2Vec(Learned):
    """Word2vec for places: the last hours' check-ins predict the next, down a tree of regions."""

    name = "poi2vec"
    source = "after Feng, Cong, An and Chee, AAAI 2017"
    needs = "time, coordinates"
    settings_type = Poi2VecSettings
    presets: ClassVar = {
        "paper": {"factors": 200, "epochs": 30, "rate": 0.005, "decay": 0.0, "square_degrees": 0.1}
    }
    shapes: ClassVar = {
        "user": Shape(np.float32, "users", "factors"),
        "place": Shape(np.float32, "places", "factors"),
        "fork": Shape(np.float32, "forks", "factors"),
        "parent": Shape(np.int32, "forks", below="forks", check=_leads_upwards),
        "turn": Shape(np.int8, "forks"),
        "leaf_parent": Shape(np.int32, "places", CORNERS, below="forks"),
        "leaf_turn": Shape(np.int8, "places", CORNERS),
        "leaf_share": Shape(np.float32, "places", CORNERS),
    }
    phrases = wording.OF_TERMS | {"context": "people go on to here from where you have just been"}
    serves_strangers = True

    def fit(self, executor: Executor) -> Parameters:
        history, index, settings = self.history, self.history.index, self.settings
        tree = build_tree(
            history.places.lat, history.places.lon, history.checkins, settings.square_degrees
        )
        rows = np.arange(history.n_rows)
        contexts = sets_by(*sessions(index, rows, settings.context_hours, at_least_one=False), rows)
        random = np.random.default_rng(self.seed)
        user = normal(random, settings.spread, history.n_users, settings.factors)
        place = normal(random, settings.spread, history.n_places, settings.factors)
        fork = np.zeros((len(tree.parent), settings.factors), np.float32)
        sampling = any_other(history.n_places, len(rows)), settings.negatives, stream_of(random)
        rule = float(settings.rate), 1.0 - settings.rate * settings.decay
        for order in learned.shuffles(random, len(rows), settings.epochs):
            examples = order, (index.user, index.place), contexts
            tree_softmax.epoch(*examples, *sampling, tree, (user, place, fork), *rule)
        return {"user": user, "place": place, "fork": fork, **tree._asdict()}

    def score(self, query: Query, eligible: Filter) -> Scores | None:
        place, terms = self.parameters["place"], {}
        if (user := self.row("user", query.user)) is not None:
            terms["taste"] = dots(place, user)
        context = session_of(self.history, query, self.settings.context_hours, at_least_one=False)
        context = context[context < len(place)]
        if query.horizon == "next" and len(context):
            tree = Tree(*(self.parameters[name] for name in Tree._fields))
            chances = tree_softmax.chances(
                tree, self.parameters["fork"], place[context].sum(axis=0)
            )
            # Against an even chance, so that the term is positive where the context is in favour.
            terms["context"] = np.log(len(place) * chances + 1e-300)
        return summed(terms)
