"""One connection to WRDS's PostgreSQL, under libpq's own settings, and rows streamed from it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from boundsort.errors import InputError

# Each connection setting, the variable that overrides it, and WRDS's value.
WRDS = {
    "host": ("PGHOST", "wrds-pgdata.wharton.upenn.edu"),
    "port": ("PGPORT", "9737"),
    "dbname": ("PGDATABASE", "wrds"),
    "sslmode": ("PGSSLMODE", "require"),
    "connect_timeout": ("PGCONNECT_TIMEOUT", "120"),  # time to answer Duo
}
THIS_MACHINE = ("localhost", "127.", "::1", "/")  # a tunnel's end, which may have no SSL
KINDS = dict.fromkeys(["int2", "int4", "int8", "float4", "float8", "numeric"], "number")
KINDS |= dict.fromkeys(["date", "timestamp", "timestamptz"], "date")
TEXT_BYTES, HEADER_BYTES, BATCH_BYTES = 24, 19, 2**25
# With no nulls and no text of its own length, every row has one size, and NumPy reads them at once.
FIXED_TEXT = (
    f"substring(convert_to(rpad(coalesce({{}}, ''), {TEXT_BYTES}), 'UTF8') for {TEXT_BYTES})"
)
SELECTED = {
    "number": "coalesce({}::float8, 'NaN')",
    "date": FIXED_TEXT.format("to_char({}, 'YYYY-MM-DD')"),
    "text": FIXED_TEXT.format("{}::text"),
}


class Filter(NamedTuple):
    """A condition on the rows. COPY takes no parameters, so users' values go in a setting."""

    sql: str = "true"  # ours alone. It may have {values}, an array of text.
    values: Sequence[str] = ()


def connection_settings(environment: Mapping[str, str]) -> dict[str, Any]:
    """WRDS's, for whatever the user has not set. The password is libpq's alone to find."""
    if environment.get("PGSERVICE"):
        return {}
    settings = {key: value for key, (name, value) in WRDS.items() if not environment.get(name)}
    if environment.get("PGHOSTADDR"):
        settings.pop("host", None)
    if environment.get("PGHOST", "").startswith(THIS_MACHINE):
        settings.pop("sslmode", None)
    return settings


class Server:
    """It connects when first asked, so a study whose extract is kept needs no login."""

    @cached_property
    def _connection(self) -> Any:
        try:
            import psycopg
        except ImportError:
            raise InputError(
                "`download: wrds` needs a PostgreSQL driver. Install boundsort with its `wrds` "
                'extra, or run: pip install "psycopg[binary]"'
            ) from None
        try:
            return psycopg.connect(autocommit=True, **connection_settings(os.environ))
        except psycopg.Error as error:
            raise InputError(_not_connected(str(error))) from None

    def close(self) -> None:
        if "_connection" in vars(self):
            self._connection.close()

    def describe(self, tables: Sequence[str], date: str) -> dict[str, Any]:
        """The first of these tables that can be read: its name, columns' kinds and years."""
        connection = self._connection
        from psycopg import errors, sql

        for table in tables:
            name = sql.Identifier(*table.split("."))
            try:
                with self._transferring(errors.InsufficientPrivilege, errors.UndefinedTable):
                    found = connection.execute(sql.SQL("select * from {} limit 0").format(name))
                    span = sql.SQL("select min({0})::text, max({0})::text from {1}")
                    ends = connection.execute(span.format(sql.Identifier(date), name)).fetchone()
            except (errors.InsufficientPrivilege, errors.UndefinedTable):
                continue
            types = {c.name: connection.adapters.types.get(c.type_code) for c in found.description}
            kinds = {name: KINDS.get(getattr(t, "name", ""), "text") for name, t in types.items()}
            years = [int(end[:4]) for end in ends if end]
            return {"table": table, "kinds": kinds, "years": years}
        raise InputError(
            f"This WRDS login cannot read {' or '.join(tables)}. Ask your WRDS representative "
            "whether your institution subscribes to it, or name a file under `path`."
        )

    def rows(
        self, table: str, kinds: dict[str, str], date: str, years: range, where: Filter
    ) -> Iterator[pa.RecordBatch]:
        """Column names come from the server's own list, and never from the study."""
        connection = self._connection
        from psycopg import sql

        values = "string_to_array((select current_setting('boundsort.listed')), ',')"
        columns = (sql.SQL(SELECTED[kind]).format(sql.Identifier(n)) for n, kind in kinds.items())
        query = sql.SQL(
            "copy (select {0} from {1} where {2} >= {3} and {2} < {4} and {5}) "
            "to stdout (format binary)"
        ).format(
            sql.SQL(", ").join(columns),
            sql.Identifier(*table.split(".")),
            sql.Identifier(date),
            *(f"{year}-01-01" for year in (years.start, years.stop)),
            sql.SQL(where.sql.format(values=values)),
        )
        with self._transferring(), connection.cursor() as cursor:
            cursor.execute(
                "select set_config('boundsort.listed', %s, false)", [",".join(where.values)]
            )
            with cursor.copy(query) as copy:
                # Each message is one row. The first has the header too, and the last is no row.
                waiting = bytearray(copy.read()[HEADER_BYTES:])
                for message in copy:
                    waiting += message
                    if len(waiting) > BATCH_BYTES:
                        yield _batch(waiting, kinds)
                        waiting = bytearray()
                yield _batch(waiting, kinds)

    @contextmanager
    def _transferring(self, *passed_on: type[Exception]) -> Iterator[None]:
        import psycopg

        try:
            yield
        except passed_on:
            raise
        except psycopg.Error as error:
            cause = error.diag.message_primary or "the connection was lost"
            raise InputError(
                f"The transfer from WRDS stopped: {cause}. The years that arrived whole are kept. "
                "Run the same command to go on from there."
            ) from None


def _not_connected(error: str) -> str:
    """Our own words alone, so that nothing secret is passed on."""
    host, port = (os.environ.get(name) or value for name, value in (WRDS["host"], WRDS["port"]))
    if any(word in error for word in ("password", "authentication", "pg_hba", "role ", "PAM")):
        return (
            f"{host} refused the login. Set PGUSER to your WRDS user name, put the line "
            f"{host}:{port}:wrds:USER:PASSWORD in ~/.pgpass, run `chmod 600 ~/.pgpass`, and "
            "accept Duo's prompt if one comes."
        )
    cause = "has no such database" if "does not exist" in error else "could not be reached"
    return (
        f"{host}, port {port}, {'offers no SSL' if 'support SSL' in error else cause}. Check the "
        "network, and PGHOST, PGPORT, PGDATABASE and PGSSLMODE if you have set them."
    )


def _batch(data: bytearray, kinds: dict[str, str]) -> pa.RecordBatch:
    """A row is a count of its fields, and then each field after its length."""
    fields = [("count", ">i2")]
    for at, kind in enumerate(kinds.values()):
        fields += [
            (f"length {at}", ">i4"),
            (str(at), ">f8" if kind == "number" else f"S{TEXT_BYTES}"),
        ]
    rows = np.frombuffer(data, fields, count=len(data) // np.dtype(fields).itemsize)
    arrays = {}
    for at, (name, kind) in enumerate(kinds.items()):
        if kind == "number":
            arrays[name] = pa.array(rows[str(at)].astype(float))
        else:
            coded = pc.dictionary_encode(pa.array(rows[str(at)], pa.binary()))
            words = [word.decode(errors="replace").strip() for word in coded.dictionary.to_pylist()]
            arrays[name] = pa.array(words, pa.string()).take(coded.indices)
    return pa.RecordBatch.from_pydict(arrays)
