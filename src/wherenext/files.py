"""Paths, and writing a file all at once or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from wherenext.errors import InputError


def as_path(path: object) -> Path:
    """With `~` for the home folder."""
    if not isinstance(path, str | os.PathLike) or "\0" in (text := os.fsdecode(path)):
        raise InputError(f"{path!r:.100} is not the path of a file.")
    return Path(os.path.expanduser(text))  # noqa: PTH111 (pathlib's raises for ~nobody)


@contextmanager
def replacing(path: str | os.PathLike[str], private: bool = True) -> Iterator[BinaryIO]:
    """A new file that takes the place of `path` once it is whole and on disk.

    Only its owner can read a `private` one.
    """
    mode = 0o600 if private else 0o666
    target = Path(os.path.realpath(as_path(path)))
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"Cannot write {path}: it is not a regular file.")
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            try:
                yield file
                file.flush()
                os.fsync(file.fileno())
                file.close()
                draft.replace(target)
            finally:
                draft.unlink(missing_ok=True)
        if os.name == "posix":  # the new name is durable only once its folder is
            folder = os.open(target.parent, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def make_folder(path: str | os.PathLike[str]) -> None:
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}.") from error
