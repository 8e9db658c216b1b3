"""The study that Snakemake was given: by `boundsort run`, by `--configfile`, or as `config`."""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from boundsort.cli import STUDY_FILE
from boundsort.study.loading import make_study, read_settings
from boundsort.study.settings import Study
from boundsort.study.variants import Variant, make_variants

BLOCK = "boundsort"  # in a larger workflow's config, the study may stand under this key


class Given(NamedTuple):
    study: Study
    variants: list[Variant]
    file: Path | None  # the study file, if its name chose the results folder


def given_study(workflow: Any, config: Mapping[str, Any], folder: Path, is_main: bool) -> Given:
    """`folder` has our Snakefile, which `is_main` unless another includes it or is its user."""
    named = os.environ.get(STUDY_FILE)
    files = [Path(file) for file in [*filter(None, [named]), *workflow.configfiles]]
    if is_main:
        files = files or [folder / "config.yaml"]
        settings = read_settings(files, workflow.config_settings.config)
    else:
        typed = read_settings(files, {})
        own = {key: value for key, value in config.get(BLOCK, config).items() if key != "pathvars"}
        settings = _as_typed(own, typed.get(BLOCK, typed))
        if not files and "panel" not in settings:
            settings = read_settings([folder / "config.yaml"], settings)
    stem = files[0].stem if files else "study"
    file = files[0] if files and "results" not in settings else None
    settings = {"results": f"results/{stem}", **settings}
    study = make_study(settings)
    return Given(study, make_variants(settings, study), file)


def _as_typed(value: Any, typed: Any) -> Any:
    """Snakemake reads the id 001670 as 952. Where a value is the file's, take the file's text."""
    if isinstance(value, Mapping):
        known = typed if isinstance(typed, Mapping) else None
        blank = [key for key in value if known is not None and key not in known]
        return {
            key: _as_typed(item, (known or {}).get(key))
            for key, item in value.items()
            if item is not None or key not in blank
        }
    if isinstance(value, list) and isinstance(typed, list) and len(value) == len(typed):
        return list(map(_as_typed, value, typed))
    with suppress(yaml.YAMLError, ValueError):
        if isinstance(typed, str) and repr(yaml.safe_load(typed)) == repr(value):
            return typed
    return value
