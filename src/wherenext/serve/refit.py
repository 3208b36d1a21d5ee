"""A model with all that a server's log has taken since, ready to be fitted again."""

from contextlib import closing
from pathlib import Path

from wherenext.errors import InputError
from wherenext.recommender import Recommender
from wherenext.serve import database, deletions, replay
from wherenext.serve.log import Unavailable, WriteLog


def take_up_log(model: Recommender, model_file: Path, db: str | None) -> None:
    """A log that is not there is a mistake: making an empty one would hide it."""
    with closing(WriteLog(database.locate(db, model_file), create=False)) as log:
        try:
            inherited = log.deletions(up_to=0) | deletions.left_beside(model, model_file, log)
            deletions.apply(model, inherited, log)
            replay.catch_up(model, log)
            deletions.list_in(model, log.deletions(up_to=replay.position(model, log)))
        except Unavailable as error:
            raise InputError(f"Cannot read the log at {log.title}: {error}") from None
