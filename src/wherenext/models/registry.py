"""Every model by name. A model's code is imported only when it is asked for."""

import importlib.util
import sys
import zlib
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wherenext.errors import InputError, unknown

if TYPE_CHECKING:
    from wherenext.models.scorer import Scorer
    from wherenext.models.settings import Settings

DEFAULT = "blend"
MODELS = {
    "blend": "blend.scorer:Blend",
    "sts": "sts.published:Sts",
    "sts-plus": "sts.plus:StsPlus",
    "orient": "orient.model:Orient",
    "popular": "baselines.popular:Popular",
    "own-visits": "baselines.own_visits:OwnVisits",
    "ubcf": "baselines.ubcf:Ubcf",
    "usg": "baselines.usg:Usg",
    "igslr": "baselines.igslr:Igslr",
    "ute-se": "baselines.ute_se:UteSe",
    "ticrec": "baselines.ticrec:Ticrec",
    "basemf": "baselines.basemf:BaseMf",
    "ptmf": "baselines.ptmf:Ptmf",
    "lrt": "baselines.lrt:Lrt",
    "poi2vec": "baselines.poi2vec:Poi2Vec",
    "distance2pre": "baselines.distance2pre:Distance2Pre",
    "stellar": "baselines.stellar:Stellar",
    "fpmc": "baselines.fpmc:Fpmc",
    "fpmc-lr": "baselines.fpmc_lr:FpmcLr",
    "tensor-rank": "baselines.tensor_rank:TensorRank",
    "trm": "baselines.trm:Trm",
}
ALIASES = {"geocf": "usg", "tempmf": "lrt"}
FILE_MODULES = "wherenext_model_"
"""How the name of a module begins that was run from a researcher's file."""


def built_in(name: str) -> "type[Scorer]":
    spelt = str(name).strip().lower().replace("_", "-")
    location = MODELS.get(ALIASES.get(spelt, spelt))
    if location is None:
        raise unknown("model", name, [*MODELS, *ALIASES])
    module, _, title = location.partition(":")
    found: type[Scorer] = getattr(import_module(f"wherenext.models.{module}"), title)
    return found


def find_scorer(model: "str | type[Scorer]") -> "type[Scorer]":
    """A model by its name, its class, or `file.py:Class`. The last runs that file."""
    from wherenext.models.scorer import Scorer

    found: object = model
    if isinstance(model, str):
        path, _, title = model.rpartition(":")
        found = _from_file(Path(path), title) if path.endswith(".py") else built_in(model)
    if not (isinstance(found, type) and issubclass(found, Scorer)):
        raise InputError(
            f"A model is a name or a subclass of wherenext.Scorer, not {model!r:.100}."
        )
    return found


def parse_settings(scorer_type: "type[Scorer]", given: Mapping[str, Any]) -> "Settings":
    """The defaults, under the `preset` if one is named, under the other values given."""
    values = dict(given)
    preset = values.pop("preset", "default")
    presets = {"default": {}, **scorer_type.presets}
    if not isinstance(preset, str) or preset not in presets:
        raise unknown(f"preset of {scorer_type.name}:", preset, presets)
    return scorer_type.settings_type.parse({**presets[preset], **values})


def _from_file(path: Path, title: str) -> object:
    # Files of one name in two folders are two modules.
    name = f"{FILE_MODULES}{zlib.crc32(bytes(path.absolute())):08x}"
    spec = importlib.util.spec_from_file_location(name, path)
    if not path.is_file() or spec is None or spec.loader is None:
        raise InputError(f"There is no Python file at {path}.")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    if not hasattr(module, title):
        classes = [key for key, value in vars(module).items() if isinstance(value, type)]
        raise unknown(f"class in {path}:", title, classes)
    return getattr(module, title)
