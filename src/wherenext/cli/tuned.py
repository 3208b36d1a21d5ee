"""The file of settings that `tune` writes: {"sts": {"root": 6}}."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from wherenext.errors import InputError
from wherenext.files import replacing

TunedFiles = Annotated[
    list[Path] | None,
    Option("--settings", metavar="FILE", help="Settings that `tune` wrote; --set overrules them."),
]
_MOST_BYTES = 2**20


def write_tuned(path: Path, model: str, settings: dict[str, Any]) -> None:
    with replacing(path, private=False) as file:
        file.write(json.dumps({model: settings}, indent=2).encode() + b"\n")


def read_tuned(paths: list[Path] | None, models: Collection[str]) -> dict[str, dict[str, Any]]:
    """The settings of each of these models. A file that is about none of them is a mistake."""
    found: dict[str, dict[str, Any]] = {model: {} for model in models}
    for path in paths or ():
        try:
            with path.open("rb") as file:
                content = json.loads(file.read(_MOST_BYTES))
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        except (ValueError, RecursionError):
            content = None
        if not isinstance(content, dict) or not all(isinstance(v, dict) for v in content.values()):
            raise InputError(f'{path} should hold JSON such as {{"sts": {{"root": 6}}}}.')
        if not content.keys() & found.keys():
            raise InputError(
                f"{path} holds settings of {', '.join(content) or 'no model':.100}, not of "
                f"{' or '.join(found)}. Name the model that was tuned."
            )
        for model in content.keys() & found.keys():
            found[model] |= content[model]
    return found
