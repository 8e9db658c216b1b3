"""Why a job must run: what its rule declares now, against what its result was made from."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

from boundsort.forecasting.saved import is_whole_archive, read_about
from boundsort.launch.declarations import KEY, Declarations, Task
from boundsort.tracking import places, receipts
from boundsort.tracking.atomic import read_json
from boundsort.tracking.digests import Files
from boundsort.tracking.facts import Facts

NOT_MADE = "it is not made yet"


class Staleness:
    """A view of the folder as it is when first asked. Make another once jobs have run."""

    def __init__(self, rules: Declarations, results: Path, files: Files) -> None:
        self.rules, self.results, self.files = rules, results, files
        self.last_sources = read_json(results / places.LAST_SOURCES)
        self.causes = cache(self._causes)
        self.digest = cache(lambda name: files.digest(rules.path(name)))
        self.receipts = {name: receipts.read(results, name) for name in receipts.names(results)}

    def stale(self) -> dict[str, dict[str, Any]]:
        """The receipts of the results that are not this study's."""
        return {
            name: receipt
            for name, receipt in self.receipts.items()
            if not (task := self.rules.producer(name)) or task.name != name or self.causes(task)
        }

    def _causes(self, task: Task) -> list[str]:
        """Nothing if the job's result is current."""
        return list(dict.fromkeys(self._of_fit(task) if task.keyed else self._of_result(task)))

    def _of_fit(self, task: Task) -> list[str]:
        path = self.rules.path(task.name)
        if (whole := self.files.ask(is_whole_archive, path)) is not None:
            return [] if whole else ["its file is damaged"]
        others = Path(path).parent.glob(Path(path).name.replace(task.wildcards[KEY], "*"))
        newest_first = sorted(others, key=lambda other: -other.stat().st_mtime)
        differences = (self._against_fit(task, str(other)) for other in newest_first)
        return min(filter(None, differences), key=len, default=[NOT_MADE])

    def _against_fit(self, task: Task, other: str) -> list[str]:
        whole = self.files.ask(is_whole_archive, other)
        return self._changes(task, read_about(Path(other))["made_from"]) if whole else []

    def _of_result(self, task: Task) -> Iterator[str]:
        receipt = self.receipts.get(task.name, {})
        if "facts" not in receipt:
            yield NOT_MADE
            return
        causes, read_before = self._changes(task, receipt["facts"]), list(receipt["inputs"])
        for at, name in enumerate(task.inputs):
            maker = self.rules.producer(name)
            if maker and self.causes(maker):
                causes += self.causes(maker)
            elif name in receipt["inputs"] and self.digest(name) != receipt["inputs"][name]:
                causes.append(f"{name} changed")
            elif maker and maker.keyed and name not in receipt["inputs"] and read_before[at:]:
                causes += self._against_fit(maker, self.rules.path(read_before[at]))
        same_files = (read_before, [*receipt["outputs"]]) == (
            [*dict.fromkeys(task.inputs)],
            task.outputs,
        )
        yield from causes or ([] if same_files else ["its list of files changed"])
        for name, made in receipt["outputs"].items():
            if self.digest(name) != made:
                yield f"{name} was {'altered' if self.digest(name) else 'deleted'}"

    def _changes(self, task: Task, before: Facts) -> list[str]:
        """Name the settings that differ, and for code and data the files within them."""
        if before == task.facts:
            return []
        differing = sorted({name for name, _ in before.items() ^ task.facts.items()})
        named: list[str] = []
        for name in differing:
            if (parts := self.rules.parts(task, name)) is not None:
                known = self.last_sources
                named += (p for p, now in parts.items() if known.get(p, now) != now)
            else:
                named.append(name)
        return [f"{name} changed" for name in named or differing]
