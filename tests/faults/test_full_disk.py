import os
import subprocess
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from tests.faults.conftest import SET_UPS
from tests.faults.learner_at_work import DRAFT, LearnerAtWork
from tests.support.programs import missing
from tests.support.services import Postgres, Redis, settings_for
from tests.support.site import Site


@pytest.fixture
def small_disk():
    if os.geteuid():
        missing("only root can mount a small disk")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=200m", "small", folder], check=True)
        yield Path(folder)
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.mark.parametrize("set_up", SET_UPS)
def test_a_full_disk(set_up, small_disk, tmp_path, start_return):
    with ExitStack() as stack:
        where = {"DATABASE_URL": ""}
        if set_up == "PostgreSQL":
            postgres = stack.enter_context(Postgres(small_disk))
            where = settings_for(postgres, stack.enter_context(Redis()))
        site = stack.enter_context(Site(tmp_path, DATA_DIR=str(small_disk / "data"), **where))
        work = LearnerAtWork(site, start_return.solution.main)
        work.begin_slow_run()
        with suppress(OSError), (small_disk / "filler").open("wb", buffering=0) as filler:
            while True:
                filler.write(bytes(2**20))

        # The database may have room set aside, so write until that is gone too.
        for _ in range(55):
            code = f"{start_return.solution.main}# {os.urandom(28_000).hex()}"
            response = work.learner.post("/lessons/start-return/runs/", code=code)
            if response.status_code != 202:
                break
            work.runs.append(response.headers["Location"])
        assert response.status_code == 503
        assert "Saved work is safe" in response.json()["error"]

        (small_disk / "filler").unlink()
        assert work.save_draft(DRAFT, version=1).status_code == 200
        assert work.lost_nothing()
