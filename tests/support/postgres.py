"""A PostgreSQL server of the test's own, on loopback."""

import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager, suppress
from pathlib import Path

import psycopg

from tests.support.programs import need
from tests.support.site import eventually, free_port


@contextmanager
def postgres():
    """Gives its DATABASE_URL."""
    programs = Path(
        need("initdb", *map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb")))
    ).parent
    folder, port = tempfile.mkdtemp(prefix="agent-tutor-postgres-"), free_port()
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder}
    if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
        shutil.chown(folder, "nobody")
        options["user"] = "nobody"
    initdb = [programs / "initdb", "--no-sync", "-A", "trust", "-U", "tutor", "-E", "UTF8", folder]
    subprocess.run(initdb, check=True, **options)
    url = f"postgres://tutor@127.0.0.1:{port}/postgres"

    def is_up():
        with suppress(psycopg.OperationalError), psycopg.connect(url):
            return True

    command = [programs / "postgres", "-D", folder, "-k", folder, "-p", str(port), "-F"]
    with subprocess.Popen([*command, "-h", "127.0.0.1"], **options) as server:
        try:
            eventually(is_up)
            yield url
        finally:
            server.send_signal(signal.SIGINT)
    shutil.rmtree(folder)
