"""What `fit --from` fits: a model's own check-ins, and those of a server's log."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from wherenext.cli.terminal import note
from wherenext.errors import InputError, require_extra
from wherenext.models.registry import MODELS, built_in, find_scorer
from wherenext.serve.options import log_beside, read_database

if TYPE_CHECKING:
    from wherenext.data.checkins import Checkins
    from wherenext.models.scorer import Scorer


class Earlier(NamedTuple):
    scorer_type: "type[Scorer]"
    checkins: "Checkins"
    options: dict[str, Any]
    """The seed and the rules of privacy, which always carry over."""
    settings: dict[str, Any]
    """Empty if the model is to change."""
    bookmark: dict[str, Any]


def load_with_log(path: Path, db: str | None, model: str | None) -> Earlier:
    from wherenext.recommender.fitting import restore
    from wherenext.store.model_file import load_model

    saved = load_model(path)
    if model is None and saved.model not in MODELS:
        raise InputError(f"{path} holds {saved.model!r:.100}. Give it as --model FILE.py:CLASS.")
    scorer_type = find_scorer(model or saved.model)
    declared = scorer_type.settings_type().to_dict() if scorer_type.name == saved.model else {}
    settings = {name: value for name, value in saved.settings.items() if name in declared}

    # The parameters are about to go, so a model with none takes up the log: outdated ones would
    # be fitted twice.
    plain = built_in("popular")
    held = restore(
        replace(saved, model=plain.name, version=plain.version, settings={}, parameters={})
    )
    db = read_database(db)
    if db is not None or log_beside(path).exists():
        require_extra("wherenext.serve.refit", "serve").take_up_log(held, path, db)
    else:
        note(f"There is no log beside {path} and no --db, so only the file's check-ins count.")
    return Earlier(scorer_type, held.to_checkins(), held.fit_options(), settings, held.bookmark)
