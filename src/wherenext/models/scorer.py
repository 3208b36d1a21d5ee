"""What a model is: something that gives places a score."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, ClassVar

from wherenext.arrays import Array, Ints
from wherenext.executor import Executor
from wherenext.history.history import Change, History
from wherenext.models.eligibility import Filter
from wherenext.models.parameters import Parameters, Shape
from wherenext.models.query import Query
from wherenext.models.settings import Settings


@dataclass(slots=True)
class Scores:
    """Some places with their scores, in any order. The recommender filters and ranks them.

    If too few of them are eligible, or finite, the fallback fills the list from the other places.
    """

    values: Array
    places: Ints | None = None
    """Distinct places. None means 0, 1, 2 and so on."""
    second: Array | None = None
    """Orders equal values, the highest first."""
    terms: Mapping[str, Array | float] | None = None
    """Where the query asks to explain: the terms of the score, for each place or for all."""


class Scorer:
    """Subclass this, and write `score`. Several threads may call it at once.

    State has two homes. What `fit` returns is saved, and comes back as `self.parameters`.
    Anything else is a `functools.cached_property` derived from those and from `self.history`,
    and is dropped whenever the history changes, unless the hooks below keep it up to date.
    """

    name: ClassVar[str] = ""
    """By default, the name of the class."""
    source: ClassVar[str] = ""
    """The paper that it comes from."""
    needs: ClassVar[str] = ""
    """What it uses, besides who went where."""
    settings_type: ClassVar[type[Settings]] = Settings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {}
    shapes: ClassVar[Mapping[str, Shape]] = {}
    """One for each parameter."""
    version: ClassVar[int] = 1
    """Raise it when saved parameters stop meaning the same: they are then fitted again."""
    serves_strangers: ClassVar[bool] = False
    """Whether `score` takes queries of unknown users. If not, the fallback answers them."""
    gives_probabilities: ClassVar[bool] = False
    """Whether a score is the chance that the place is next. `evaluate` then checks calibration."""
    scores_few: ClassVar[bool] = False
    """Whether `score` gives a shortlist, in new arrays. A batch then scores many before ranking."""
    fits_on_cluster: ClassVar[bool] = False
    """Whether the tasks that `fit` gives its executor carry little enough to be worth sending."""

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__)

    def __init__(self, history: History, settings: Any, seed: int) -> None:
        self.history = history
        self.settings = settings
        self.seed = seed
        self.parameters: Parameters = {}
        self.notes: list[str] = []
        """What the user should hear about the fit."""

    def fit(self, executor: Executor) -> Parameters:
        return {}

    def score(self, query: Query, eligible: Filter) -> Scores | None:
        """None leaves the query to the fallback."""
        raise NotImplementedError

    def reason(self, query: Query, place: int, terms: Mapping[str, float]) -> str:
        """One plain sentence on why this place, from its terms."""
        return ", ".join(f"{name.replace('_', ' ')} {value:.3g}" for name, value in terms.items())

    def profile(self, user: int) -> dict[str, Any]:
        """What the model has learned of a user, in values that JSON can hold."""
        return {}

    def before_observe(self, users: Ints) -> None:
        """These users are about to get new rows: the moment to take them out of shared counts.

        `history.index` is still the old one, though new ids are already numbered.
        """

    def after_observe(self, change: Change) -> None:
        """Follow new rows. A change that is `reshaped` calls `drop_caches` in place of this."""
        self.drop_caches()

    def drop_caches(self) -> None:
        scorer_type: type = type(self)
        for name in _cached_names(scorer_type):
            vars(self).pop(name, None)

    def has_cached(self, name: str) -> bool:
        return name in vars(self)


@cache
def _cached_names(scorer_type: type) -> list[str]:
    members = (member for base in scorer_type.__mro__ for member in vars(base).items())
    return [name for name, member in members if isinstance(member, cached_property)]
