"""A throw-away PostgreSQL cluster that listens only on a socket in a folder of its own."""

import os
import shutil
import signal
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from tests.support.machine import wait_for

PASSWORD = "open-sesame"


class Cluster:
    password = PASSWORD

    def __init__(self, folder):
        self.folder = folder

    def url(self, name, password=PASSWORD):
        return f"postgresql://tester:{password}@/{name}?host={self.folder}&port=5432"

    def new_database(self):
        """Gives its URL."""
        name = f"db_{uuid.uuid4().hex}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def answers(self):
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True


@contextmanager
def postgres_cluster():
    """Skips the test where PostgreSQL is not installed, except in CI."""
    found = [*Path("/usr/lib/postgresql").glob("*/bin/postgres"), shutil.which("postgres")][0]
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed.")
    programs = Path(found).resolve().parent
    # A socket's path is limited to about a hundred bytes, which pytest's folders can exceed.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "password").write_text(PASSWORD)
        options = {"cwd": folder, "env": {}, "stdout": subprocess.DEVNULL}
        if os.geteuid() == 0:
            # PostgreSQL refuses to run as root.
            options["user"] = "nobody"
            for path in (folder, Path(folder, "password")):
                shutil.chown(path, "nobody")
        setup = ["-U", "tester", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "-N"]
        subprocess.run([programs / "initdb", "-D", "data", *setup], check=True, **options)
        serve = ["-D", "data", "-F", "-k", folder, "-p", "5432", "-c", "listen_addresses="]
        with subprocess.Popen([programs / "postgres", *serve], **options) as server:
            try:
                cluster = Cluster(folder)
                wait_for(lambda: server.poll() is not None or cluster.answers(), "it starts")
                assert server.poll() is None, "PostgreSQL did not start."
                yield cluster
            finally:
                server.send_signal(signal.SIGINT)
