import logging
from pathlib import Path
from typing import Annotated, Any

from typer import Argument

from wherenext.cli.options import ModelFile, OwnClass, SaveAs
from wherenext.cli.output import check_model_target
from wherenext.cli.reading import Reading
from wherenext.cli.terminal import narrating, note, show
from wherenext.errors import InputError


def update(
    path: ModelFile,
    files: Annotated[list[Path] | None, Argument(metavar="FILE", help="New check-ins.")] = None,
    *,
    output: SaveAs = None,
    reading: Reading,
    own_class: OwnClass = None,
) -> None:
    """Add check-ins to a model, or change places, with no refit.

    --places adds, corrects or closes places; an empty cell leaves that field as it is.

    Examples:
      wherenext update city.wn today.csv
      wherenext update city.wn --places closed.csv
    """
    from wherenext.recommender import load

    target = output or path
    if output:
        check_model_target(output, *files or (), *reading.side_files)
    if not files and (not reading.places or reading.categories or reading.friends):
        raise InputError("Give files of new check-ins, with any side tables, or --places alone.")
    model, options = load(path, own_class), reading.options()
    if files:
        checkins = model.read_checkins(files, **options)
        note(*checkins.report.summary())
        done = f"{model.observe(checkins):,} of {len(checkins):,} check-ins were new."
    else:
        with narrating(logging.INFO):
            count = model.update_places(options.pop("places"), **_for_places(options))
        done = f"Places added or changed: {count:,}."
    model.save(target)
    show(f"{done} Saved as {target}.")


def _for_places(options: dict[str, Any]) -> dict[str, Any]:
    """With no check-ins to speak of, an option speaks of the places, whether or not it says so."""
    plain = {}
    for name, value in options.items():
        if isinstance(value, dict):
            by_role = {key.removeprefix("places."): column for key, column in value.items()}
            value = value.get("places", value.get("checkins", by_role))
        plain[name] = value
    return plain
