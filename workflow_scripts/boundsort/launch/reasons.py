"""A dry run names a job's newer inputs as its reason. So each cause becomes such a file."""

import os
import re
import tempfile
import time
from functools import cached_property
from pathlib import Path

MOST_REASONS = 5  # for one job
YEAR_SECONDS = 365 * 86_400


class Reasons:
    @cached_property
    def _folder(self) -> tempfile.TemporaryDirectory[str]:
        return tempfile.TemporaryDirectory(prefix="why-")

    def files(self, causes: list[str]) -> list[str]:
        return list(map(self._file, causes[:MOST_REASONS]))

    def _file(self, cause: str) -> str:
        marker = Path(self._folder.name, re.sub(r"[^\w.-]+", "_", cause)[-150:])
        if not marker.exists():
            marker.touch()
            os.utime(marker, (time.time() + YEAR_SECONDS,) * 2)  # a result may be dated ahead
        return str(marker)
