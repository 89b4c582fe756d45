"""A real PostgreSQL on loopback, which a test may restart."""

import itertools
import os
import pwd
import shutil
import subprocess
import tempfile
from pathlib import Path

import psycopg

from moot_coordinator.journal.store.postgres.queue_tables import create_queue
from tests.support.processes import free_port
from tests.support.programs import program

LOCK_WAITERS = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'"


class Server:
    def __init__(self, *settings):
        self._bin = Path(program("pg_ctl")).resolve().parent
        self._folder = Path(tempfile.mkdtemp(prefix="moot-postgres-"))
        self._names = itertools.count()
        self._has_template = False
        self._user = None
        if os.geteuid() == 0:  # PostgreSQL will not run as root.
            self._user = pwd.getpwnam("nobody").pw_uid
            os.chown(self._folder, self._user, -1)
        self.port = free_port()
        self._run("initdb", "--username=moot", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync")
        own = [f"port={self.port}", "listen_addresses='127.0.0.1'", "unix_socket_directories=''", "max_connections=200"]
        with (self._folder / "data/postgresql.conf").open("a") as file:
            file.write("\n".join([*own, *settings, ""]))
        self.start()

    def _run(self, name, *arguments):
        argv = [self._bin / name, "--pgdata", self._folder / "data", *arguments]
        done = subprocess.run(argv, user=self._user, cwd=self._folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self._folder / "log")

    def crash(self):
        """With no checkpoint, so that the next start recovers from the write-ahead log."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    @property
    def pid(self):
        return int((self._folder / "data/postmaster.pid").read_text().split()[0])

    def database(self, *, bare=False):
        """The URL of a new one with no runs. Unless it is `bare`, it has DBOS's tables, which take a while to make."""
        name = f"team{next(self._names)}"
        if not (bare or self._has_template):
            sql(self._url("postgres"), "CREATE DATABASE queue")
            create_queue(self._url("queue"))
            self._has_template = True
        sql(self._url("postgres"), f"CREATE DATABASE {name} TEMPLATE {'template1' if bare else 'queue'}")
        return self._url(name)

    def _url(self, name):
        return f"postgresql://moot:hunter2@127.0.0.1:{self.port}/{name}"

    def close(self):
        if (self._folder / "data/postmaster.pid").exists():
            self.crash()
        shutil.rmtree(self._folder)


def sql(url, statement, *values):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statement, values or None)
        return cursor.fetchall() if cursor.description else None


def lock_waiters(url):
    return sql(url, LOCK_WAITERS)[0][0]
