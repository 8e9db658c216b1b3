"""`download: wrds`, against a PostgreSQL of our own. WRDS itself is never contacted."""

import re
import shutil

import pandas as pd
import pyarrow.parquet as pq
import pytest
from pydantic import ValidationError

from boundsort.data.build import read_study_data
from boundsort.data.wrds import extracts, server
from boundsort.errors import InputError
from boundsort.months import month_name
from tests.data import crsp_market as sim
from tests.data.builders import assert_same_panel
from tests.data.postgres import PASSWORD

pytestmark = pytest.mark.xdist_group("wrds")
MARKET = sim.simulate()


@pytest.fixture
def statements(database, monkeypatch):
    """Log in, and give a function for what the server has logged since."""
    database.log_in(monkeypatch)
    start = database.log.stat().st_size
    return lambda: database.log.read_bytes()[start:].decode()


def jkp(folder, panel=(), **settings):
    cutoffs = sim.jkp_panel(MARKET, folder)["return_cutoffs"]
    own = {"layout": "jkp", "download": "wrds", "countries": "usa", "return_cutoffs": cutoffs}
    return read_study_data(sim.study_of(own | dict(panel), folder, **settings))


def parts(folder):
    return sorted(folder.glob("downloads/wrds/*/*/*.parquet"))


def test_the_defaults_are_wrdss_and_give_way_to_libpqs_settings():
    wrds = server.connection_settings({"PGUSER": "me"})
    assert (wrds["host"], wrds["port"], wrds["dbname"], wrds["sslmode"]) == (
        "wrds-pgdata.wharton.upenn.edu",
        "9737",
        "wrds",
        "require",
    )
    assert set(server.connection_settings({"PGHOST": "localhost", "PGPORT": "1"})) == {
        "dbname",
        "connect_timeout",
    }
    assert server.connection_settings({"PGHOST": "elsewhere"})["sslmode"] == "require"
    assert server.connection_settings({"PGSERVICE": "wrds"}) == {}


def test_only_what_is_needed_is_fetched(statements, tmp_path, monkeypatch):
    monkeypatch.setattr(extracts, "YEARS_IN_A_PART", 1)
    panel, _, summary = jkp(tmp_path, {"features": ["mom12m"]}, window={"last_test_year": 1991})
    assert (panel.feature_names, month_name(summary.last_month)) == (["mom12m"], "1992-01")
    assert [file.name[:9] for file in parts(tmp_path)] == ["1990-1990", "1991-1991"]
    fetched = pd.concat(map(pd.read_parquet, parts(tmp_path)))
    assert not {"bm", "operprof", "ret", "permno"} & set(fetched)
    assert set(fetched.excntry) == {"USA"}
    assert (fetched.obs_main == 1).all()
    assert summary.countries == {"USA": summary.stocks}
    # The countries went as a parameter.
    assert [
        "USA" in line for line in statements().splitlines() if "USA" in line or "copy (" in line
    ] == [True, False] * 2


def test_both_of_crsps_tables_come_over_one_connection(statements, tmp_path):
    panel = sim.gkx_panel(MARKET, tmp_path) | {"crsp": {"download": "wrds"}}
    read_study_data(sim.study_of(panel, tmp_path))
    assert statements().count("connection authorized") == 1
    assert re.findall(r'copy \(.* from "crsp"."(\w+)"', statements()) == ["msf_v2", "stkdelists"]


def test_a_kept_extract_needs_no_login_nor_does_a_feature_dropped(
    statements, tmp_path, monkeypatch
):
    first = jkp(tmp_path)[0]
    monkeypatch.setenv("PGPORT", "9")
    assert_same_panel(jkp(tmp_path)[0], first)
    assert jkp(tmp_path, {"exclude": ["bm", "prc"]})[0].feature_names == ["mom12m", "operprof"]


def test_small_batches_give_the_same(statements, tmp_path, monkeypatch):
    whole = jkp(tmp_path)[0]
    shutil.rmtree(tmp_path / "downloads")
    monkeypatch.setattr(server, "BATCH_BYTES", 50_000)
    assert_same_panel(jkp(tmp_path)[0], whole)
    assert pq.read_metadata(parts(tmp_path)[0]).num_row_groups > 10


def test_a_broken_transfer_resumes_and_no_part_passes_for_whole(
    database, statements, tmp_path, monkeypatch
):
    monkeypatch.setattr(extracts, "YEARS_IN_A_PART", 1)
    monkeypatch.setattr(server, "BATCH_BYTES", 5000)
    (tmp_path / "whole").mkdir()
    whole, table = jkp(tmp_path / "whole")[0], "contrib_global_factor.global_factor"
    with database.connect() as owner:
        # The server ends the connection in the middle of 1991.
        owner.execute(
            f"alter table {table} rename to real; "
            "create function cut(day date) returns bool language sql security definer cost 1000 as "
            "$$ select day <> '1991-12-31' or random() < 0.9 "
            "or pg_terminate_backend(pg_backend_pid()) $$; "
            f"create view {table} as select * from contrib_global_factor.real where cut(eom); "
            f"grant select on {table} to reader"
        )
        try:
            (tmp_path / "downloads/wrds" / table).mkdir(parents=True)
            shutil.copy(
                tmp_path / "whole/downloads/wrds" / table / "table.json",
                tmp_path / "downloads/wrds" / table,
            )
            # The cause is in the driver's words, which differ by version.
            stopped = r"stopped: (terminating|the connection was lost).*Run the same command"
            with pytest.raises(InputError, match=stopped):
                jkp(tmp_path)
        finally:
            owner.execute(
                f"drop view {table}; alter table contrib_global_factor.real rename to global_factor"
            )
    (first,) = parts(tmp_path)
    assert list(first.parent.iterdir()) == [first]
    before = statements().count("copy (")
    assert_same_panel(jkp(tmp_path)[0], whole)
    assert statements().count("copy (") == before + 2
    first.write_bytes(first.read_bytes()[:-100])
    assert_same_panel(jkp(tmp_path)[0], whole)


def test_the_older_table_serves_where_the_newer_cannot_be_read(database, monkeypatch, tmp_path):
    database.log_in(monkeypatch, user="veteran")
    assert jkp(tmp_path)[2].rows == MARKET["listed"].sum()


@pytest.mark.parametrize(
    ("login", "panel", "words"),
    [
        ({"password": "wrong" + PASSWORD}, {}, "refused the login.*~/.pgpass"),
        ({"password": ""}, {}, "refused the login"),
        ({"user": "nobody"}, {}, "refused the login"),
        ({"user": "stranger"}, {}, "cannot read contrib_global_factor.*subscribes"),
        ({}, {"countries": "XXX"}, "no rows for this study"),
        ({}, {"features": 'bm"; drop table crsp.msf_v2; --'}, "not among the panel's columns"),
        ({}, {"features": "mom12"}, "Did you mean 'mom12m'"),
    ],
)
def test_a_refusal_is_plain_and_has_no_password(
    database, monkeypatch, tmp_path, capfd, login, panel, words
):
    database.log_in(monkeypatch, **login)
    with pytest.raises(InputError, match=words) as caught:
        jkp(tmp_path, panel)
    assert "s3cret" not in str(caught.value) + "".join(capfd.readouterr())


def test_a_server_that_is_not_there(tmp_path):
    with pytest.raises(InputError, match=r"127\.0\.0\.1, port 9, could not be reached"):
        jkp(tmp_path)


@pytest.mark.parametrize(
    ("panel", "words"),
    [
        ({"countries": []}, "WRDS has every country"),
        ({"countries": "USA') or true --"}, "is no country"),
        ({"path": __file__}, "either `path` or `download`"),
    ],
)
def test_settings_that_are_refused(tmp_path, panel, words):
    with pytest.raises(ValidationError, match=words):
        jkp(tmp_path, panel)
