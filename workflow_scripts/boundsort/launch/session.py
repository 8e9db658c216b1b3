"""One invocation of Snakemake: what the rules call, and the only module that knows its workings."""

import gc
import re
import signal
import threading
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake.pathvars import Pathvars

from boundsort.data.years import year_warnings
from boundsort.errors import InputError
from boundsort.forecasting.device import resolve_device
from boundsort.jobs import paths
from boundsort.jobs.check import data_check
from boundsort.jobs.execute import execute
from boundsort.jobs.fingerprints import Code
from boundsort.jobs.plan import Job, Plan
from boundsort.jobs.workers import Workers
from boundsort.launch import cluster, console, folder
from boundsort.launch.estimates import Estimates, machine_memory_mb
from boundsort.launch.prepare import in_worker, prepare, read_memo
from boundsort.study.conflicts import cautions
from boundsort.study.loading import load_study


class Session:
    def __init__(self, workflow: Any) -> None:
        self.workflow = workflow
        with console.plain_errors():
            self.plan = self._read_study()
        self.run, self.study = self.plan.run, self.plan.study
        self.estimates = Estimates(self.run)
        # One thread each, so that sums add up in one order whatever --cores is.
        self.workers = Workers(threads=1)
        self.slots: AbstractContextManager[Any] = nullcontext()
        self.progress = console.Progress()
        self.stale: list[Job] = []
        for handler in logger.handlers:
            if handler.name == "DefaultStreamHandler" and not workflow.output_settings.verbose:
                handler.addFilter(self.progress)

        # We use no path variables, and a study named <b> is not one.
        Pathvars.apply = lambda self, path: path
        # Snakemake settles how it will run only after reading the Snakefile, and has no hook there.
        build_dag = workflow._build_dag

        def configure_and_build_dag() -> None:
            with console.plain_errors():
                self._configure()
            gc.disable()  # looking for garbage among thousands of new jobs only takes time
            build_dag()
            gc.freeze()
            gc.enable()

        workflow._build_dag = configure_and_build_dag

    def _read_study(self) -> Plan:
        if not self.workflow.is_main_process:
            run = cluster.thaw()
            return Plan(run, Code(read_memo(run.study.results)))
        given = self.workflow.config_settings
        files = given.configfiles or [Path(self.workflow.basedir) / "config.yaml"]
        return prepare(load_study(files, given.config))

    def _configure(self) -> None:
        workflow = self.workflow
        if workflow.executor_plugin is not None:
            # Snakemake would otherwise start itself again for each job.
            workflow.execution_settings.use_threads = True
        if not workflow.is_main_process:
            return
        dag = workflow.dag
        dag.targetfiles = {folder.as_target(self.plan, str(file)) for file in dag.targetfiles}
        if workflow.executor_plugin is not None and not workflow.dryrun:
            self.lock = folder.lock(self.plan)
            self._configure_local() if workflow.local_exec else self._configure_cluster()
            self.progress.running = True
        # Snakemake's own triggers miss imported code, and forget all when results are moved.
        self.stale = [j for j in self.plan.jobs.values() if not folder.is_current(self.plan, j)]
        dag.forcefiles.update(self.path(job.name) for job in self.stale)
        self._warn()

    def _configure_local(self) -> None:
        scheduling = self.workflow.scheduling_settings
        scheduling.max_jobs_per_timespan = None
        # Weighing every ready job in every round costs more than most jobs do.
        scheduling.subsample = scheduling.subsample or 8 * self.workflow.cores
        if "mem_mb" not in self.workflow.global_resources:
            self.workflow.register_resource("mem_mb", machine_memory_mb())

    def _configure_cluster(self) -> None:
        if self.study.device == "auto":
            raise InputError(
                "On a cluster, the queue must be told whether to give a GPU. Set `device: cpu` or "
                "`device: cuda` in the study file."
            )
        # Snakemake does not hold the jobs that it runs on the login node to --local-cores.
        self.slots = threading.Semaphore(self.workflow.resource_settings.local_cores)
        cluster.freeze(self.run)
        self.workflow.register_envvars(cluster.FROZEN)
        # A queued job must not even open the study file, which may be half edited by then.
        self.workflow.config_settings.configfiles = []
        self.workflow.config_settings.config_args = []
        groups = self.workflow.group_settings
        sizes = cluster.batch_sizes(self.estimates, self.plan.jobs.values())
        groups.group_components = sizes | dict(groups.group_components)

    def _warn(self) -> None:
        about_years = year_warnings(self.study, self.run.summary, self.run.years)
        for warning in [*cautions(self.study), *about_years, *self.run.summary.warnings]:
            console.say(f"Warning: {warning}")

    # What the rules are made of. Each takes a pattern from jobs/paths.py.

    def path(self, pattern: str) -> str:
        return str(self.study.results / pattern)

    def paths(self, names: Iterable[str]) -> list[str]:
        results = self.study.results
        prefix = f"{results}/" if results.parts else ""
        return [prefix + name for name in names]

    def log(self, pattern: str) -> str:
        return self.path(f"logs/{pattern}.log")

    def _job(self, pattern: str, wildcards: Any) -> Job:
        return self.plan.jobs[pattern.format(**wildcards)]

    def inputs(self, pattern: str) -> Callable[..., list[str]]:
        return lambda wildcards: self.paths(self._job(pattern, wildcards).needs)

    def memory(self, pattern: str) -> Callable[..., int]:
        def megabytes(wildcards: Any, attempt: int) -> int:
            job = self._job(pattern, wildcards)
            if self.workflow.local_exec:
                return min(self.estimates.memory_mb(job), machine_memory_mb())
            return cluster.memory_mb(self.estimates, job, attempt)

        return megabytes

    def minutes(self, pattern: str) -> Callable[..., int]:
        return lambda wildcards, attempt: cluster.minutes(
            self.estimates, self._job(pattern, wildcards), attempt
        )

    def longest_first(self, pattern: str) -> Callable[..., float]:
        """So that the cores finish together."""
        return lambda wildcards: self.estimates.seconds(self._job(pattern, wildcards))

    def batch(self, wildcards: Any) -> str | None:
        return None if self.workflow.local_exec else wildcards.model

    def gpu(self, wildcards: Any) -> str | None:
        """As text, which Snakemake does not add up: the fits of a batch share one GPU."""
        return "gpu:1" if cluster.uses_gpu(self.study, wildcards.model) else None

    @staticmethod
    def one_of(values: Iterable[object]) -> str:
        """A wildcard constraint that admits these alone."""
        return "|".join(re.escape(str(value)) for value in values) or "(?!)"

    # What the rules do.

    def execute(self, pattern: str, wildcards: Any, log: Any) -> None:
        job = self._job(pattern, wildcards)
        try:
            with self.slots:
                self.workers.call(execute, self.run, job, Path(log[0]))
        except Exception as error:
            if not self.workers.stopped:
                cause = console.explain(error) or f"{error!r}. The traceback is in {log[0]}."
                console.say(f"{job.name} failed. {cause}")
            self.progress.explained = True
            raise console.JobFailedError(job.name) from error

    def check(self, log: Any) -> None:
        cost = self.estimates.describe(self.stale, self.workflow.resource_settings.cores or 1)
        text = console.sections_text([*data_check(self.run), ("Estimated cost", cost)])
        Path(log[0]).write_text(text, encoding="utf-8")
        print(text, flush=True)

    def _in_dag(self, jobs: Iterable[Any]) -> list[Job]:
        outputs = {str(output) for job in jobs for output in job.output}
        return [job for job in self.plan.jobs.values() if self.path(job.name) in outputs]

    def start(self) -> None:
        """Refuse what cannot succeed, before the first job."""
        due = self._in_dag(self.workflow.dag.needrun_jobs())
        jobs = due or self.stale  # `check` answers for the whole study
        here = [job for job in jobs if self.workflow.local_exec or job.action != "fit"]
        with console.plain_errors():
            if lacking := [*self.estimates.shortages(here), *self.estimates.disk_shortage(jobs)]:
                raise InputError(*lacking)
            if any(cluster.uses_gpu(self.study, model) for model in _fitted(here)):
                resolve_device(self.study.device)
            for model in _fitted(jobs) & self.study.custom_models.keys():
                check = "boundsort.forecasting.models.custom:check_custom"
                in_worker(check, model, self.study.custom_models[model])
        if due:
            if self.run.path(paths.UNFINISHED).exists():
                console.say("The last run did not finish. Going on from the jobs that it did.")
            folder.tidy(self.plan)
            self.run.path(paths.UNFINISHED).touch()
            console.say(f"Running {len(due):,} jobs for {self.study.results}.")
        signal.signal(signal.SIGINT, self._interrupt)

    def _interrupt(self, *_: object) -> None:
        self.progress.explained = True
        self.workers.stop()  # Snakemake would wait for the running fits
        raise KeyboardInterrupt

    def succeed(self) -> None:
        self.progress.close()
        self.workers.stop()
        made = {job.name for job in self._in_dag(self.workflow.dag.jobs)}
        if made:
            self.run.path(paths.UNFINISHED).unlink(missing_ok=True)
            if paths.TABLE.format(table="performance") in made:
                console.show_sharpe_ratios(self.run)
            print(f"\nResults: {self.study.results}")
            if paths.REPORT in made:
                print(f"Report:  {self.path(paths.REPORT)}")

    def fail(self) -> None:
        self.progress.close()
        self.progress.explained = True
        self.workers.stop()
        console.say(f"The run stopped early. {console.RESUME}")


def _fitted(jobs: list[Job]) -> set[str]:
    return {job.arguments["model"] for job in jobs if job.action == "fit"}
