"""The models of a comparison, each with its label and checked settings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wherenext.errors import InputError, unknown
from wherenext.evaluation.protocol import Protocol
from wherenext.models.registry import find_scorer, parse_settings
from wherenext.models.scorer import Scorer

Model = str | type[Scorer]
Entry = Model | tuple[Model, Mapping[str, Any]]
Entries = Entry | Iterable[Entry] | Mapping[str, Entry]
RIVALS = ("popular", "own-visits")


@dataclass(frozen=True)
class Contender:
    label: str
    scorer: type[Scorer]
    settings: dict[str, Any]
    """All of them, the defaults included."""

    @property
    def changed(self) -> dict[str, Any]:
        defaults = self.scorer.settings_type().to_dict()
        return {name: value for name, value in self.settings.items() if value != defaults[name]}


def contender(label: str, entry: Entry, protocol: Protocol) -> Contender:
    model, given = unpack(entry)
    scorer = find_scorer(model)
    if protocol.name == "slots" and "slot_hours" in scorer.settings_type().to_dict():
        given = {"slot_hours": protocol.slot_hours, **given}
    return Contender(label, scorer, parse_settings(scorer, given).to_dict())


def label_of(model: Model, scorer: type[Scorer]) -> str:
    """The name as the caller spelt it, which may be an alias."""
    return model if isinstance(model, str) and ".py:" not in model else scorer.name


def labelled(models: Entries) -> dict[str, Entry]:
    """A mapping gives the labels. A model with settings is a pair: ("sts", {"root": 6})."""
    if isinstance(models, Mapping):
        return {str(label): entry for label, entry in models.items()}
    alone = isinstance(models, str) or _has_settings(models) or not isinstance(models, Iterable)
    entries: Any = [models] if alone else models
    found: dict[str, Entry] = {}
    for model, given in map(unpack, entries):
        scorer = find_scorer(model)
        shown = ", ".join(f"{name}={value}" for name, value in given.items())
        label = label_of(model, scorer) + (f" ({shown})" if shown else "")
        if label in found:
            raise InputError(f"The model {label!r} is named twice. Give each its own label.")
        found[label] = scorer, given
    return found


def line_up(models: Entries, protocol: Protocol, rivals: bool) -> list[Contender]:
    entries = labelled(models)
    if rivals:
        entries |= {name: name for name in RIVALS if name not in entries}
    if not entries:
        raise InputError("Name at least one model to evaluate.")
    return [contender(label, entry, protocol) for label, entry in entries.items()]


def share_settings(
    entries: Sequence[tuple[str, Entry]], given: Mapping[str, Any]
) -> list[tuple[str, Entry]]:
    """Hand KEY to each labelled model that has it, and MODEL.KEY to that one. Its own stand."""
    shared: list[tuple[str, Entry]] = []
    given = {key.replace("-", "_"): value for key, value in given.items()}
    known, used = set(), set()
    for label, entry in entries:
        model, own = unpack(entry)
        scorer, taken = find_scorer(model), {}
        for prefix in ("", f"{scorer.name}.", f"{label}."):
            for name in [*scorer.settings_type().to_dict(), "preset"]:
                known.add(key := (prefix + name).replace("-", "_"))
                if key in given and (key != "preset" or given[key] in ("default", *scorer.presets)):
                    taken[name] = given[key]
                    used.add(key)
        shared.append((label, (scorer, {**taken, **own})))
    for key in given.keys() - used:
        if key == "preset":
            raise InputError(f"None of these models has the preset {given[key]!r:.100}.")
        raise unknown("setting of these models:", key, known)
    return shared


def unpack(entry: Any) -> tuple[Model, Mapping[str, Any]]:
    model, given = entry if _has_settings(entry) else (entry, {})
    return model, given


def _has_settings(entry: object) -> bool:
    return isinstance(entry, tuple) and len(entry) == 2 and isinstance(entry[1], Mapping)
