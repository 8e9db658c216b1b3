import io
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from boundsort.data import downloads
from boundsort.data.downloads import factor_files, fetch_missing, series_file
from boundsort.errors import InputError
from boundsort.study.settings import Study

VXO = b"observation_date,VXOCLS\n1986-01-02,18.07\n1986-01-03,\n1986-01-06,17.05\n"
WELCH_GOYAL = b'"yyyymm","Index"\n"202411","6,032.38"\n"202412","5,881.63"'
PAGE = b"<!DOCTYPE html>\n<html><body>Try later</body></html>\n"


def zipped():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("factors.csv", ",Mkt-RF,SMB,HML,RF\n199201,1,2,3,0.3\n")
    return buffer.getvalue()


def reply(body, status=200, length=None):
    def send(handler):
        handler.send_response(status)
        if length:
            handler.send_header("Content-Length", str(length))
        handler.end_headers()
        handler.wfile.write(body)

    return send


def silence(handler):
    handler.rfile.read()  # until the client hangs up


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """A loopback mirror. It gives its `replies` in turn, and the last one ever after."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            mirror.asked.append(self.path)
            mirror.replies[min(len(mirror.asked), len(mirror.replies)) - 1](self)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as mirror:
        mirror.asked, mirror.replies = [], [reply(b"", 404)]
        threading.Thread(target=mirror.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("BOUNDSORT_MIRROR", f"http://127.0.0.1:{mirror.server_port}/")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(downloads, "FIRST_PAUSE_SECONDS", 0)
        yield mirror
        mirror.shutdown()


def study(folder, **settings):
    defaults = {"panel": {"layout": "french", "path": folder}, "factors": None}
    return Study(results=folder, **defaults | settings)


def files(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def test_a_file_is_fetched_once_whatever_the_source_says_later(tmp_path, server):
    server.replies = [reply(VXO), reply(VXO.replace(b"18.07", b"99.99"))]
    settings = study(tmp_path, volatility_index={"download": "VXO"})
    path = series_file(settings, settings.volatility_index)
    assert fetch_missing(settings) == fetch_missing(settings) == files(tmp_path) == [path]
    assert path.read_bytes() == VXO
    assert server.asked == ["/VXOCLS.csv"]


def test_one_file_serves_macro_and_benchmark(tmp_path, server):
    server.replies = [reply(WELCH_GOYAL)]
    both = {"download": "welch_goyal"}
    (path,) = fetch_missing(study(tmp_path, macro=both, benchmark=both))
    assert path.read_bytes() == WELCH_GOYAL
    assert len(server.asked) == 1


def test_the_french_layout_fetches_factors_and_its_sets(tmp_path, server):
    server.replies = [reply(zipped())]
    settings = study(tmp_path, panel={"layout": "french", "sets": "IND49"}, factors={})
    paths = fetch_missing(settings)
    assert server.asked == [
        "/F-F_Research_Data_Factors_CSV.zip",
        "/F-F_Research_Data_5_Factors_2x3_CSV.zip",
        "/49_Industry_Portfolios_CSV.zip",
    ]
    assert list(factor_files(settings).values()) == paths[:2]


def test_a_passing_failure_is_retried(tmp_path, server):
    server.replies = [reply(b"", 503), reply(VXO[:30], length=len(VXO)), reply(VXO)]
    (path,) = fetch_missing(study(tmp_path, volatility_index={"download": "VXO"}))
    assert path.read_bytes() == VXO


@pytest.mark.parametrize(
    "failure",
    [
        reply(VXO, 500),
        reply(PAGE),
        reply(b""),
        reply(VXO[:24]),
        reply(VXO[:41], length=len(VXO)),
        reply(VXO[:-3]),
        reply(VXO[:-8], length=len(VXO) - 8),
        reply(VXO.replace(b"VXO", b"VIX")),
        reply(zipped()),
        silence,
    ],
)
def test_a_failed_download_keeps_nothing_and_says_what_to_fetch(
    tmp_path, server, monkeypatch, failure
):
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.2 if failure is silence else 30)
    server.replies = [failure]
    with pytest.raises(InputError) as error:
        fetch_missing(study(tmp_path, volatility_index={"download": "VXO"}))
    assert "fredgraph.csv?id=VXOCLS" in str(error.value)
    assert str(tmp_path / "downloads" / "VXOCLS.csv") in str(error.value)
    assert len(server.asked) == downloads.ATTEMPTS
    assert not files(tmp_path)


@pytest.mark.parametrize("body", [PAGE, zipped()[:-10], zipped()[:45] + b"x" + zipped()[46:]])
def test_a_broken_zip_is_not_kept_but_earlier_files_are(tmp_path, server, body):
    server.replies = [reply(zipped()), reply(body)]
    settings = study(tmp_path, factors={}, volatility_index={"download": "VIX"})
    with pytest.raises(InputError, match=r"(?s)5_Factors_2x3_CSV\.zip.*VIXCLS"):
        fetch_missing(settings)
    assert files(tmp_path) == [factor_files(settings)["ff3"]]


def test_local_files_serve_instead(tmp_path, server):
    own = tmp_path / "own.csv"
    own.touch()
    local = {"path": own}
    settings = study(tmp_path, factors={"ff3": own}, macro=local, volatility_index=local)
    assert fetch_missing(settings) == server.asked == []
    assert factor_files(settings) == {"ff3": own}
    assert series_file(settings, settings.macro) == own


def test_a_simulated_study_fetches_nothing(tmp_path, server):
    settings = Study(results=tmp_path, panel={"layout": "simulated"})
    assert fetch_missing(settings) == server.asked == []


@pytest.mark.parametrize(
    ("name", "setting"),
    [
        ("VXOCLS.csv", {"volatility_index": {"download": "VXO"}}),
        ("fred_observation_date/VIXCLS.csv", {"volatility_index": {"download": "VIX"}}),
        ("PredictorData2024.csv", {"macro": {"download": "welch_goyal"}}),
    ],
)
def test_published_files_are_accepted(tmp_path, server, real_data, name, setting):
    body = (real_data / "macro" / name).read_bytes()
    server.replies = [reply(body, length=len(body))]
    assert fetch_missing(study(tmp_path, **setting))[0].read_bytes() == body
