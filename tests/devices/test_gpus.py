"""Choosing a GPU, against a mock driver. No kernel runs on a GPU here."""

import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from boundsort.devices import trial
from boundsort.devices.driver import Card, NoGpuError
from boundsort.forecasting.models import boosting, network
from boundsort.forecasting.task import CudaBuild
from tests.workflow.project import Project, fits

H100 = Card("0", "H100", (9, 0), cuda=13)
BUILD = CudaBuild("PyTorch 2", 13, (7, 5))


@pytest.mark.parametrize(
    ("build", "card", "words"),
    [
        (BUILD._replace(version=None), H100, "is a build for CPUs"),
        (BUILD, H100._replace(cuda=12), "built for CUDA 13, and the driver runs only CUDA 12"),
        (BUILD, Card("0", "V100", (7, 0), 13), "V100 has compute capability 7.0, and .* needs 7.5"),
    ],
)
def test_the_real_cause_is_named(monkeypatch, build, card, words):
    monkeypatch.setattr(network, "cuda_build", lambda: build)
    with pytest.raises(NoGpuError, match=words):
        trial.try_out("nn1", card)


def no_kernel(values):
    raise RuntimeError("CUDA error: no kernel image is available\nand much more")


@pytest.mark.parametrize(
    ("on_gpu", "words"),
    [
        (lambda values: values + 0.01, None),
        (lambda values: values * 0.7, "other forecasts on the H100"),
        (lambda values: values * np.nan, "other forecasts on the H100"),
        (no_kernel, r"fails on the H100 \(CUDA error: no kernel image is available\)"),
    ],
)
@pytest.mark.parametrize(("model", "module"), [("nn3", network), ("xgb", boosting)])
def test_the_gpu_must_agree_with_the_cpu(monkeypatch, model, module, on_gpu, words):
    values = trial.tiny_forecasts(model, "cpu")
    assert values.std() > 0.3  # it has learned something that a GPU could get wrong
    monkeypatch.setattr(module, "cuda_build", lambda: BUILD)
    monkeypatch.setattr(trial, "free_mb", lambda: 5000)
    monkeypatch.setattr(
        trial, "tiny_forecasts", lambda _, device: values if device == "cpu" else on_gpu(values)
    )
    if words is None:
        assert trial.try_out(model, H100) == 5000
    else:
        with pytest.raises(NoGpuError, match=words):
            trial.try_out(model, H100)


def test_other_rounding_passes_the_trial(monkeypatch):
    """A CPU may train in bfloat16, which is further from a GPU than any two GPUs are apart."""
    found = []
    for dtype in (network.torch.float32, network.torch.bfloat16):
        monkeypatch.setattr(network, "training_type", lambda device, dtype=dtype: dtype)
        found.append(trial.tiny_forecasts("nn5", "cpu"))
    assert 0 < np.sqrt(np.mean((found[0] - found[1]) ** 2)) < trial.TOLERANCE / 2 * found[0].std()


@pytest.fixture(scope="module")
def driver(tmp_path_factory):
    if sys.platform != "linux" or not shutil.which("cc"):
        pytest.skip("needs Linux and a C compiler")
    folder, source = tmp_path_factory.mktemp("driver"), Path(__file__).with_name("mock_driver.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", folder / "libcuda.so.1", source], check=True)
    return {"LD_LIBRARY_PATH": str(folder)}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("state", "words"),
    [
        ({"MOCK_ERROR": "100"}, "no NVIDIA GPU is visible"),
        ({"MOCK_ERROR": "803"}, "fails in cuInit, with error 803"),
        ({"MOCK_CRASH": "1"}, "crashed its process"),
        ({"MOCK_CUDA": "11000"}, "XGBoost"),  # its build, or else this old driver
    ],
)
def test_auto_takes_the_cpu_and_says_why_and_cuda_stops(tmp_path, driver, state, words):
    project = Project.new(tmp_path, device="cuda", models=["xgb"])
    assert words in project.run("check", env=driver | state, succeeds=False)
    project.set(device="auto")
    output = project.run("results/study/forecasts/xgb/2003.parquet", env=driver | state)
    assert "xgb: on the CPU, as" in output
    assert words in output


# Makes the CPU pass for a GPU, and notes which card each fit had and when.
PRETEND = """
def cuda_build():
    return CudaBuild("XGBoost", 13)


def candidates(task, real=candidates):
    import dataclasses, os, time
    started = time.time()
    yield from real(dataclasses.replace(task, device="cpu"))
    if task.grid["learning_rate"] != [TRIAL["learning_rate"]]:
        time.sleep(0.2)
        with open("used", "a") as used:
            card = os.environ["CUDA_VISIBLE_DEVICES"]
            print(task.device, card, os.getpid(), started, time.time(), file=used)
"""


@pytest.mark.slow
def test_every_gpu_is_used_and_none_is_overfilled(tmp_path, driver):
    visible = ["GPU-a", "7"]
    project = Project.new(tmp_path / "study", device="auto")
    project.edit_code("forecasting/models/boosting.py", PRETEND)
    cards = {"MOCK_CARDS": str(len(visible)), "CUDA_VISIBLE_DEVICES": ",".join(visible)}
    env = driver | cards | {"MOCK_FREE_MB": "1500"}
    assert "has memory for 1 at a time" in project.run("check", env=env)
    assert len(fits(project.rerun("fits", cores=4, env=env))) == 16
    used = [line.split() for line in (project.folder / "used").read_text().splitlines()]
    assert len(used) == 8
    assert {(device, card) for device, card, *_ in used} == {("cuda", card) for card in visible}
    for card in visible:
        own = [row[2:] for row in used if row[1] == card]
        assert len({process for process, *_ in own}) == 1
        times = [float(time) for _, *span in own for time in span]
        assert times == sorted(times)

    project.set(seed=1, device="cuda")
    assert "GB free" in project.run("fits", env=env | {"MOCK_FREE_MB": "500"}, succeeds=False)
