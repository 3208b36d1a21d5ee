"""The options of `wherenext.fit`, but for the model's name."""

from typing import Annotated, Any

from typer import Option

from wherenext.cli.groups import Group
from wherenext.cli.options import Cluster, Settings, Workers, pairs
from wherenext.errors import InputError


class Fitting(Group):
    settings: Settings = None
    workers: Workers = None
    cluster: Cluster = None
    seed: Annotated[
        int | None, Option(metavar="N", help="The same seed gives the same model; by default 0.")
    ] = None
    min_visitors: Annotated[
        int | None,
        Option(metavar="N", help="Offer a place with fewer visitors only to them; by default 2."),
    ] = None
    hide_homes: Annotated[
        bool | None,
        Option(
            "--hide-homes/--offer-homes",
            help="By default a home is offered only to those who have been there.",
        ),
    ] = None
    private_categories: Annotated[
        list[str] | None,
        Option("--private-category", metavar="NAME", help="Treat it like homes; repeatable."),
    ] = None

    def model_settings(self) -> dict[str, Any]:
        given = pairs("--set", self.settings)
        settings = {key.replace("-", "_"): value for key, value in given.items()}
        for key in settings.keys() & {"model", *vars(self)}:
            raise InputError(f"{key} is not a setting of a model. --help lists its own option.")
        return settings

    def options(self) -> dict[str, Any]:
        """Keyword arguments for `fit`: only those that were given."""
        given = self.given()
        given.pop("settings", None)
        return given | self.model_settings()
