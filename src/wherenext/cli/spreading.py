"""An option with any number of values, which Typer lacks."""

from collections.abc import Iterable, Iterator


def spread_models(arguments: Iterable[str]) -> list[str]:
    """`--models a b` and `--models a,b` as Typer takes them: `--models a --models b`."""
    spread: list[str] = []
    listing = False
    for argument in _split_at_equals(arguments):
        is_file = bool({".", "/"} & set(argument)) and ".py:" not in argument
        if listing and not argument.startswith("-") and not is_file:
            for name in filter(None, argument.split(",")):
                spread += [name] if spread[-1] == "--models" else ["--models", name]
        else:
            listing = argument == "--models"
            spread.append(argument)
    return spread


def _split_at_equals(arguments: Iterable[str]) -> Iterator[str]:
    for argument in arguments:
        yield from argument.split("=", 1) if argument.startswith("--models=") else [argument]
