"""What the rules declare for each job, read back from the rules themselves."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from inspect import isfunction
from pathlib import Path
from typing import TYPE_CHECKING, Any

from boundsort.errors import InputError
from boundsort.tracking.code import Sources
from boundsort.tracking.digests import digest
from boundsort.tracking.facts import Digested, Facts, facts_of

if TYPE_CHECKING:
    from boundsort.launch.designs import Designs

KEY = "key"  # the wildcard of a rule whose outputs are kept under a digest of its params
DESIGN = "design"  # the wildcard of a job that serves the variants of `sensitivity`


class Wildcards(dict[str, str]):
    """What the functions in a rule are given when we call them."""

    def __getattr__(self, name: str) -> str:
        if name not in self:
            raise AttributeError(name)
        return self[name]


@dataclass(frozen=True, eq=False)
class Task:
    """One job of one rule. Files under the results folder are named from there."""

    rule: str
    wildcards: Wildcards
    inputs: list[str]
    outputs: list[str]
    params: dict[str, Any]
    facts: Facts

    @property
    def name(self) -> str:
        return self.outputs[0]

    @property
    def keyed(self) -> bool:
        return KEY in self.wildcards


class Declarations:
    def __init__(self, rules: Any, results: Path, sources: Sources, designs: "Designs") -> None:
        self.rules, self.sources, self.designs = rules, sources, designs
        self.prefix = f"{results}/" if results.parts else ""
        self.watched: list[str] = []  # the rules that have `changes` among their inputs
        self._task = cache(self._read_task)
        self.patterns, self._starts = cache(self._patterns), cache(self._starts_of)
        self.producer = cache(self._find_producer)
        self._known_facts: dict[tuple[str, int], tuple[Any, Facts]] = {}

    def name(self, path: str) -> str:
        """A file's name in a receipt. One outside the results folder gets ./ or keeps its /."""
        if path.startswith(self.prefix) and not (path.startswith("/") and not self.prefix):
            return path[len(self.prefix) :]
        return path if path.startswith("/") else f"./{path}"

    def path(self, name: str) -> str:
        return name.removeprefix("./") if name.startswith(("/", "./")) else self.prefix + name

    def _patterns(self, rule: str) -> list[str]:
        return list(map(str, getattr(self.rules, rule).output))

    def _starts_of(self, rule: str) -> tuple[str, ...]:
        """Its outputs up to their first wildcard, which rule out most paths at once."""
        return tuple(pattern.partition("{")[0] for pattern in self.patterns(rule))

    def task(self, rule: str, wildcards: Mapping[str, Any]) -> Task:
        """The job with these wildcards. If no design has their `key`, one that has another."""
        given = {name: str(value) for name, value in wildcards.items() if name != KEY}
        if KEY not in wildcards:
            return self._task(rule, tuple(sorted(given.items())))
        task = None
        for design in self.designs.with_fit(given):
            task = self.task(rule, given | ({DESIGN: design} if design else {}))
            if task.wildcards[KEY] == wildcards[KEY]:
                if design:
                    self.designs.of_key[wildcards[KEY]] = design
                break
        return task or self.task(rule, given)

    def match(self, name: str) -> tuple[str, dict[str, str]] | None:
        """The watched rule that makes this file, and its wildcards."""
        path = self.path(name)
        for rule in self.watched:
            found = getattr(self.rules, rule).rule
            if path.startswith(self._starts(rule)) and found.is_producer(path):
                return rule, found.get_wildcards(path)
        return None

    def _find_producer(self, name: str) -> Task | None:
        task = self.task(*found) if (found := self.match(name)) else None
        return task if task and name in task.outputs else None

    def behind(self, paths: Iterable[str]) -> list[Task]:
        """Every job that these files need."""
        found: dict[Task, None] = {}
        waiting = [self.name(str(path)) for path in paths]
        while waiting:
            if (task := self.producer(waiting.pop())) and task not in found:
                found[task] = None
                waiting += task.inputs
        return list(found)

    def facts(self, params: Mapping[str, Any]) -> Facts:
        facts: Facts = {}
        for name, value in params.items():
            # Most params are one object for all of a rule's jobs. Holding it keeps its id its own.
            if (key := (name, id(value))) not in self._known_facts:
                self._known_facts[key] = value, dict(facts_of(name, value, self.sources))
            facts |= self._known_facts[key][1]
        return facts

    def parts(self, task: Task, fact: str) -> dict[str, str] | None:
        """The files behind a fact that is code or data, such as `analysis.function`."""
        param, *fields = fact.split(".")
        value = task.params.get(param)
        for field in fields:
            value = getattr(value, field, None)
        if isfunction(value):
            value = self.sources.code(value)
        return value.parts if isinstance(value, Digested) else None

    def refuse_if_outside(self, rule: str) -> None:
        if any(self.name(pattern).startswith(("/", "./")) for pattern in self.patterns(rule)):
            raise InputError(
                f"rule {rule} writes outside the study's `results`. Put its outputs there. A "
                "module's `prefix` cannot move them: set `results` in its config."
            )

    def _read_task(self, rule: str, given: tuple[tuple[str, str], ...]) -> Task:
        declared, wildcards = getattr(self.rules, rule), Wildcards(given)
        params = {name: _filled(value, wildcards) for name, value in declared.params.items()}
        if "code" not in params:
            raise InputError(f"rule {rule} needs `code=code(your_function)` among its params.")
        facts, patterns = self.facts(params), self.patterns(rule)
        if f"{{{KEY}}}" in patterns[0]:
            wildcards[KEY] = digest(facts)
        inputs = [self.name(path) for path in _files(declared.input, wildcards)]
        outputs = [self.name(pattern.format_map(wildcards)) for pattern in patterns]
        self.refuse_if_outside(rule)
        return Task(rule, wildcards, inputs, outputs, params, facts)


def _filled(value: Any, wildcards: Wildcards) -> Any:
    """A param as Snakemake gives it to the job."""
    if callable(value):
        return value(wildcards)
    return value.format_map(wildcards) if isinstance(value, str) else value


def _files(declared: Iterable[Any], wildcards: Wildcards) -> Iterator[str]:
    for item in declared:
        found = item(wildcards) if callable(item) else item
        for path in [found] if isinstance(found, str | Path) else found:
            yield str(path).format_map(wildcards)
