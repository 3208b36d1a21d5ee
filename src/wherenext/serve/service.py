"""A model that follows the log and its own file."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress

from wherenext.errors import InputError
from wherenext.recommender import Recommender, load
from wherenext.serve import database, deletions, replay
from wherenext.serve.entries import Entry
from wherenext.serve.faults import trace_of
from wherenext.serve.log import Unavailable, WriteLog
from wherenext.serve.options import Options
from wherenext.serve.warmup import warm_up

LOG_POLL_SECONDS = 0.1
FILE_POLL_SECONDS = 0.5
logger = logging.getLogger("wherenext")


class Service:
    """The model changes only by replaying the log, so every server on it gives the same answers."""

    def __init__(self, options: Options) -> None:
        self._options = options
        url = database.locate(options.db, options.model_file)
        self._file_seen = self._file_state()
        self.model = self._load()
        self.log = WriteLog(url)
        self.log_readable = self.log_writable = True
        self.reloads = self.refused_files = 0
        self._following = threading.Lock()
        self._stopping = threading.Event()
        try:
            self._prepare(self.model, first_of_its_kind=True)
        except Unavailable as error:
            raise InputError(f"Cannot read the log at {self.log.title}: {error}") from None

    @property
    def is_changing(self) -> bool:
        return self._following.locked()

    def start(self) -> None:
        jobs = {self.catch_up: LOG_POLL_SECONDS, self.reload: FILE_POLL_SECONDS}
        for job in jobs.items():
            threading.Thread(target=self._repeat, args=job, daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        self.log.close()

    def store(self, requests: list[list[Entry]]) -> list[int]:
        """Make each request's entries durable, then count them in the very next answer."""
        try:
            stored = self.log.append(requests, replay.position(self.model, self.log))
        except Unavailable as error:
            self.log_writable = _noted("written", self.log_writable, error)
            raise
        self.log_writable = _noted("written", self.log_writable, None)
        self.catch_up()
        return stored

    def catch_up(self) -> None:
        if not self._following.acquire(timeout=2 * database.WAIT_SECONDS):
            raise Unavailable("an earlier read of the log has not ended")
        try:
            replay.catch_up(self.model, self.log)
            self.log_readable = _noted("read", self.log_readable, None)
        except Unavailable as error:
            self.log_readable = _noted("read", self.log_readable, error)
            raise
        finally:
            self._following.release()

    def reload(self) -> None:
        """Take up the model file if it has changed. Requests use the old model until then."""
        state = self._file_state()
        if state == self._file_seen or not self.log_readable:
            return
        try:
            model = self._load()
            self._prepare(model, first_of_its_kind=model.name != self.model.name)
            with self._following:
                replay.catch_up(model, self.log)
                self.model = model
        except Unavailable:
            raise
        except Exception as error:
            self.refused_files += 1
            reason = error if isinstance(error, InputError) else trace_of(error)
            logger.error("The model in use is kept. %s", reason)
        else:
            self.reloads += 1
            logger.info("Took up the new %s.", self._options.model_file)
        self._file_seen = state

    def _load(self) -> Recommender:
        return load(self._options.model_file, self._options.scorer)

    def _prepare(self, model: Recommender, first_of_its_kind: bool) -> None:
        if model.bookmark.get("logs") and not replay.position(model, self.log):
            logger.warning(
                "%s was refitted from another log than %s. It lacks what that log took since.",
                *(self._options.model_file, self.log.title),
            )
        beside = deletions.left_beside(model, self._options.model_file, self.log)
        deletions.apply(model, self.log.inherit(deletions.listed_in(model) | beside), self.log)
        replay.catch_up(model, self.log)
        warm_up(model, with_writes=first_of_its_kind)

    def _file_state(self) -> tuple[int, ...] | None:
        with suppress(OSError):
            status = self._options.model_file.stat()
            return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return None

    def _repeat(self, job: Callable[[], None], seconds: float) -> None:
        while not self._stopping.wait(seconds):
            try:
                job()
            except Unavailable:
                continue
            except Exception as error:
                self.log_readable = False
                logger.error("Cannot follow the log. %s", trace_of(error))
                self._stopping.wait(database.WAIT_SECONDS)


def _noted(action: str, worked_before: bool, error: Unavailable | None) -> bool:
    """Whether the action worked. Only a change is logged, or an outage would flood the log."""
    if error and worked_before:
        logger.error("The log cannot be %s: %s", action, error)
    elif not error and not worked_before:
        logger.info("The log can be %s again.", action)
    return error is None
