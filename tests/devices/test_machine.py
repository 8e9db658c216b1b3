import pytest

from boundsort.devices import machine
from envs import install


@pytest.mark.parametrize(
    ("group", "files", "slurm", "expected"),
    [
        ("0::/", {"memory.max": 300 * 2**20}, {}, 300),
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": 200 * 2**20}, {}, 200),
        ("4:memory:/job", {"memory/job/memory.limit_in_bytes": 100 * 2**20}, {}, 100),
        ("0::/", {"memory.max": "max"}, {"MEM_PER_NODE": "700"}, 700),
        ("0::/", {}, {"MEM_PER_CPU": "150", "CPUS_ON_NODE": "4"}, 600),
    ],
)
def test_memory_is_the_containers_or_the_allocations(
    tmp_path, monkeypatch, group, files, slurm, expected
):
    files = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (files | {"proc/self/cgroup": group}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    for name, value in slurm.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert machine.memory_mb(tmp_path) == expected


def test_cores_are_the_allocations(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_ON_NODE", "1")
    assert machine.cores.__wrapped__() == 1


@pytest.mark.parametrize(
    ("system", "words"),
    [
        (("Windows", "AMD64", "", (3, 12)), "WSL"),
        (("Linux", "x86_64", "", (3, 10)), "This is Python 3.10. Use 3.11 to 3.14"),
        (("Linux", "x86_64", "", (3, 15)), "This is Python 3.15"),
        (("Darwin", "x86_64", "15.1", (3, 12)), "Apple silicon"),
        (("Darwin", "arm64", "13.6", (3, 12)), "macOS 14"),
        (("FreeBSD", "amd64", "", (3, 12)), "no build for FreeBSD"),
        (("Darwin", "arm64", "14.0", (3, 14)), ""),
        (("Linux", "aarch64", "", (3, 11)), ""),
    ],
)
def test_a_system_that_cannot_work_gets_a_plain_message(system, words):
    assert words in install.unsupported(*system)
    assert bool(install.unsupported(*system)) == bool(words)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_only_a_machine_with_a_gpu_downloads_cuda(monkeypatch, device):
    calls = []
    monkeypatch.setattr(install.platform, "system", lambda: "Linux")
    monkeypatch.setattr(install, "pip", lambda *words, check=True: calls.append(" ".join(words)))
    install.install(device, ["dev"], lowest=False)
    *first, rest, xgboost, _ = calls
    assert "psycopg[binary]==" in rest
    assert "xgboost" not in rest
    assert ("xgboost-cpu==" in xgboost) == (device == "cpu")
    assert [call.endswith(f"+cpu --index-url {install.CPU_INDEX}") for call in first] == (
        [False, True] if device == "cpu" else []
    )
