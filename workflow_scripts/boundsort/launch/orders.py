"""From what Snakemake gives a rule's `run` block to what a worker is given."""

from pathlib import Path
from typing import Any

from boundsort.errors import InputError
from boundsort.jobs.job import Job, Order
from boundsort.launch.declarations import Declarations
from boundsort.study.declared import Declared
from boundsort.study.settings import Study
from boundsort.tracking import places


def make_order(
    rules: Declarations,
    study: Study,
    input: Any,
    output: Any,
    params: Any,
    wildcards: Any,
    log: Any,
) -> Order:
    name = rules.name(str(output[0]))
    values, task = dict(params.items()), rules.producer(name)
    paths = [str(path) for path in input if path != rules.path(places.STARTED)]
    inputs = {rules.name(path): path for path in paths}
    outputs = _paths(output)
    if task is None or (task.facts, set(task.inputs)) != (
        rules.facts(values),
        set(inputs),
    ):
        raise InputError(
            "A rule that calls `work` needs `changes` with its own name among its inputs, and "
            "params that depend on its wildcards alone."
        )
    if sum(len(v) if isinstance(v, list) else 1 for v in outputs.values()) != len(output):
        raise InputError("A rule that calls `work` must name each of its outputs.")
    job = Job(
        input=Declared(_paths(input), "input."),
        output=None,
        params=Declared(values, "params."),
        wildcards=Declared(dict(wildcards.items()), "wildcards."),
        facts=task.facts,
    )
    log_file = Path(log[0]) if log else study.results / "logs" / f"{name}.log"
    return Order(job, study.results, inputs, outputs, task.outputs, task.keyed, log_file)


def _paths(files: Any) -> dict[str, Any]:
    """Snakemake's named files as paths."""
    return {
        name: Path(str(item)) if isinstance(item, str) else [Path(str(each)) for each in item]
        for name, item in files.items()
    }
