import shutil
import sys

import pytest

from benchmarks.reference import baseline
from tests.support.lessons import lesson_of
from tests.support.site import ROOT, manage


def test_the_benchmarks_still_fit_the_code(tmp_path):
    """They are too slow to run here, and little else imports them."""
    settings = {"DATA_DIR": str(tmp_path), "PYTHONPATH": str(ROOT)}
    manage("load_course", **settings).check_returncode()
    python = (sys.executable, "-m")
    history = manage("benchmarks.history", 2, 20, command=python, **settings)
    assert history.returncode == 0, history.stderr
    assert "The parts are" in manage("benchmarks", "none", command=python, **settings).stderr


@pytest.mark.skipif(not shutil.which("bwrap"), reason="The baseline needs bubblewrap.")
def test_a_cold_run_meets_a_silent_service_and_shows_its_errors_only_if_it_fails(capfd):
    solution = """
import logging, os, urllib.request
try:
    urllib.request.urlopen(os.environ["SILENT_URL"], timeout=0.2)
except TimeoutError:
    logging.warning("It is silent.")
else:
    raise SystemExit("It answered.")
"""

    def cold_run(solution):
        services = {"silent": "answer = lambda *_: Response(seconds=float('inf'))"}
        lesson = lesson_of("", "simulated_clock = true", services, {"solution.py": solution})
        return baseline(lesson)()

    assert cold_run(solution) > 0
    assert capfd.readouterr() == ("", "")
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        cold_run("1 / 0")
