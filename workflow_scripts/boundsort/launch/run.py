"""One run of Snakemake on one results folder, from its first look at a rule to its last job."""

import atexit
import gc
import logging
import signal
import sys
import threading
import uuid
from collections.abc import Callable, Iterable
from concurrent.futures import BrokenExecutor
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.io import ancient
from snakemake.logging import logger

from boundsort.data.checks.description import describe_with_years
from boundsort.data.years import year_warnings
from boundsort.devices import machine
from boundsort.errors import InputError
from boundsort.forecasting.models.custom import check_custom
from boundsort.jobs.job import execute
from boundsort.launch import cluster, console, folder, kept_fits
from boundsort.launch.declarations import DESIGN, KEY, Declarations, Task
from boundsort.launch.estimates import Estimates
from boundsort.launch.gpus import Gpus
from boundsort.launch.interrupts import postponed
from boundsort.launch.orders import make_order
from boundsort.launch.reading import Reading
from boundsort.launch.reasons import Reasons
from boundsort.launch.staleness import Staleness
from boundsort.launch.workers import Workers, in_own_worker
from boundsort.portfolios.own_rules import OwnRule
from boundsort.study.conflicts import cautions
from boundsort.study.models import Cost
from boundsort.tracking import places
from boundsort.tracking.atomic import write_json

PERFORMANCE, REPORT = "tables/performance.csv", "report.html"
# These are made by running a model's code.
MODELLED = (places.SAVED_MODELS, "forecasts", "residuals", "variants")


class Run:
    def __init__(
        self, snakemake: Any, reading: Reading, rules: Declarations, study_file: Path | None
    ) -> None:
        self.snakemake, self.reading, self.rules = snakemake, reading, rules
        self.study, self.results, self.study_file = reading.study, reading.study.results, study_file
        self.files, self.estimates = rules.sources.files, Estimates(rules.designs)
        self.frozen = Path()  # the copy of the study that jobs in other processes read
        # One thread each, so that sums add up in one order whatever --cores is.
        self.workers = Workers(threads=1)
        self.gpus = Gpus(self.study.device)
        self.slots = threading.Semaphore(machine.cores())  # `--cores all` may count the host's
        self.progress = console.Progress(lambda: self.is_real)
        self.wanted: dict[Task, None] = {}  # the jobs of Snakemake's DAG
        self.reasons = Reasons()
        self.unrecorded: list[str] = []
        self.begun = self.started = self.closed = False
        self._starting = threading.Lock()
        # A large DAG is millions of lasting objects. Searching them for garbage, as they are made
        # and again at exit, takes a third of a run that has nothing to do.
        gc.set_threshold(200_000)
        atexit.register(gc.freeze)
        if snakemake.is_main_process:
            atexit.register(self.close)

    @property
    def is_real(self) -> bool:
        """Not a dry run, a listing or a report."""
        return self.snakemake.executor_plugin is not None and not self.snakemake.dryrun

    @cached_property
    def view(self) -> Staleness:
        return Staleness(self.rules, self.results, self.files)

    @property
    def due(self) -> list[Task]:
        return list(filter(self.view.causes, self.wanted))

    def cost(self, rule: str, wildcards: Any) -> Cost:
        return self.estimates.cost(self.rules.task(rule, wildcards))

    def quieten(self) -> None:
        """Show one bar in place of Snakemake's lines about each job."""
        for handler in logger.handlers:
            to_file = isinstance(handler, logging.FileHandler)
            if not to_file and not self.snakemake.output_settings.verbose:
                handler.addFilter(self.progress)

    # While Snakemake builds its DAG.

    def markers(self, rule: str, wildcards: dict[str, str]) -> list[str]:
        """Files that are newer than the job's result exactly if it is stale."""
        task = self.rules.task(rule, wildcards)
        if wildcards.get(KEY) != task.wildcards.get(KEY):
            raise InputError(
                f"The fit {wildcards[KEY]} of {wildcards.get('model')} is not this study's: its "
                "settings, data or code have changed. Run again, with a result as the target."
            )
        if not self.begun:
            self.begun = True
            self._begin()
        self.wanted[task] = None
        if not self.snakemake.is_main_process:
            return []
        causes, started = self.view.causes(task), self.rules.path(places.STARTED)
        if causes and (self.snakemake.touch or self._is_report()):
            raise InputError(
                f"boundsort cannot vouch for {task.name}: {causes[0]}. Run the study without "
                f"{'--touch' if self.snakemake.touch else '--report'} first. Kept fits are used."
            )
        # The one name always, since Snakemake reruns a job whose list of inputs has changed.
        if causes and self.is_real:
            return [started]
        return [ancient(started), *self.reasons.files(causes)]

    def _is_report(self) -> bool:
        planning_only = self.snakemake.executor_plugin is None
        return planning_only and any(word.startswith("--report") for word in sys.argv)

    def _begin(self) -> None:
        """Snakemake settles how it will run only after reading the Snakefile, so this waits."""
        snakemake, started = self.snakemake, self.results / places.STARTED
        if self.is_real:
            _hasten(snakemake)
        if not snakemake.is_main_process:
            return
        self._warn()
        if not self.is_real:
            self.unrecorded = folder.unrecorded(self.results, self.rules, self.view)
            if not started.exists():
                started.touch()
            return
        if not snakemake.local_exec and self.study.device == "auto":
            raise InputError(
                "On a cluster, the queue must be told whether to give a GPU. Set `device: cpu` or "
                "`device: cuda` in the study file."
            )
        if not snakemake.local_exec:
            cluster.refuse_stretched_time(snakemake)
        self.lock = folder.lock(self.results)
        vars(self).pop("view", None)  # another run may have ended since we last looked
        self.unrecorded = folder.unrecorded(self.results, self.rules, self.view)
        folder.bring_dates_back(self.results, self.rules)
        started.write_text(uuid.uuid4().hex)  # Snakemake passes over a file of the same content
        signal.signal(signal.SIGINT, self._interrupt)
        if not snakemake.local_exec:
            # Snakemake does not hold the jobs that it runs on the login node to --local-cores.
            self.slots = threading.Semaphore(snakemake.resource_settings.local_cores)
        elif "mem_mb" not in snakemake.global_resources:
            snakemake.register_resource("mem_mb", machine.memory_mb())

    def _warn(self) -> None:
        summary = self.reading.summary
        about_years = year_warnings(self.study, summary, self.reading.years)
        for warning in [*cautions(self.study), *about_years, *summary.warnings]:
            console.say(f"Warning: {warning}")

    # Before the first job.

    def start_if_scheduling(self) -> None:
        """`onstart` does not fire in a module, nor beside a user's own."""
        if not self.started and self.is_real and self.snakemake.scheduler is not None:
            self.start()

    def start(self) -> None:
        """Refuse what cannot succeed. Only then change the folder."""
        with self._starting, console.plain_errors():
            queued = not self.snakemake.is_main_process
            if self.started or queued or not self.wanted or self.snakemake.touch:
                return
            self._refuse_hopeless(due := self.due)
            self.started = True
            if (self.results / places.UNFINISHED).exists():
                console.say("The last run did not finish. Going on from the jobs that it did.")
            console.say(*self.gpus.lines or [], *kept_fits.announce(self.results, due, self.view))
            self._make_room()
            (self.results / places.UNFINISHED).touch()
            if due:
                console.say(f"Running {len(due):,} jobs for {self.results}.")

    def _refuse_hopeless(self, tasks: list[Task]) -> None:
        here = [task for task in tasks if self.snakemake.local_exec or not task.keyed]
        if lacking := [*self.estimates.memory_shortage(here), *self.estimates.disk_shortage(tasks)]:
            raise InputError(*lacking)
        self.gpus.settle(self.estimates.gpu_needs_mb(here))
        models = {repr(task.params["model"]): task.params["model"] for task in tasks if task.keyed}
        for model in (models[name] for name in sorted(models) if models[name].estimator):
            _try(f"custom_models.{model.name}", check_custom, model)
        for name in self.study.sort_rules.keys() & {task.wildcards.get("sort") for task in tasks}:
            _try(f"sort_rules.{name}", OwnRule(name, self.study.sort_rules[name]).check)

    def _make_room(self) -> None:
        if folder.claim(self.results, self.study_file):
            self.view.receipts.clear()
        if removed := folder.sweep(self.results, self.view, self.unrecorded):
            console.say(f"Removed {removed:,} results that are out of date.")
        data = {each.whole.folder for each in (self.reading, *self.reading.variants)}
        folder.clear_cache(self.results, data, self.frozen)
        # The next run names the files that differ from these.
        sources = self.view.last_sources.copy()
        own = (task for task in self.wanted if DESIGN not in task.wildcards)
        distinct = {fact: task for task in own for fact in task.facts.items()}
        for (name, _), task in distinct.items():
            sources |= self.rules.parts(task, name) or {}
        write_json(self.results, places.LAST_SOURCES, sources)

    # Each job.

    def work(self, input: Any, output: Any, params: Any, wildcards: Any, log: Any) -> None:
        """Run the rule's `code` in a worker, on what the rule declares."""
        name = self.rules.name(str(output[0]))
        try:
            order = make_order(self.rules, self.study, input, output, params, wildcards, log)
            self.start_if_scheduling()
            with self._gpu_for(name) as gpu, self.slots:
                order = replace(order, job=replace(order.job, device="cuda" if gpu else "cpu"))
                (gpu or self.workers).call(execute, order)
        except Exception as error:
            if not (self.workers.stopped or isinstance(error, console.JobFailedError)):
                model = wildcards.get("model") if name.startswith(MODELLED) else None
                culprit = f"The model {model}" if model else "It"
                cause = console.explain(error, culprit, self.snakemake.resource_settings.cores or 1)
                where = f" The traceback is in {log[0]}." if log else ""
                console.say(f"{name} failed. {cause or f'{error!r}.{where}'}")
            self.progress.explained = True
            raise console.JobFailedError(name) from error

    def _gpu_for(self, name: str) -> AbstractContextManager[Workers | None]:
        if not ((task := self.rules.producer(name)) and task.keyed):
            return nullcontext()
        # A queued batch has not been through `start`.
        if self.gpus.lines is None:
            self.gpus.settle(self.estimates.gpu_needs_mb(self.wanted))
        return self.gpus.place(task.wildcards["model"])

    def _interrupt(self, *_: object) -> None:
        if postponed(is_over=lambda: self.closed):
            return
        self.progress.explained = True
        self.workers.stop()  # Snakemake would wait for the running fits
        self.gpus.stop()
        raise KeyboardInterrupt

    # The targets that make no result.

    def check(self, targets: Iterable[str]) -> None:
        with console.plain_errors():
            folder.unrecorded(self.results, self.rules, self.view)
            tasks = self.rules.behind(targets)
            self._refuse_hopeless(due := list(filter(self.view.causes, tasks)))
        cores = self.snakemake.resource_settings.cores or 1
        cost = self.estimates.describe(due, cores) + kept_fits.announce(
            self.results, due, self.view
        )
        sections = describe_with_years(self.study, self.reading.summary, self.reading.years)
        if self.reading.variants:
            sections.append(("Sensitivity", self.estimates.describe_variants(tasks, due, cores)))
        if self.gpus.lines:
            sections.append(("Devices", self.gpus.lines))
        print(console.sections_text([*sections, ("Estimated cost", cost)]), flush=True)
        for caution in cautions(self.study):
            console.say(f"Warning: {caution}")

    def prune(self, targets: Iterable[str], delete: bool) -> None:
        with console.plain_errors(), folder.lock(self.results) if delete else nullcontext():
            print(*kept_fits.prune(self.results, self.rules.behind(targets), delete), sep="\n")

    # At the end.

    def fail(self) -> None:
        self.progress.explained = True
        self.close()
        if self.started:
            console.say(f"The run stopped early. {console.RESUME}")

    def close(self) -> None:
        if self.closed or not self.snakemake.is_main_process:
            return
        self.closed = True
        self.progress.close()
        self.workers.stop()
        self.gpus.stop()
        if self.wanted and not self.is_real:
            console.say(*kept_fits.announce(self.results, self.due, self.view))
        elif self.started and all((self.results / task.name).exists() for task in self.due):
            self._finish()
        elif self.wanted and not self.due and not self.snakemake.touch:
            self._make_room()  # the targets were current, but other results may not be
        if self.files.learned:
            with suppress(OSError):  # it only saves time
                write_json(self.results, places.MEMO, self.files.still_true())

    def _finish(self) -> None:
        # A job that was forced may have left results behind it that no target asked for.
        folder.sweep(self.results, Staleness(self.rules, self.results, self.files), [])
        (self.results / places.UNFINISHED).unlink(missing_ok=True)
        made = {name for task in self.wanted for name in task.outputs}
        if PERFORMANCE in made:
            console.show_sharpe_ratios(self.results / PERFORMANCE, self.study, self.reading.years)
        print(f"\nResults: {self.results}")
        if REPORT in made:
            print(f"Report:  {self.results / REPORT}")


def _hasten(snakemake: Any) -> None:
    """The one place where we set what Snakemake keeps to itself. Without it, a run is only slower.

    No profile can lift its limit on jobs a second. And it starts itself anew for each job wherever
    profiles/default does not reach: in a user's own Snakefile, and in a cluster's batch.
    """
    with suppress(AttributeError):
        if snakemake.local_exec:
            execution, scheduling = snakemake.execution_settings, snakemake.scheduling_settings
            execution.use_threads, scheduling.max_jobs_per_timespan = True, None


def _try(setting: str, check: Callable[..., None], *arguments: Any) -> None:
    """Load some of the user's own code, where it can do this process no harm."""
    try:
        in_own_worker(check, *arguments)
    except BrokenExecutor as error:
        raise InputError(console.explain(error, setting)) from None
