import sys

from tests.support.site import ROOT, manage


def test_the_benchmarks_still_fit_the_code(tmp_path):
    """They are too slow to run here, and nothing else imports them."""
    settings = {"DATA_DIR": str(tmp_path), "PYTHONPATH": str(ROOT)}
    manage("load_course", **settings).check_returncode()
    python = (sys.executable, "-m")
    history = manage("benchmarks.history", 2, 20, command=python, **settings)
    assert history.returncode == 0, history.stderr
    assert "The parts are" in manage("benchmarks", "none", command=python, **settings).stderr
