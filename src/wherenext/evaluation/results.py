"""What a comparison found, and all that is needed to repeat it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import polars as pl

from wherenext.errors import unknown
from wherenext.evaluation.bootstrap import Estimate, summary
from wherenext.evaluation.contenders import Contender
from wherenext.evaluation.figures import Figures
from wherenext.evaluation.protocol import Protocol
from wherenext.evaluation.source import DATA_SENTENCE
from wherenext.version import __version__

_SCHEMA = pl.Schema(
    dict.fromkeys(("model", "subset", "metric"), pl.String())
    | dict.fromkeys(("value", "low", "high"), pl.Float64())
)


@dataclass(frozen=True)
class Results:
    protocol: Protocol
    """With the number of repeats settled."""
    data: dict[str, Any]
    """checkins, users, places and sha256."""
    contenders: list[Contender]
    estimates: dict[str, Figures]
    notes: list[str]

    def figures(self) -> pl.DataFrame:
        """`model, subset, metric, value`, and a 95% interval from `low` to `high`."""
        return _frame(
            (label, *key, estimate)
            for label, figures in self.estimates.items()
            for key, estimate in figures.items()
        )

    def differences(self, against: str) -> pl.DataFrame:
        """Each other model's lead over this one, on the same resamples of users."""
        if against not in self.estimates:
            raise unknown("model to compare against:", against, self.estimates)
        base = self.estimates[against]
        return _frame(
            (f"{label} minus {against}", *key, estimate - base[key])
            for label, figures in self.estimates.items()
            for key, estimate in figures.items()
            if label != against and key in base and len(estimate) > 1
        )

    def to_frame(self, against: str | None = None) -> pl.DataFrame:
        figures = self.figures()
        return figures if against is None else figures.vstack(self.differences(against))

    def describe(self) -> list[str]:
        """Sentences that name the protocol, the seed, the data and the settings."""
        return [
            self.describe_protocol(),
            self.describe_data(),
            *self.describe_models(),
            *self.notes,
        ]

    def describe_protocol(self, unsaid: str = "") -> str:
        protocol = self.protocol
        usual = Protocol.of(protocol.name, {}).to_dict()
        options = {
            name: value
            for name, value in protocol.to_dict().items()
            if value != usual[name] and name not in ("part", "seed", "repeats", unsaid)
        }
        repeats = f", mean of {protocol.repeats} repeats" if protocol.repeats != 1 else ""
        return (
            f"Protocol {protocol.name}, {protocol.part} part, seed {protocol.seed}{repeats}"
            f"{'; ' + _listed(options) if options else ''}. wherenext {__version__}."
        )

    def describe_data(self) -> str:
        return DATA_SENTENCE.format_map(self.data)

    def describe_models(self) -> list[str]:
        return [f"{one.label}: {_listed(one.changed)}." for one in self.contenders if one.changed]


def _listed(values: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


def _frame(rows: Iterable[tuple[str, str, str, Estimate]]) -> pl.DataFrame:
    cells = [(*names, *summary(estimate)) for *names, estimate in rows]
    return pl.DataFrame(cells, _SCHEMA, orient="row").fill_nan(None)
