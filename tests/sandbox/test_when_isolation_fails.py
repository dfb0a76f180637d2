import pytest

from lessons.sandbox.config import Config, SandboxError
from lessons.sandbox.isolation import choose
from lessons.sandbox.isolation.advice import APPARMOR_PROFILE, advice_for_linux
from tests.support.site import ROOT, Site

# Does to the site what a container's default profile does.
FORBID_NAMESPACES = """
import errno, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.EPERM), "unshare")
rules.load()
"""


def test_the_site_starts_refuses_runs_and_says_how_to_mend_it(tmp_path, canary):
    (tmp_path / "sitecustomize.py").write_text(FORBID_NAMESPACES)
    with Site(tmp_path, PYTHONPATH=str(tmp_path)) as site:
        report = site.learner().run(f"open({str(canary)!r}, 'w').write('ran')")
        doctor = site.manage("doctor")
        grade = site.manage("grade", "start-return", ROOT / "manage.py")
        assert not site.is_healthy()
    assert (report["verdict"], doctor.returncode, grade.returncode) == ("unavailable", 1, 2)
    assert canary.read_text() == "canary"
    for told in (site.log, doctor.stdout, grade.stderr, report["message"]):
        assert "unshare: Operation not permitted" in told
        assert "SANDBOX=off make run" in told


@pytest.mark.parametrize(
    ("files", "release", "mend"),
    [
        (
            {"proc/sys/kernel/apparmor_restrict_unprivileged_userns": "1\n"},
            "6.8.0",
            "apparmor_parser",
        ),
        ({".dockerenv": ""}, "6.8.0", "--security-opt seccomp=deploy"),
        ({"run/.containerenv": ""}, "6.8.0", "--security-opt seccomp=deploy"),
        ({"proc/sys/user/max_user_namespaces": "0\n"}, "6.1.0", "sysctl user.max_user_namespaces"),
        ({"proc/sys/kernel/unprivileged_userns_clone": "0\n"}, "6.1.0", "userns_clone=1"),
        ({}, "4.4.0-19041-Microsoft", "wsl --set-version"),
        ({}, "5.4.0", "5.14 or later"),
    ],
)
def test_each_usual_cause_has_its_mend(tmp_path, files, release, mend):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert mend in advice_for_linux("refused", tmp_path, release)


def test_the_apparmor_profile_is_shipped():
    assert "userns," in APPARMOR_PROFILE.read_text()


@pytest.mark.parametrize(("platform", "words"), [("darwin", "macOS"), ("win32", "WSL2")])
def test_other_systems_are_told_what_to_do(monkeypatch, platform, words):
    monkeypatch.setattr("sys.platform", platform)
    with pytest.raises(SandboxError, match=f"{words}.*SANDBOX=off make run"):
        choose(Config())
