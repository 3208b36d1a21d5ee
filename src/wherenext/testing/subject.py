"""The model under test: fitted once, and copied for each test that changes it."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import polars as pl
import pytest

from wherenext.data.checkins import Checkins
from wherenext.errors import InputError
from wherenext.models.registry import find_scorer
from wherenext.models.scorer import Scorer
from wherenext.recommender import Recommender, fit, load
from wherenext.testing.sample import ask, sample


class Subject:
    model: ClassVar[str | type[Scorer]]
    settings: ClassVar[Mapping[str, Any]] = {}

    @classmethod
    def fit(cls, checkins: Checkins) -> Recommender:
        try:
            return fit(checkins, cls.scorer_type(), workers=1, **cls.settings)
        except InputError as error:
            if isinstance(error.__cause__, ModuleNotFoundError):
                pytest.skip(str(error))
            raise

    @classmethod
    @cache
    def scorer_type(cls) -> type[Scorer]:
        return find_scorer(cls.model)

    @classmethod
    @cache
    def fitted(cls) -> Recommender:
        """Shared between tests, so never changed."""
        return cls.fit(sample().known)

    @classmethod
    @cache
    def first_answers(cls) -> list[pl.DataFrame]:
        return ask(cls.fitted())

    @classmethod
    def reloaded(cls, model: Recommender) -> Recommender:
        with saved(model) as path:
            return load(path, cls.scorer_type())

    @classmethod
    def copy(cls) -> Recommender:
        """It has answered already, so that its caches have to follow a change."""
        model = cls.reloaded(cls.fitted())
        ask(model)
        return model


@contextmanager
def saved(model: Recommender) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "model.wn"))
        yield Path(folder, "model.wn")
