import pytest

from boundsort.errors import InputError
from boundsort.forecasting import device
from tests.forecasting.builders import fit, make_panel


@pytest.mark.parametrize(
    ("setting", "gpu", "library", "expected"),
    [
        ("auto", True, True, "cuda"),
        ("auto", True, False, "cpu"),
        ("auto", False, True, "cpu"),
        ("cpu", True, True, "cpu"),
        ("cuda", True, True, "cuda"),
    ],
)
def test_the_device(monkeypatch, setting, gpu, library, expected):
    monkeypatch.setattr(device, "gpu_is_visible", lambda: gpu)
    assert device.resolve_device(setting, lambda: library) == expected


@pytest.mark.parametrize(("gpu", "message"), [(False, "no NVIDIA GPU"), (True, "CUDA builds")])
def test_cuda_never_falls_back(monkeypatch, gpu, message):
    monkeypatch.setattr(device, "gpu_is_visible", lambda: gpu)
    with pytest.raises(InputError, match=message):
        device.resolve_device("cuda", lambda: False)


def test_only_models_that_use_a_gpu_need_one(monkeypatch):
    monkeypatch.setattr(device, "gpu_is_visible", lambda: False)
    assert fit(make_panel(), "pls", device="cuda").record["device"] == "cpu"
    with pytest.raises(InputError, match="device is cuda"):
        fit(make_panel(), "xgb", device="cuda")
