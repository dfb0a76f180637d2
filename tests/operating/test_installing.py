"""Slow, and in need of a package index, so these run only under `make test-install`."""

import os
import subprocess
import sys

import httpx2
import pytest

from tests.support.contract import NINE_LINES
from tests.support.site import ROOT, Site

pytestmark = pytest.mark.install


def run(*command):
    subprocess.run(command, check=True, cwd="/")


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_does_the_main_job(origin, tmp_path, start_return):
    pip = (sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check")
    source = f"git+{ROOT.as_uri()}"
    if origin == "wheel":
        run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT)
        [source] = tmp_path.glob("agent_tutor-*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    programs = tmp_path / "venv/bin"
    run(*pip, "--python", programs / "python", "install", "-c", ROOT / "requirements.txt", source)

    # With no DATA_DIR, it must choose the user's data folder.
    settings = {"DATA_DIR": "", "XDG_DATA_HOME": str(tmp_path / "share"), "DATABASE_URL": ""}
    assert "PYTHONPATH" not in os.environ
    with Site(tmp_path, command=[programs / "agent-tutor"], **settings) as site:
        assert site.learner().run(start_return.solution.main)["output"] == NINE_LINES
        page = httpx2.get(f"{site.url}/lessons/start-return/").text
        for path in {part.partition('"')[0] for part in page.split('"/static/')[1:]}:
            assert httpx2.get(f"{site.url}/static/{path}").status_code == 200
        assert httpx2.get(site.url).text.count('href="/lessons/') > 27
        assert "agent-tutor createsuperuser" in site.log
        assert (tmp_path / "share/agent-tutor/db.sqlite3").exists()
        # Commands run in the checkout here, and must import nothing from it.
        template = site.shell("from lessons.catalog.folders import TEMPLATE as t; print(t)")
        assert template.startswith(str(tmp_path))
        assert site.manage("verify_course", template).returncode == 0
