"""A real PostgreSQL on loopback, from Debian's package, that stands in for WRDS."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg

PROGRAMS = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)
PASSWORD = "s3cret:with\\signs"
TYPES = {"f": "float8", "i": "int", "M": "date"}


class Database:
    def __init__(self, folder, port):
        self.folder, self.port, self.log = folder, port, folder / "log"

    def connect(self):
        """As its owner."""
        where = {"host": "127.0.0.1", "port": self.port, "dbname": "wrds"}
        return psycopg.connect(**where, user="owner", autocommit=True)

    def environment(self, user="reader", password=PASSWORD):
        file = self.folder / "pgpass"
        escaped = password.replace("\\", "\\\\").replace(":", "\\:")
        file.write_text(f"127.0.0.1:{self.port}:wrds:*:{escaped}\n")
        file.chmod(0o600)
        return {
            "PGHOST": "127.0.0.1",
            "PGPORT": str(self.port),
            "PGUSER": user,
            "PGPASSFILE": str(file),
        }

    def log_in(self, monkeypatch, **login):
        for name, value in self.environment(**login).items():
            monkeypatch.setenv(name, value)

    def load(self, table, frame, readers="reader"):
        frame, schema = frame.rename(columns=str.lower), table.split(".")[0]
        columns = (f"{name} {TYPES.get(frame[name].dtype.kind, 'text')}" for name in frame)
        with self.connect() as owner:
            owner.execute(
                f"create schema if not exists {schema}; drop table if exists {table} cascade; "
                f"create table {table} ({', '.join(columns)}); "
                f"grant usage on schema {schema} to {readers}; grant select on {table} to {readers}"
            )
            with owner.cursor().copy(f"copy {table} from stdin (format csv)") as copy:
                copy.write(frame.to_csv(index=False, header=False))


@contextmanager
def running(*settings):
    """It has the logins `reader`, `veteran` and `stranger`, and logs every statement."""
    # PostgreSQL will not run as root, and the user that it runs as must reach its folder.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as name, socket.socket() as free:
        folder, data = Path(name), Path(name, "data")
        if user:
            shutil.chown(folder, user)
        free.bind(("127.0.0.1", 0))
        database = Database(folder, free.getsockname()[1])
        free.close()

        def run(program, *arguments):
            command = [PROGRAMS / program, *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", data, "--username=owner", "--auth=trust", "--encoding=UTF8", "--no-sync")
        (data / "pg_hba.conf").write_text(
            "host all owner 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        )
        lines = ["listen_addresses = '127.0.0.1'", f"port = {database.port}", "fsync = off"]
        lines += ["unix_socket_directories = ''", "log_statement = all", "log_connections = on"]
        (data / "postgresql.conf").write_text("\n".join([*lines, *settings]))
        run("pg_ctl", "start", "--wait", "-D", data, "-l", database.log)
        try:
            run("createdb", "-h", "127.0.0.1", "-p", str(database.port), "-U", "owner", "wrds")
            with database.connect() as owner:
                for login in ("reader", "veteran", "stranger"):
                    owner.execute(f"create role {login} login password '{PASSWORD}'")
            yield database
        finally:
            run("pg_ctl", "stop", "--mode=immediate", "-D", data)
