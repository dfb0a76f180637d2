"""PostgreSQL and Redis servers of the tests' own, on loopback."""

import atexit
import itertools
import os
import shutil
import signal
import socket
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

import psycopg
import redis

from tests.support.programs import need
from tests.support.waiting import eventually

# `make test SERVICES=on` puts every test's database and broker on them.
EVERYWHERE = os.environ.get("SERVICES") == "on"

_held = ExitStack()
atexit.register(_held.close)


def free_port():
    """It stays bound, so that no other process is given it. A server can still listen on it."""
    holder = _held.enter_context(socket.socket())
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, True)
    holder.bind(("127.0.0.1", 0))
    return holder.getsockname()[1]


class _Server:
    def __init__(self):
        self.port = free_port()
        self._options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": "/"}
        self._numbers = itertools.count(1)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.process = subprocess.Popen(self._command, **self._options)
        eventually(self._answers)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait(60)


class Postgres(_Server):
    def __init__(self, parent=None, *, is_durable=False):
        super().__init__()
        debians = map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self.programs = Path(need("initdb", *debians)).resolve().parent
        self.folder = tempfile.mkdtemp(prefix="agent-tutor-postgres-", dir=parent)
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(self.folder, "nobody")
            self._options["user"] = "nobody"
        initdb = [self.programs / "initdb", "--no-sync", "-A", "trust", "-U", "tutor", "-E", "UTF8"]
        subprocess.run([*initdb, self.folder], check=True, **self._options)
        self.url = f"postgres://tutor@127.0.0.1:{self.port}/postgres"
        where = ["-D", self.folder, "-k", self.folder, "-h", "127.0.0.1", "-p", str(self.port)]
        self._command = [self.programs / "postgres", *where, *([] if is_durable else ["-F"])]

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)

    def new_database(self):
        name = f"site{next(self._numbers)}"
        with psycopg.connect(self.url, autocommit=True) as server:
            server.execute(f"CREATE DATABASE {name}")
        return self.url.removesuffix("postgres") + name

    def _answers(self):
        with suppress(psycopg.OperationalError), psycopg.connect(self.url):
            return True


class Redis(_Server):
    """It saves nothing, so a restart empties it."""

    def __init__(self, *options):
        super().__init__()
        where = ["--bind", "127.0.0.1", "--port", str(self.port), *options]
        self._command = [need("redis-server"), *where, "--save", "", "--databases", "200"]
        self.client = redis.Redis(port=self.port)

    def new_database(self):
        return f"redis://127.0.0.1:{self.port}/{next(self._numbers)}"

    def _answers(self):
        with suppress(redis.ConnectionError):
            return self.client.ping()


@cache
def shared():
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(Postgres()), stack.enter_context(Redis())


def settings_for(postgres, redis):
    return {"DATABASE_URL": postgres.new_database(), "REDIS_URL": redis.new_database()}
