"""A study with its data read: all that a job needs to know."""

from pathlib import Path

from pydantic import BaseModel

from boundsort.data.summary import Summary
from boundsort.jobs import paths
from boundsort.study.settings import Study


class Run(BaseModel, frozen=True):
    study: Study
    summary: Summary
    years: list[int]  # the test years
    data_key: str  # of the input files, the settings that read them and the code that does
    year_digests: dict[int, str]  # of all that a fit can read in each year of holding months
    input_digests: dict[str, str]  # by file
    custom_code: dict[str, str]  # by custom model

    @property
    def data(self) -> Path:
        return data_folder(self.study, self.data_key)

    def path(self, pattern: str, **names: object) -> Path:
        return self.study.results / pattern.format(**names)


def data_folder(study: Study, data_key: str) -> Path:
    return study.results / paths.CACHE / "data" / data_key
